//! Classifiers for tables of numbers. They know nothing of launches.
//!
//! Every fit depends on the table and the seed alone, however many threads there are. `ndarray` does the matrix
//! products; each learner's file says why no library does the rest.

mod ensemble;
mod learner;
mod logistic;
mod neural;
mod reduce;
mod scale;
mod softmax;
mod table;
mod trees;
mod validation;

pub use ensemble::Ensemble;
pub use learner::Learner;
pub use reduce::{Reduction, reduce};
pub use table::Table;
pub use validation::{Split, stratified_folds};

/// One line for each input, unit or class and one column for each row of a table, so that the work on a batch runs
/// along memory.
type Matrix = ndarray::Array2<f32>;

/// A fitted model.
pub trait Classifier: Send + Sync {
    /// The class of each row. Labels and weights are not read, and may be empty.
    ///
    /// # Panics
    /// If a row has not as many columns as in training.
    fn predict(&self, table: &Table) -> Vec<u32>;

    /// How much each column matters. The shares sum to 1, or are all 0 if the model reads no column.
    fn importance(&self) -> Vec<f32>;
}

/// The index of the greatest value; the first of equals.
fn greatest(values: impl IntoIterator<Item = f32>) -> usize {
    let keep = |best: (usize, f32), next: (usize, f32)| if next.1 > best.1 { next } else { best };
    values.into_iter().enumerate().fold((0, f32::NEG_INFINITY), keep).0
}

/// Scales the values to sum to 1, unless they are all 0.
fn shares(mut values: Vec<f32>) -> Vec<f32> {
    let total: f32 = values.iter().sum();
    if total > 0.0 {
        values.iter_mut().for_each(|value| *value /= total);
    }
    values
}
