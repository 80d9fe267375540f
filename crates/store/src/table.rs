//! Measured configs, read from a plain table, a Kernel Tuner cache or T4 results.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use trimtab_space::params::{Outcome, Value};

use crate::formats::{self, Format, plain};

/// One row for each measurement, in the file's order.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Table {
    /// The parameters.
    pub names: Vec<String>,
    /// A value for each parameter, which is empty text where it is inactive, and the cost, unless the config failed.
    pub rows: Vec<(Vec<Value>, Option<f64>)>,
}

/// Reads a file, gzipped or not, whose content says which of the formats it has. Configs that broke a constraint get
/// no row.
pub fn read(path: impl AsRef<Path>) -> Result<Table> {
    let path = path.as_ref();
    formats::text::load(path).and_then(|text| parse(&text)).with_context(|| format!("cannot read {}", path.display()))
}

pub(crate) fn parse(text: &str) -> Result<Table> {
    let mut rows = Vec::new();
    let names = match Format::of(text)? {
        Format::OwnCsv(_) | Format::OwnJson(_) => {
            bail!("it is an exported history; use `trimtab history export --format t4` to get one study as a table")
        }
        Format::Plain(sheet) => {
            let columns = plain::Columns::of(&sheet)?;
            columns.each_row(sheet, |values, cost| {
                rows.push((values, cost));
                Ok(())
            })?;
            columns.names
        }
        Format::Measured(measured) => {
            let mut names = measured.names.clone();
            measured.each_trial(|mut trial| {
                let mut values: Vec<_> =
                    names.iter().map(|name| trial.config.remove(name).unwrap_or_else(blank)).collect();
                let cost = trial.cost();
                for (name, value) in trial.config {
                    names.push(name);
                    values.push(value);
                }
                if trial.outcome != Outcome::Excluded {
                    rows.push((values, cost));
                }
                Ok(())
            })?;
            rows.iter_mut().for_each(|(values, _)| values.resize_with(names.len(), blank));
            names
        }
    };
    ensure!(!rows.is_empty(), "it has no measurements");
    Ok(Table { names, rows })
}

fn blank() -> Value {
    Value::Text(String::new())
}
