//! The learners, and what they all need done before and after a fit.

use anyhow::Result;
use rand::SeedableRng;
use rand::rngs::SmallRng;

use super::neural::{Network, TabNet};
use super::scale::Scaled;
use super::trees::{Boosting, Forest};
use super::{Classifier, Matrix, Table, greatest, logistic::Logistic, shares};

/// A way to fit a classifier.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Learner {
    /// Multinomial logistic regression with an elastic-net penalty.
    Logistic,
    /// A random forest.
    Forest,
    /// Gradient-boosted trees, by XGBoost's method.
    Boosting,
    /// TabNet: a network that attends to a few columns at each of its steps.
    TabNet,
    /// A network with one hidden layer.
    Network,
}

impl Learner {
    /// Every learner.
    pub const ALL: [Learner; 5] = [Self::Logistic, Self::Forest, Self::Boosting, Self::TabNet, Self::Network];

    /// Its name in lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Logistic => "logistic",
            Self::Forest => "forest",
            Self::Boosting => "boosting",
            Self::TabNet => "tabnet",
            Self::Network => "network",
        }
    }

    /// Fits a classifier, on the calling thread. It fails only where [`Table::check`] does.
    pub fn fit(self, table: &Table, seed: u64) -> Result<Box<dyn Classifier>> {
        Ok(Box::new(Fitted::new(self, &Training::new(table)?, seed)))
    }
}

/// A table as the learners take it: every row counts, the mean weight is 1, and every class has a row.
pub(super) struct Training {
    pub table: Table,
    /// The caller's label for each class.
    labels: Vec<u32>,
}

impl Training {
    pub fn new(table: &Table) -> Result<Training> {
        table.check()?;
        let mut table = table.weighed();
        let mut labels = table.labels.clone();
        labels.sort_unstable();
        labels.dedup();
        table.labels.iter_mut().for_each(|label| *label = labels.partition_point(|other| other < label) as u32);
        table.classes = labels.len() as u32;
        Ok(Training { table, labels })
    }

    /// The caller's label for the class that scores best in each row.
    pub fn best_labels(labels: &[u32], scores: &Matrix) -> Vec<u32> {
        scores.columns().into_iter().map(|row| labels[greatest(row.iter().copied())]).collect()
    }

    fn teaches_anything(&self) -> bool {
        let first = &self.table.rows[0];
        let differ = |(a, b): (&f32, &f32)| a != b && (a.is_finite() || b.is_finite());
        self.table.classes > 1 && self.table.rows.iter().any(|row| row.iter().zip(first).any(differ))
    }
}

/// What a learner makes of a [`Training`].
pub(super) trait Model: Send + Sync {
    /// How likely each class is in each row.
    fn probabilities(&self, rows: &[Vec<f32>]) -> Matrix;

    /// How much each column matters, on any scale.
    fn importance(&self) -> Vec<f32>;
}

/// The model for a table in which nothing tells the classes apart.
struct Frequencies {
    classes: Vec<f32>,
    columns: usize,
}

impl Model for Frequencies {
    fn probabilities(&self, rows: &[Vec<f32>]) -> Matrix {
        Matrix::from_shape_fn((self.classes.len(), rows.len()), |(class, _)| self.classes[class])
    }

    fn importance(&self) -> Vec<f32> {
        vec![0.0; self.columns]
    }
}

pub(super) struct Fitted {
    model: Box<dyn Model>,
    columns: usize,
    pub labels: Vec<u32>,
}

impl Fitted {
    pub fn new(learner: Learner, training: &Training, seed: u64) -> Fitted {
        let (table, rng) = (&training.table, &mut SmallRng::seed_from_u64(seed));
        let columns = table.names.len();
        let model: Box<dyn Model> = match learner {
            _ if !training.teaches_anything() => {
                Box::new(Frequencies { classes: shares(table.class_weights()), columns })
            }
            Learner::Logistic => Box::new(Scaled::fit(table, |inputs| Logistic::fit(inputs, table))),
            Learner::Forest => Box::new(Forest::fit(table, rng)),
            Learner::Boosting => Box::new(Boosting::fit(table)),
            Learner::TabNet => Box::new(Scaled::fit(table, |inputs| TabNet::fit(inputs, table, rng))),
            Learner::Network => Box::new(Scaled::fit(table, |inputs| Network::fit(inputs, table, rng))),
        };
        Fitted { model, columns, labels: training.labels.clone() }
    }

    pub fn probabilities(&self, table: &Table) -> Matrix {
        let columns = self.columns;
        assert!(table.rows.iter().all(|row| row.len() == columns), "the model was fitted to {columns} columns");
        self.model.probabilities(&table.rows)
    }
}

impl Classifier for Fitted {
    fn predict(&self, table: &Table) -> Vec<u32> {
        Training::best_labels(&self.labels, &self.probabilities(table))
    }

    fn importance(&self) -> Vec<f32> {
        shares(self.model.importance())
    }
}
