//! Classifiers for tables of numbers. They know nothing of launches.

mod table;

pub use table::Table;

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
