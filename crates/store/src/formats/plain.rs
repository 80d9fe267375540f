//! Tables with a column for each parameter, and then one for the cost.

use anyhow::{Result, ensure};
use trimtab_space::params::Value;

use super::cache::is_failure;
use super::sheet::{self, Sheet};

/// Starts the name of a column that was measured, and so is no parameter.
const COUNTER: &str = "counter:";
const NO_COST: [&str; 8] = ["", "-", "na", "n/a", "#n/a", "null", "none", "failed"];

pub struct Columns {
    /// The parameters.
    pub names: Vec<String>,
    pub objective: String,
    places: Vec<usize>,
}

impl Columns {
    pub fn of(sheet: &Sheet) -> Result<Columns> {
        let mut header = sheet.header.clone();
        let objective = header.pop().unwrap_or_default();
        ensure!(
            objective.parse::<f64>().is_err() && sheet::refuse_decimal_comma(&objective).is_ok(),
            "it has no header: its first row must name the parameters and then the cost, but ends in {objective:?}"
        );
        let parameters =
            header.into_iter().enumerate().filter(|(_, name)| !name.is_empty() && !name.starts_with(COUNTER));
        let (places, names): (_, Vec<_>) = parameters.unzip();
        ensure!(!names.is_empty(), "it has no column for a parameter");
        Ok(Columns { names, objective, places })
    }

    /// Gives each row's values, and its cost unless it failed.
    pub fn each_row(&self, sheet: Sheet, mut each: impl FnMut(Vec<Value>, Option<f64>) -> Result<()>) -> Result<()> {
        let last = sheet.header.len() - 1;
        // Semicolons are the sign of a locale that writes decimal commas. Elsewhere `0,1` is a list.
        let may_have_decimal_commas = sheet.separator == b';';
        sheet.each_row(|row| {
            let mut values = Vec::with_capacity(self.places.len());
            for cell in self.places.iter().map(|&place| row[place].trim()) {
                if may_have_decimal_commas {
                    sheet::refuse_decimal_comma(cell)?;
                }
                values.push(Value::parse(cell));
            }
            each(values, cost(row[last].trim())?)
        })
    }
}

fn cost(cell: &str) -> Result<Option<f64>> {
    if NO_COST.iter().any(|word| cell.eq_ignore_ascii_case(word)) || is_failure(cell) {
        return Ok(None);
    }
    Ok(Some(sheet::number(cell, "cost in the last column")?).filter(|cost| cost.is_finite()))
}
