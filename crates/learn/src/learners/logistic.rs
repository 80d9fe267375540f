//! Multinomial logistic regression with an elastic-net penalty.
//!
//! `linfa-logistic` and `smartcore` have neither the L1 term nor sample weights. The objective is scikit-learn's at
//! `C=1, l1_ratio=0.5`. The solver is proximal gradient descent with Barzilai-Borwein steps, which needs two matrix
//! products an iteration.

use ndarray::{ArrayView1, Axis, Zip, s};

use super::scale::InputModel;
use super::softmax::{errors, loss, softmax};
use super::{Matrix, Table};

const L1: f32 = 0.5;
const L2: f32 = 0.5;
const MOST_EVALUATIONS: usize = 150;
/// A step may raise the objective, but not above its worst in this many iterations.
const MEMORY: usize = 8;
/// The descent ends when that many iterations gained less than this share of the objective.
const TOLERANCE: f64 = 1e-4;

/// For each class, a coefficient for each input and then the intercept.
pub(super) struct Logistic(Matrix);

impl Logistic {
    pub fn fit(inputs: Matrix, table: &Table) -> Logistic {
        let inputs = with_ones(inputs);
        let mut best = Point::at(Matrix::zeros((table.classes as usize, inputs.nrows())), &inputs, table);
        let mut objectives = vec![best.objective];
        let mut step = 1.0 / table.rows.len() as f32;
        for _ in 0..MOST_EVALUATIONS {
            let next = Point::at(best.stepped(step), &inputs, table);
            let worst = objectives.iter().rev().take(MEMORY).copied().fold(0.0, f64::max);
            if next.objective > worst {
                step /= 4.0;
                continue;
            }
            let (moved, turned) = (&next.coefficients - &best.coefficients, &next.gradient - &best.gradient);
            let curvature = (&moved * &turned).sum();
            best = next;
            objectives.push(best.objective);
            if curvature <= 0.0 || (objectives.len() > MEMORY && worst - best.objective < TOLERANCE * worst) {
                break;
            }
            // Taking the long and the short step in turn converges in far fewer iterations than either.
            let long = objectives.len() % 2 == 0;
            step = if long { moved.pow2().sum() / curvature } else { curvature / turned.pow2().sum() };
        }
        Logistic(best.coefficients)
    }
}

impl InputModel for Logistic {
    fn probabilities(&self, inputs: Matrix) -> Matrix {
        softmax(self.0.dot(&with_ones(inputs)))
    }

    fn importance(&self) -> Vec<f32> {
        self.0.slice(s![.., ..-1]).abs().sum_axis(Axis(0)).to_vec()
    }
}

fn with_ones(inputs: Matrix) -> Matrix {
    let mut extended = Matrix::ones((inputs.nrows() + 1, inputs.ncols()));
    extended.slice_mut(s![..-1, ..]).assign(&inputs);
    extended
}

struct Point {
    coefficients: Matrix,
    objective: f64,
    /// Of the loss alone: the penalty is applied in closed form.
    gradient: Matrix,
}

impl Point {
    fn at(coefficients: Matrix, inputs: &Matrix, table: &Table) -> Point {
        let probabilities = softmax(coefficients.dot(inputs));
        let penalty = coefficients.slice(s![.., ..-1]).fold(0.0, |sum, &c| sum + L1 * c.abs() + L2 * c * c / 2.0);
        let objective = loss(&probabilities, &table.labels, &table.weights) + f64::from(penalty);
        let errors = errors(probabilities, &table.labels) * ArrayView1::from(&table.weights);
        Point { coefficients, objective, gradient: errors.dot(&inputs.t()) }
    }

    fn stepped(&self, step: f32) -> Matrix {
        let mut next = Zip::from(&self.coefficients).and(&self.gradient).map_collect(|c, slope| c - step * slope);
        let shrink = |c: f32| (c.abs() - step * L1).max(0.0).copysign(c) / (1.0 + step * L2);
        next.slice_mut(s![.., ..-1]).mapv_inplace(shrink);
        next
    }
}
