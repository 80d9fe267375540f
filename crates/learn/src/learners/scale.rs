//! Turns columns of any unit, with gaps and long tails, into the standard inputs that gradient descent needs.

use super::learner::Model;
use super::{Matrix, Table};

/// A column more skewed than this is tried on a logarithmic scale.
const SKEWED: f64 = 1.0;
/// Inputs stop at this many standard deviations, so that one wild value cannot outvote every other column.
const FARTHEST: f64 = 8.0;

/// A model of standard inputs.
pub(super) trait InputModel: Send + Sync {
    fn probabilities(&self, inputs: Matrix) -> Matrix;

    /// How much each input matters, on any scale.
    fn importance(&self) -> Vec<f32>;
}

#[derive(Clone, Copy)]
enum Reading {
    Plain,
    /// Linear below `unit` and logarithmic above, so zeros and negative values need no care.
    Logarithmic {
        unit: f64,
    },
    /// Whether the value is known at all, which may say more than the value.
    Known,
}

impl Reading {
    fn of(self, value: f32) -> Option<f64> {
        let known = value.is_finite().then_some(f64::from(value));
        match self {
            Reading::Plain => known,
            Reading::Logarithmic { unit } => known.map(|value| (value / unit).asinh()),
            Reading::Known => Some(f64::from(known.is_some())),
        }
    }
}

struct Input {
    column: usize,
    reading: Reading,
    mean: f64,
    deviation: f64,
    skew: f64,
}

impl Input {
    /// There is none if every row reads the same.
    fn fit(table: &Table, column: usize, reading: Reading) -> Option<Input> {
        let values: Vec<f64> = table.rows.iter().filter_map(|row| reading.of(row[column])).collect();
        values.iter().find(|&&value| value != values[0])?;
        let count = values.len() as f64;
        let mean = values.iter().sum::<f64>() / count;
        let moment = |power| values.iter().map(|value| (value - mean).powi(power)).sum::<f64>() / count;
        let deviation = moment(2).sqrt();
        Some(Input { column, reading, mean, deviation, skew: (moment(3) / deviation.powi(3)).abs() })
    }

    fn least_skewed(table: &Table, column: usize) -> Option<Input> {
        let plain = Input::fit(table, column, Reading::Plain)?;
        if plain.skew <= SKEWED {
            return Some(plain);
        }
        let mut sizes: Vec<f32> = table.sorted_column(column).into_iter().map(f32::abs).filter(|&v| v > 0.0).collect();
        let small = sizes.len() / 20;
        let unit = f64::from(*sizes.select_nth_unstable_by(small, f32::total_cmp).1);
        let logarithmic = Input::fit(table, column, Reading::Logarithmic { unit });
        Some(logarithmic.filter(|input| input.skew < plain.skew).unwrap_or(plain))
    }

    /// An unknown value counts as the mean.
    fn of(&self, row: &[f32]) -> f32 {
        let standard = |value: f64| ((value - self.mean) / self.deviation).clamp(-FARTHEST, FARTHEST) as f32;
        self.reading.of(row[self.column]).map_or(0.0, standard)
    }
}

fn standardise(inputs: &[Input], rows: &[Vec<f32>]) -> Matrix {
    Matrix::from_shape_fn((inputs.len(), rows.len()), |(input, row)| inputs[input].of(&rows[row]))
}

/// A model with the scaling that it was fitted under.
pub(super) struct Scaled<M> {
    inputs: Vec<Input>,
    columns: usize,
    model: M,
}

impl<M> Scaled<M> {
    pub fn fit(table: &Table, fit: impl FnOnce(Matrix) -> M) -> Self {
        let columns = table.names.len();
        let of_column = |column| [Input::least_skewed(table, column), Input::fit(table, column, Reading::Known)];
        let inputs: Vec<Input> = (0..columns).flat_map(of_column).flatten().collect();
        let model = fit(standardise(&inputs, &table.rows));
        Scaled { inputs, columns, model }
    }
}

impl<M: InputModel> Model for Scaled<M> {
    fn probabilities(&self, rows: &[Vec<f32>]) -> Matrix {
        self.model.probabilities(standardise(&self.inputs, rows))
    }

    fn importance(&self) -> Vec<f32> {
        let mut columns = vec![0.0; self.columns];
        for (input, importance) in self.inputs.iter().zip(self.model.importance()) {
            columns[input.column] += importance;
        }
        columns
    }
}
