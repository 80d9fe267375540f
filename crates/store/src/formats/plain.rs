//! Tables with a column for each parameter, and then one for the cost.

use std::collections::HashSet;

use anyhow::{Result, bail, ensure};
use trimtab_space::params::Value;

use super::cache::is_failure;
use super::sheet::{self, Sheet};

/// Starts the name of a column that was measured, and so is no parameter.
pub const COUNTER: &str = "counter:";
const COST_NAMES: [&str; 4] = ["time", "cost", "runtime", "seconds"];
const NO_COST: [&str; 7] = ["", "na", "n/a", "#n/a", "null", "none", "failed"];
/// How many of a column's different cells decide whether it holds numbers.
const SPELLINGS: usize = 4096;

pub struct Columns {
    /// The parameters.
    pub names: Vec<String>,
    pub objective: String,
    places: Vec<usize>,
    are_numbers: Vec<bool>,
}

impl Columns {
    pub fn of(sheet: &Sheet) -> Result<Columns> {
        let mut header = sheet.header.clone();
        let objective = header.pop().unwrap_or_default();
        ensure!(
            objective.parse::<f64>().is_err() && sheet::refuse_decimal_comma(&objective).is_ok(),
            "it has no header: its first row must name the parameters and then the cost, but ends in {objective:?}"
        );
        let is_parameter = |(_, name): &(_, String)| !name.is_empty() && counter_name(name).is_none();
        let (places, names): (Vec<_>, Vec<_>) = header.into_iter().enumerate().filter(is_parameter).unzip();
        ensure!(!names.is_empty(), "it has no column for a parameter");
        if let Some(name) = names.iter().find(|name| is_among(name, &COST_NAMES) && !is_among(&objective, &COST_NAMES))
        {
            bail!("the cost must be the last column, but that is {objective:?}; move {name:?} there, or rename it");
        }
        let mut spellings = vec![HashSet::new(); places.len()];
        sheet.again()?.each_row(|row| {
            for (seen, cell) in spellings.iter_mut().zip(places.iter().map(|&place| row[place].trim())) {
                if !cell.is_empty() && seen.len() < SPELLINGS && !seen.contains(cell) {
                    seen.insert(cell.to_owned());
                }
            }
            Ok(())
        })?;
        Ok(Columns { names, objective, places, are_numbers: spellings.iter().map(are_numbers).collect() })
    }

    /// Gives each row's values, and its cost unless it failed.
    pub fn each_row(&self, sheet: Sheet, mut each: impl FnMut(Vec<Value>, Option<f64>) -> Result<()>) -> Result<()> {
        let last = sheet.header.len() - 1;
        // Semicolons are the sign of a locale that writes decimal commas. Elsewhere `0,1` is a list.
        let may_have_decimal_commas = sheet.separator == b';';
        sheet.each_row(|row| {
            let mut values = Vec::with_capacity(self.places.len());
            for (cell, &is_number) in self.places.iter().map(|&place| row[place].trim()).zip(&self.are_numbers) {
                if may_have_decimal_commas {
                    sheet::refuse_decimal_comma(cell)?;
                }
                values.push(if is_number { number(cell) } else { Value::parse(cell) });
            }
            each(values, measurement(row[last].trim(), "cost in the last column")?)
        })
    }
}

/// What a column counts, if it is a counter.
pub fn counter_name(column: &str) -> Option<&str> {
    let (start, name) = column.split_at_checked(COUNTER.len())?;
    start.eq_ignore_ascii_case(COUNTER).then(|| name.trim())
}

/// In a column with both `3.1` and `3.10` the spelling matters, so those are not just numbers.
fn are_numbers(spellings: &HashSet<String>) -> bool {
    let mut numbers = HashSet::new();
    spellings.iter().map(|cell| number(cell)).all(|value| value.number().is_some() && numbers.insert(value))
}

/// Programs write `2.0` and `5.0E-01` where a user types `2` and `0.5`. A code such as `007` stays text.
fn number(cell: &str) -> Value {
    match cell.parse::<f64>() {
        Ok(number) if number.is_finite() && cell.contains(['.', 'e', 'E']) => Value::parse(&number.to_string()),
        _ => Value::parse(cell),
    }
}

pub fn measurement(cell: &str, what: &str) -> Result<Option<f64>> {
    if is_among(cell, &NO_COST) || is_failure(cell) {
        return Ok(None);
    }
    Ok(Some(sheet::number(cell, what)?).filter(|cost| cost.is_finite()))
}

fn is_among(text: &str, words: &[&str]) -> bool {
    words.iter().any(|word| text.eq_ignore_ascii_case(word))
}
