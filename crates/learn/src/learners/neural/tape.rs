//! Reverse-mode differentiation of the operations that the networks are made of.

use ndarray::{Array1, Axis, Zip, s};
use rand::Rng;
use rand::rngs::SmallRng;

use crate::learners::Matrix;
use crate::learners::softmax::exp;

/// Keeps batch normalisation finite for a unit that does not vary.
const LEAST_VARIANCE: f32 = 1e-5;

/// A matrix on a tape. Parameters have the same place on every tape.
#[derive(Clone, Copy)]
pub struct Value(usize);

/// What a network learns.
#[derive(Clone, Default)]
pub struct Parameters(pub Vec<Matrix>);

impl Parameters {
    /// The weights of a layer, drawn as Glorot and Bengio do.
    pub fn weights(&mut self, outputs: usize, inputs: usize, rng: &mut SmallRng) -> Value {
        let bound = (6.0 / (inputs + outputs) as f32).sqrt();
        self.add(Matrix::from_shape_simple_fn((outputs, inputs), || rng.random_range(-bound..bound)))
    }

    /// One number for each unit.
    pub fn per_unit(&mut self, units: usize, first: f32) -> Value {
        self.add(Matrix::from_elem((units, 1), first))
    }

    fn add(&mut self, matrix: Matrix) -> Value {
        self.0.push(matrix);
        Value(self.0.len() - 1)
    }
}

/// For each unit of a normalisation, its mean and the inverse of its deviation.
pub type Moments = Vec<(f32, f32)>;

enum Operation {
    Given,
    Product { weights: Value, of: Value },
    Biased { of: Value, bias: Value },
    Normalised { of: Value, gain: Value, bias: Value, moments: usize },
    Gated { of: Value, gates: Matrix },
    Rectified(Value),
    Units { of: Value, first: usize },
    Sum { terms: [Value; 2], scale: f32 },
    Times([Value; 2]),
    TakenFrom(Value),
    Sparsemax(Value),
}

/// One pass through a network.
pub struct Tape {
    values: Vec<Matrix>,
    operations: Vec<Operation>,
    parameters: usize,
    /// Of each normalisation in turn. Those that were not given are measured on the batch.
    pub moments: Vec<Moments>,
    normalisations: usize,
}

impl std::ops::Index<Value> for Tape {
    type Output = Matrix;

    fn index(&self, value: Value) -> &Matrix {
        &self.values[value.0]
    }
}

impl Tape {
    pub fn new(parameters: &Parameters, moments: Vec<Moments>) -> Tape {
        let values = parameters.0.clone();
        let operations = values.iter().map(|_| Operation::Given).collect();
        Tape { parameters: values.len(), values, operations, moments, normalisations: 0 }
    }

    fn push(&mut self, value: Matrix, operation: Operation) -> Value {
        self.values.push(value);
        self.operations.push(operation);
        Value(self.values.len() - 1)
    }

    pub fn given(&mut self, value: Matrix) -> Value {
        self.push(value, Operation::Given)
    }

    pub fn product(&mut self, weights: Value, of: Value) -> Value {
        self.push(self[weights].dot(&self[of]), Operation::Product { weights, of })
    }

    pub fn biased(&mut self, of: Value, bias: Value) -> Value {
        let mut biased = self[of].clone();
        biased.rows_mut().into_iter().zip(&self[bias]).for_each(|(mut unit, &bias)| unit += bias);
        self.push(biased, Operation::Biased { of, bias })
    }

    /// Batch normalisation.
    pub fn normalised(&mut self, of: Value, gain: Value, bias: Value) -> Value {
        let (mut units, moments) = (self[of].clone(), self.normalisations);
        let rows = units.ncols() as f32;
        self.normalisations += 1;
        if moments == self.moments.len() {
            let measure = |unit: ndarray::ArrayView1<f32>| {
                let mean = unit.sum() / rows;
                (mean, ((unit.dot(&unit) / rows - mean * mean).max(0.0) + LEAST_VARIANCE).sqrt().recip())
            };
            self.moments.push(units.rows().into_iter().map(measure).collect());
        }
        for (index, mut unit) in units.rows_mut().into_iter().enumerate() {
            let (mean, inverse) = self.moments[moments][index];
            let (scale, bias) = (self[gain][[index, 0]] * inverse, self[bias][[index, 0]]);
            unit.mapv_inplace(|value| (value - mean) * scale + bias);
        }
        self.push(units, Operation::Normalised { of, gain, bias, moments })
    }

    /// A gated linear unit: the first half of the units, each times the sigmoid of its twin in the second.
    pub fn gated(&mut self, of: Value) -> Value {
        let (signals, gates) = self[of].view().split_at(Axis(0), self[of].nrows() / 2);
        let gates = gates.mapv(|gate| 1.0 / (1.0 + exp(-gate)));
        self.push(&signals * &gates, Operation::Gated { of, gates })
    }

    pub fn rectified(&mut self, of: Value) -> Value {
        self.push(self[of].mapv(|value| value.max(0.0)), Operation::Rectified(of))
    }

    pub fn units(&mut self, of: Value, units: std::ops::Range<usize>) -> Value {
        let first = units.start;
        self.push(self[of].slice(s![units, ..]).to_owned(), Operation::Units { of, first })
    }

    pub fn sum(&mut self, terms: [Value; 2], scale: f32) -> Value {
        self.push((&self[terms[0]] + &self[terms[1]]) * scale, Operation::Sum { terms, scale })
    }

    pub fn times(&mut self, factors: [Value; 2]) -> Value {
        self.push(&self[factors[0]] * &self[factors[1]], Operation::Times(factors))
    }

    pub fn taken_from(&mut self, whole: f32, part: Value) -> Value {
        self.push(whole - &self[part], Operation::TakenFrom(part))
    }

    /// For each row, the nearest shares that sum to 1. Most are 0.
    pub fn sparsemax(&mut self, of: Value) -> Value {
        // Michelot's projection: raise a floor until what stands above it sums to 1. Unlike a sort, it runs on all rows
        // at once. No floor is lower than the greatest score less 1, and each pass leaves out a unit or is the last.
        let mut scores = self[of].clone();
        scores -= &scores.fold_axis(Axis(0), f32::NEG_INFINITY, |&most, &score| most.max(score));
        let mut floors = Array1::from_elem(scores.ncols(), -1.0);
        for _ in 0..scores.nrows() {
            let (sums, counts) = sums_where(&scores, &(&scores - &floors));
            let next = Zip::from(&sums).and(&counts).and(&floors).map_collect(|s, n, &old| ((s - 1.0) / n).max(old));
            if next == std::mem::replace(&mut floors, next.clone()) {
                break;
            }
        }
        scores -= &floors;
        self.push(scores.mapv_into(|share| share.max(0.0)), Operation::Sparsemax(of))
    }

    /// The gradient of a loss by each parameter, given its gradient by the values that it is computed from.
    /// The moments must have been measured on this batch.
    pub fn gradients(&self, of_loss: Vec<(Value, Matrix)>) -> Vec<Matrix> {
        let mut slopes = Slopes(vec![None; self.values.len()]);
        of_loss.into_iter().for_each(|(value, slope)| slopes.add(value, slope));
        for index in (self.parameters..self.values.len()).rev() {
            if let Some(slope) = slopes.0[index].take() {
                self.pass_back(index, slope, &mut slopes);
            }
        }
        let or_zero = |(slope, value): (Option<Matrix>, &Matrix)| slope.unwrap_or_else(|| Matrix::zeros(value.dim()));
        slopes.0.into_iter().zip(&self.values).take(self.parameters).map(or_zero).collect()
    }

    fn pass_back(&self, index: usize, mut slope: Matrix, slopes: &mut Slopes) {
        let result = &self.values[index];
        match self.operations[index] {
            Operation::Given => {}
            Operation::Product { weights, of } => {
                slopes.add(weights, slope.dot(&self[of].t()));
                if !matches!(self.operations[of.0], Operation::Given) {
                    slopes.add(of, self[weights].t().dot(&slope));
                }
            }
            Operation::Biased { of, bias } => {
                slopes.add(bias, slope.sum_axis(Axis(1)).insert_axis(Axis(1)));
                slopes.add(of, slope);
            }
            Operation::Normalised { of, gain, bias, moments } => {
                let (units, rows) = (slope.nrows(), slope.ncols() as f32);
                let (mut by_gain, mut by_bias) = (Matrix::zeros((units, 1)), Matrix::zeros((units, 1)));
                for (unit, (mut slope, input)) in slope.rows_mut().into_iter().zip(self[of].rows()).enumerate() {
                    let ((mean, inverse), sum) = (self.moments[moments][unit], slope.sum());
                    let along = (slope.dot(&input) - mean * sum) * inverse;
                    (by_gain[[unit, 0]], by_bias[[unit, 0]]) = (along, sum);
                    let (scale, shift, tilt) = (self[gain][[unit, 0]] * inverse, sum / rows, along * inverse / rows);
                    slope
                        .zip_mut_with(&input, |slope, input| *slope = scale * (*slope - shift - (input - mean) * tilt));
                }
                slopes.add(gain, by_gain);
                slopes.add(bias, by_bias);
                slopes.add(of, slope);
            }
            Operation::Gated { of, ref gates } => {
                let mut both = Matrix::zeros(self[of].dim());
                let (by_signal, by_gate) = both.view_mut().split_at(Axis(0), slope.nrows());
                Zip::from(by_signal).and(&slope).and(gates).for_each(|by, slope, gate| *by = slope * gate);
                Zip::from(by_gate).and(&slope).and(gates).and(result).for_each(|by, s, g, r| *by = s * r * (1.0 - g));
                slopes.add(of, both);
            }
            Operation::Rectified(of) => slopes.add(of, where_positive(slope, result)),
            Operation::Units { of, first } => {
                let mut all = Matrix::zeros(self[of].dim());
                all.slice_mut(s![first..first + slope.nrows(), ..]).assign(&slope);
                slopes.add(of, all);
            }
            Operation::Sum { terms, scale } => terms.into_iter().for_each(|term| slopes.add(term, &slope * scale)),
            Operation::Times([a, b]) => {
                slopes.add(a, &slope * &self[b]);
                slopes.add(b, slope * &self[a]);
            }
            Operation::TakenFrom(part) => slopes.add(part, -slope),
            Operation::Sparsemax(of) => {
                let (sums, counts) = sums_where(&slope, result);
                slope -= &(sums / counts);
                slopes.add(of, where_positive(slope, result));
            }
        }
    }
}

struct Slopes(Vec<Option<Matrix>>);

impl Slopes {
    fn add(&mut self, value: Value, slope: Matrix) {
        match &mut self.0[value.0] {
            Some(sum) => *sum += &slope,
            none => *none = Some(slope),
        }
    }
}

fn where_positive(mut values: Matrix, test: &Matrix) -> Matrix {
    values.zip_mut_with(test, |value, &test| *value = if test > 0.0 { *value } else { 0.0 });
    values
}

/// For each row of the batch, the sum and the number of the values whose `test` is positive.
fn sums_where(values: &Matrix, test: &Matrix) -> (Array1<f32>, Array1<f32>) {
    let counts = test.mapv(|test| if test > 0.0 { 1.0 } else { 0.0 });
    ((values * &counts).sum_axis(Axis(0)), counts.sum_axis(Axis(0)))
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn sparsemax_projects_onto_the_simplex() {
        let mut tape = Tape::new(&Parameters::default(), Vec::new());
        let scores = tape.given(array![[1.0, 7.0, 5.0], [0.5, 7.0, 1e9], [0.125, 7.0, 2.0], [-3.0, 7.0, 0.0]]);
        let shares = tape.sparsemax(scores);
        assert_eq!(tape[shares], array![[0.75, 0.25, 0.0], [0.25, 0.25, 1.0], [0.0, 0.25, 0.0], [0.0, 0.25, 0.0]]);
    }
}
