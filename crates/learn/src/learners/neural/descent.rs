//! Trains a network by Adam on batches of rows.

use ndarray::Zip;
use rand::Rng;
use rand::rngs::SmallRng;
use rand::seq::SliceRandom;

use super::tape::{Parameters, Tape, Value};
use crate::learners::softmax::{errors, softmax};
use crate::learners::{Matrix, Table};

const MOMENTUM: f32 = 0.9;
const SQUARE_MOMENTUM: f32 = 0.99;

/// How long and how fast to train.
pub struct Schedule {
    pub batch: usize,
    pub epochs: usize,
    /// A small table needs more epochs, and a large one cannot afford them all.
    pub updates: std::ops::RangeInclusive<usize>,
    /// It falls to 0 over the second half of the updates.
    pub learning_rate: f32,
    /// The share of each weight that is forgotten, per unit of learning rate.
    pub decay: f32,
}

/// Descends the mean cross-entropy, given a pass that says how the loss of a batch depends on the values on its tape.
pub fn descend(
    parameters: &mut Parameters,
    schedule: &Schedule,
    (inputs, table): (&Matrix, &Table),
    rng: &mut SmallRng,
    pass: impl Fn(&mut Tape, Value, &[u32]) -> Vec<(Value, Matrix)>,
) {
    let batch = schedule.batch.min(table.rows.len());
    let updates =
        (schedule.epochs * table.rows.len() / batch).clamp(*schedule.updates.start(), *schedule.updates.end());
    let zeros = |parameter: &Matrix| (Matrix::zeros(parameter.dim()), Matrix::zeros(parameter.dim()));
    let mut means: Vec<_> = parameters.0.iter().map(zeros).collect();
    let mut waiting = Vec::new();
    for update in 1..=updates {
        if waiting.len() < batch {
            waiting = epoch(&table.weights, rng);
        }
        let rows = waiting.split_off(waiting.len() - batch);
        let labels: Vec<u32> = rows.iter().map(|&row| table.labels[row]).collect();
        let mut tape = Tape::new(parameters, Vec::new());
        let given = tape.given(Matrix::from_shape_fn((inputs.nrows(), batch), |(input, at)| inputs[[input, rows[at]]]));
        let of_loss = pass(&mut tape, given, &labels);

        let rate = schedule.learning_rate * (2.0 * (updates + 1 - update) as f32 / updates as f32).min(1.0);
        let step = rate * (1.0 - SQUARE_MOMENTUM.powi(update as i32)).sqrt() / (1.0 - MOMENTUM.powi(update as i32));
        let kept = 1.0 - rate * schedule.decay;
        for ((parameter, gradient), (mean, square)) in
            parameters.0.iter_mut().zip(tape.gradients(of_loss)).zip(&mut means)
        {
            Zip::from(parameter).and(&gradient).and(mean).and(square).for_each(|parameter, gradient, mean, square| {
                // The small terms keep the means of an idle weight from becoming subnormal, which is slow.
                *mean = MOMENTUM * *mean + (1.0 - MOMENTUM) * gradient + 1e-20;
                *square = SQUARE_MOMENTUM * *square + (1.0 - SQUARE_MOMENTUM) * gradient * gradient + 1e-16;
                *parameter = kept * *parameter - step * *mean / square.sqrt();
            });
        }
    }
}

/// The gradient of a batch's mean cross-entropy by its scores.
pub fn mean_errors(scores: &Matrix, labels: &[u32]) -> Matrix {
    errors(softmax(scores.clone()), labels) / labels.len() as f32
}

/// As many rows as there are, shuffled, each as often as its weight says. Weighing the loss instead would make the
/// gradient of a batch hang on whether it holds a heavy row.
pub fn epoch(weights: &[f32], rng: &mut SmallRng) -> Vec<usize> {
    let (mut rows, mut owed) = (Vec::with_capacity(weights.len()), rng.random::<f64>());
    for (row, &weight) in weights.iter().enumerate() {
        owed += f64::from(weight);
        rows.extend(std::iter::repeat_n(row, owed as usize));
        owed = owed.fract();
    }
    // Rounding may leave one too few or too many.
    rows.resize(weights.len(), rows[0]);
    rows.shuffle(rng);
    rows
}
