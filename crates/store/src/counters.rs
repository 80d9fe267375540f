//! The `counter:NAME` columns of a plain table.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use crate::formats::plain::{COUNTER, counter_name, measurement};
use crate::formats::{self, Format};
use crate::table::{self, Table};

/// What a profiler counted in each row of a [`Table`].
#[derive(Clone, Debug, PartialEq)]
pub struct Counters {
    /// Without `counter:`.
    pub names: Vec<String>,
    /// A count for each name, unless it was not taken.
    pub rows: Vec<Vec<Option<f64>>>,
}

/// Reads a plain table, gzipped or not, that has at least one counter.
pub fn read(path: &Path) -> Result<(Table, Counters)> {
    formats::text::load(path).and_then(|text| parse(&text)).with_context(|| format!("cannot read {}", path.display()))
}

fn parse(text: &str) -> Result<(Table, Counters)> {
    let Format::Plain(sheet) = Format::of(text)? else { bail!("counters are read only from a plain table") };
    let counter = |(place, name): (usize, &String)| Some((place, counter_name(name)?.to_owned()));
    let (places, names): (Vec<_>, Vec<_>) = sheet.header.iter().enumerate().filter_map(counter).unzip();
    ensure!(!names.is_empty(), "it has no column named {COUNTER}NAME");
    ensure!(!places.contains(&(sheet.header.len() - 1)), "the last column must be the time, but is a counter");
    let mut rows = Vec::new();
    sheet.each_row(|row| {
        rows.push(places.iter().map(|&place| measurement(row[place].trim(), "count")).collect::<Result<_>>()?);
        Ok(())
    })?;
    Ok((table::parse(text)?, Counters { names, rows }))
}
