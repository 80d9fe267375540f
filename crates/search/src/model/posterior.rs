//! A Gaussian process once it has seen some trials, and the improvement that it expects of a candidate.

use nalgebra::{DMatrix, DVector, DVectorView};

use super::kernel::{Inputs, Kernel};

pub struct Posterior<'a> {
    kernel: &'a Kernel,
    trials: &'a Inputs,
    /// The inverse of the Cholesky factor of the trials' covariance.
    whitener: DMatrix<f64>,
    /// How far each trial was from what those before it foretold, in deviations.
    whitened: DVector<f64>,
    best: Option<f64>,
}

impl<'a> Posterior<'a> {
    /// Trials beyond the last target are pending: they are taken to turn out as predicted, which keeps parallel ones
    /// apart.
    pub fn new(kernel: &'a Kernel, trials: &'a Inputs, targets: &[f64]) -> Posterior<'a> {
        let (factor, whitener) = kernel.factor(trials, &kernel.distances(trials, trials));
        let mut whitened = &whitener * trials.surprises(targets);
        whitened.as_mut_slice()[targets.len()..].fill(0.0);
        // The best is judged with the noise taken out, or one lucky trial would make all others look hopeless.
        let smoothed = &trials.expected + factor * &whitened - kernel.noise() * whitener.tr_mul(&whitened);
        Posterior { kernel, trials, whitener, whitened, best: smoothed.iter().copied().reduce(f64::min) }
    }

    /// For each candidate, the logarithm of the improvement on the best that is expected of it. Its deviation is
    /// multiplied by `daring`.
    pub fn promise(&self, candidates: &Inputs, daring: f64) -> Vec<f64> {
        let Some(best) = self.best else {
            return candidates.expected.iter().map(|expected| -10.0 * expected).collect();
        };
        let distances = self.kernel.distances(self.trials, candidates);
        let likeness = &self.whitener * self.kernel.covariance(self.trials, candidates, &distances);
        let promise = |(index, likeness): (usize, DVectorView<f64>)| {
            let mean = candidates.expected[index] + likeness.dot(&self.whitened);
            let variance = self.kernel.variance(candidates, index) - likeness.norm_squared();
            let deviation = daring * variance.max(1e-6).sqrt();
            deviation.ln() + log_mean_excess((best - mean) / deviation)
        };
        likeness.column_iter().enumerate().map(promise).collect()
    }
}

/// ln E[max(z + X, 0)] for a standard normal X, to about 1%, and with no underflow far out in the tail.
fn log_mean_excess(z: f64) -> f64 {
    let x = z.abs();
    let density_ratio = x * x + 3.0 - 2.0 / (1.0 + 0.627 * x + 0.2 * x * x);
    let tail = -0.5 * x * x - (density_ratio * std::f64::consts::TAU.sqrt()).ln();
    if z > 0.0 { (z + tail.exp()).ln() } else { tail }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::axis::Feature;

    #[test]
    fn the_mean_excess_agrees_with_its_integral() {
        for z in [-6.0, -2.0, -0.5, 0.0, 1.0, 4.0] {
            let density = |x: f64| (-0.5 * x * x).exp() / std::f64::consts::TAU.sqrt();
            let integral: f64 = (0..20_000).map(|i| f64::from(i) * 1e-3).map(|u| u * density(u - z) * 1e-3).sum();
            assert!((log_mean_excess(z) - integral.ln()).abs() < 0.01, "{z}");
        }
    }

    #[test]
    fn a_pending_trial_takes_the_promise_from_its_own_place() {
        let kernel = Kernel::new([(Feature::Position, 0.0)].into_iter(), 1);
        let at = |places: &[f32]| Inputs {
            features: DMatrix::from_column_slice(places.len(), 1, places),
            trends: DMatrix::zeros(places.len(), 0),
            expected: DVector::zeros(places.len()),
        };
        let promise = |trials| Posterior::new(&kernel, &at(trials), &[-1.0, 1.0]).promise(&at(&[0.0, 0.9]), 1.0);
        let (before, after) = (promise(&[0.3, 0.7]), promise(&[0.3, 0.7, 0.0]));
        assert!(before[0] > before[1] && after[0] < before[0] - 2.0, "{before:?} {after:?}");
    }
}
