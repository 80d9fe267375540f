//! Labelled rows of numbers.

use anyhow::{Result, ensure};

/// A weight below this share of the greatest is lost in any sum, and counts as 0.
const NEGLIGIBLE: f32 = 1e-12;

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

    /// The weight of each class.
    pub(super) fn class_weights(&self) -> Vec<f32> {
        let mut totals = vec![0.0; self.classes as usize];
        for (&label, weight) in self.labels.iter().zip(&self.weights) {
            totals[label as usize] += weight;
        }
        totals
    }

    /// The rows that count, with weights whose mean is 1.
    pub(super) fn weighed(&self) -> Table {
        let heaviest = self.weights.iter().copied().fold(0.0, f32::max);
        let counts = |&row: &usize| self.weights[row] / heaviest > NEGLIGIBLE;
        let mut table = self.subset(&(0..self.rows.len()).filter(counts).collect::<Vec<_>>());
        let mean = table.total_weight() / table.rows.len() as f64;
        table.weights.iter_mut().for_each(|weight| *weight = (f64::from(*weight) / mean) as f32);
        table
    }

    /// The known values of a column, in ascending order.
    pub(super) fn sorted_column(&self, column: usize) -> Vec<f32> {
        let mut values: Vec<f32> = self.rows.iter().map(|row| row[column]).filter(|value| value.is_finite()).collect();
        values.sort_unstable_by(f32::total_cmp);
        values
    }

    pub(super) fn total_weight(&self) -> f64 {
        self.weights.iter().copied().map(f64::from).sum()
    }
}

fn pick<T: Clone>(items: &[T], indices: &[usize]) -> Vec<T> {
    indices.iter().map(|&index| items[index].clone()).collect()
}
