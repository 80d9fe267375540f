//! Markdown tables, printed a row at a time.

use clap::ValueEnum;

pub fn header(titles: &[impl AsRef<str>]) {
    row(titles);
    row(&vec!["---"; titles.len()]);
}

pub fn row(cells: &[impl AsRef<str>]) {
    println!("| {} |", cells.iter().map(AsRef::as_ref).collect::<Vec<_>>().join(" | "));
}

/// A time, with a decimal only where it matters.
pub fn nanos(time: f64) -> String {
    format!("{time:.*}", usize::from(time < 1000.0))
}

/// How many times as fast as `other` trimtab is.
pub fn speedup(other: f64, trimtab: f64) -> String {
    format!("{:.2}x", other / trimtab)
}

/// The name that a value has on the command line.
pub fn name(value: impl ValueEnum) -> String {
    value.to_possible_value().expect("no value is hidden").get_name().to_owned()
}
