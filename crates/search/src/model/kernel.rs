//! The covariance of the Gaussian process, which learns how much each feature matters.

use nalgebra::{Cholesky, DMatrix, DVector};

use super::axis::Feature;

const LEAST_NOISE: f64 = 2e-4;

/// What the process knows of some points before any trial. Each has a row.
pub struct Inputs {
    pub features: DMatrix<f32>,
    /// Numbers with which the target may rise or fall, each by a slope that has a standard normal prior.
    pub trends: DMatrix<f64>,
    /// The target that is expected.
    pub expected: DVector<f64>,
}

impl Inputs {
    /// How far each target is from what was expected, or 0 for points beyond the last target.
    pub fn surprises(&self, targets: &[f64]) -> DVector<f64> {
        self.expected.map_with_location(|point, _, expected| targets.get(point).map_or(0.0, |target| target - expected))
    }

    fn len(&self) -> usize {
        self.expected.len()
    }

    fn feature(&self, index: usize) -> &[f32] {
        &self.features.as_slice()[index * self.len()..][..self.len()]
    }
}

/// The logarithm of a positive setting, with a normal prior, and the state of its Adam optimiser.
#[derive(Clone)]
struct Setting {
    log: f64,
    prior_mean: f64,
    prior_deviation: f64,
    momentum: f64,
    power: f64,
}

impl Setting {
    fn new(typical: f64, prior_deviation: f64) -> Setting {
        Setting { log: typical.ln(), prior_mean: typical.ln(), prior_deviation, momentum: 0.0, power: 1.0 }
    }

    fn value(&self) -> f64 {
        self.log.exp()
    }

    /// `slope` is that of the log likelihood by the setting itself.
    fn climb(&mut self, slope: f64) {
        let slope = slope * self.value() - (self.log - self.prior_mean) / self.prior_deviation.powi(2);
        self.momentum = 0.5 * self.momentum + 0.5 * slope;
        self.power = 0.8 * self.power + 0.2 * slope * slope;
        let moved = self.log + 0.25 * self.momentum / (self.power.sqrt() + 0.1);
        self.log = moved.clamp(self.prior_mean - 8.0, self.prior_mean + 7.0);
    }
}

fn difference(a: f32, b: f32) -> f32 {
    let square = (a - b) * (a - b);
    if square < 1.0 { square } else { 1.0 }
}

/// A rational quadratic correlation and its slope. Its long tail lets main effects carry across the whole space.
fn correlation(distance: f64) -> (f64, f64) {
    let base = 1.0 / (1.0 + 0.5 * distance);
    (base * base, -base * base * base)
}

/// How alike the targets of two points are expected to be.
#[derive(Clone)]
pub struct Kernel {
    weights: Vec<Setting>,
    signal: Setting,
    noise: Setting,
}

impl Kernel {
    /// Each feature comes with the liking of its axis for powers of two.
    pub fn new(features: impl Iterator<Item = (Feature, f64)>, parameters: usize) -> Kernel {
        let typical = |(feature, liking): (Feature, f64)| match feature {
            Feature::Position => 4.8,
            Feature::Identity => 1.2,
            Feature::Quirk => 0.6,
            Feature::PowerOfTwo | Feature::Alignment => 0.08 + 0.5 * liking,
        };
        let weights = features.map(|feature| Setting::new(typical(feature) / parameters.max(2) as f64, 1.0)).collect();
        Kernel { weights, signal: Setting::new(1.0, 0.7), noise: Setting::new(0.001, 2.0) }
    }

    pub fn noise(&self) -> f64 {
        self.noise.value() + LEAST_NOISE
    }

    /// The weighted distance between each point of `rows` and each of `columns`.
    pub fn distances(&self, rows: &Inputs, columns: &Inputs) -> DMatrix<f32> {
        let mut distances = DMatrix::zeros(rows.len(), columns.len());
        for (feature, weight) in self.weights.iter().enumerate() {
            let (weight, others) = (weight.value() as f32, rows.feature(feature));
            for (sums, &own) in distances.as_mut_slice().chunks_mut(rows.len().max(1)).zip(columns.feature(feature)) {
                sums.iter_mut().zip(others).for_each(|(sum, &other)| *sum += weight * difference(own, other));
            }
        }
        distances
    }

    /// It leaves out the noise.
    pub fn covariance(&self, rows: &Inputs, columns: &Inputs, distances: &DMatrix<f32>) -> DMatrix<f64> {
        let signal = self.signal.value();
        distances.map(|distance| signal * correlation(distance.into()).0) + &rows.trends * columns.trends.transpose()
    }

    /// The covariance of a point with itself.
    pub fn variance(&self, inputs: &Inputs, point: usize) -> f64 {
        self.signal.value() + inputs.trends.row(point).norm_squared()
    }

    /// The Cholesky factor of the covariance of noisy trials, and its inverse.
    pub fn factor(&self, trials: &Inputs, distances: &DMatrix<f32>) -> (DMatrix<f64>, DMatrix<f64>) {
        let size = trials.len();
        let mut covariance = self.covariance(trials, trials, distances);
        covariance.set_diagonal(&covariance.diagonal().add_scalar(self.noise()));
        // Only rounding can take a pivot below the noise.
        let factor = Cholesky::new_with_substitute(covariance, self.noise()).expect("the noise is positive").unpack();
        let mut inverse = DMatrix::identity(size, size);
        // The inverse is triangular too, so a column is solved from its diagonal down: a third of the work.
        for at in 0..size {
            factor.view_range(at.., at..).solve_lower_triangular_unchecked_mut(&mut inverse.view_range_mut(at.., at));
        }
        (factor, inverse)
    }

    /// Takes one step towards the most probable settings.
    pub fn learn(&mut self, trials: &Inputs, targets: &[f64]) {
        let distances = self.distances(trials, trials);
        let (_, whitener) = self.factor(trials, &distances);
        let precision = whitener.transpose() * whitener;
        let pulls = &precision * trials.surprises(targets);
        // The slope of the log likelihood by each entry of the covariance.
        let by_entry = (&pulls * pulls.transpose() - precision) / 2.0;

        let (signal, mut by_signal) = (self.signal.value(), 0.0);
        let by_distance = by_entry.zip_map(&distances, |by_entry, distance| {
            let (value, slope) = correlation(distance.into());
            by_signal += by_entry * value;
            (by_entry * signal * slope) as f32
        });
        for (feature, weight) in self.weights.iter_mut().enumerate() {
            // A sum for each row lets the loop use vector instructions.
            let (values, mut sums) = (trials.feature(feature), vec![0.0; trials.len()]);
            for (slopes, &own) in by_distance.as_slice().chunks(trials.len()).zip(values) {
                for ((sum, slope), &other) in sums.iter_mut().zip(slopes).zip(values) {
                    *sum += slope * difference(own, other);
                }
            }
            weight.climb(sums.iter().sum::<f32>().into());
        }
        self.signal.climb(by_signal);
        self.noise.climb(by_entry.trace());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn learns_which_feature_matters() {
        let features = DMatrix::from_fn(25, 2, |point, feature| [point % 5, point / 5][feature] as f32 / 4.0);
        let targets: Vec<f64> = features.column(0).iter().map(|&x| f64::from(6.0 * x).sin()).collect();
        let trials = Inputs { features, trends: DMatrix::zeros(25, 0), expected: DVector::zeros(25) };
        let mut kernel = Kernel::new([(Feature::Position, 0.0); 2].into_iter(), 2);
        (0..30).for_each(|_| kernel.learn(&trials, &targets));
        assert!(kernel.weights[0].value() > 20.0 * kernel.weights[1].value());
    }
}
