//! Labelled rows of numbers.

use anyhow::{Result, ensure};

/// Rows to learn from or to classify.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Table {
    /// The name of each column.
    pub names: Vec<String>,
    /// A value for each column, in any unit. One that is not finite is unknown.
    pub rows: Vec<Vec<f32>>,
    /// The class of each row, below `classes`.
    pub labels: Vec<u32>,
    /// How many classes there are. One that has no row is never predicted.
    pub classes: u32,
    /// How much each row counts. Only the ratios matter, and a row of weight 0 is left out.
    pub weights: Vec<f32>,
}

impl Table {
    /// The same rows with only these columns, in this order.
    pub fn select(&self, columns: &[usize]) -> Table {
        Table {
            names: pick(&self.names, columns),
            rows: self.rows.iter().map(|row| pick(row, columns)).collect(),
            labels: self.labels.clone(),
            classes: self.classes,
            weights: self.weights.clone(),
        }
    }

    /// The same columns with only these rows, in this order.
    pub fn subset(&self, rows: &[usize]) -> Table {
        Table {
            names: self.names.clone(),
            rows: pick(&self.rows, rows),
            labels: pick(&self.labels, rows),
            classes: self.classes,
            weights: pick(&self.weights, rows),
        }
    }

    /// The share of the weight that is on rows whose label is the one predicted.
    pub fn accuracy(&self, predicted: &[u32]) -> f32 {
        let rows = self.labels.iter().zip(predicted).zip(&self.weights);
        let right: f64 = rows.filter(|((label, guess), _)| label == guess).map(|(_, &weight)| f64::from(weight)).sum();
        (right / self.total_weight()) as f32
    }

    /// Says why nothing can be learned from the table, if so.
    pub fn check(&self) -> Result<()> {
        let (rows, columns) = (self.rows.len(), self.names.len());
        ensure!(self.labels.len() == rows, "the table has {rows} rows but {} labels", self.labels.len());
        ensure!(self.weights.len() == rows, "the table has {rows} rows but {} weights", self.weights.len());
        for (index, ((row, &label), &weight)) in self.rows.iter().zip(&self.labels).zip(&self.weights).enumerate() {
            ensure!(row.len() == columns, "row {index} has {} values for {columns} columns", row.len());
            ensure!(label < self.classes, "row {index} has label {label}, but there are {} classes", self.classes);
            ensure!(weight.is_finite() && weight >= 0.0, "row {index} has weight {weight}");
        }
        ensure!(self.total_weight() > 0.0, "the table has no row to learn from");
        Ok(())
    }

    pub(super) fn total_weight(&self) -> f64 {
        self.weights.iter().copied().map(f64::from).sum()
    }
}

fn pick<T: Clone>(items: &[T], indices: &[usize]) -> Vec<T> {
    indices.iter().map(|&index| items[index].clone()).collect()
}
