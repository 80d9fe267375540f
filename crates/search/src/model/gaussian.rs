//! A Gaussian process over described points, which learns how much each feature matters.

use super::axis::Feature;
use super::cholesky::{Cholesky, row_start};

/// Candidates are predicted this many at a time, so that the loops use vector instructions.
const LANES: usize = 16;
const LEAST_NOISE: f64 = 2e-4;

/// What the process knows of a point before any trial.
#[derive(Clone)]
pub struct Input {
    pub features: Vec<f32>,
    /// The target that is expected of it.
    pub expected: f32,
    /// Numbers with which the target may rise or fall, each by a slope that has a standard normal prior.
    pub trends: Vec<f32>,
}

/// The logarithm of a positive setting, with a normal prior, and the state of its Adam optimiser.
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

    fn noise(&self) -> f64 {
        self.noise.value() + LEAST_NOISE
    }

    fn weights(&self) -> Vec<f32> {
        self.weights.iter().map(|weight| weight.value() as f32).collect()
    }

    /// The weighted distance of each pair, as a triangle.
    fn distances(&self, columns: &[Vec<f32>], size: usize) -> Vec<f32> {
        let mut distances = vec![0.0; row_start(size)];
        for (column, weight) in columns.iter().zip(self.weights()) {
            for (i, &own) in column.iter().enumerate() {
                let row = &mut distances[row_start(i)..][..=i];
                row.iter_mut().zip(column).for_each(|(sum, &other)| *sum += weight * difference(own, other));
            }
        }
        distances
    }

    fn factor(&self, inputs: &[&Input], distances: &[f32]) -> Cholesky {
        let (signal, noise) = (self.signal.value(), self.noise());
        let mut lower: Vec<f64> = distances.iter().map(|&d| signal * correlation(d.into()).0).collect();
        for (i, input) in inputs.iter().enumerate() {
            let row = &mut lower[row_start(i)..][..=i];
            for (entry, other) in row.iter_mut().zip(inputs) {
                *entry += input.trends.iter().zip(&other.trends).map(|(&a, &b)| f64::from(a * b)).sum::<f64>();
            }
            row[i] += noise;
        }
        Cholesky::new(lower, inputs.len(), noise)
    }

    fn columns(&self, inputs: &[&Input]) -> Vec<Vec<f32>> {
        (0..self.weights.len()).map(|feature| inputs.iter().map(|input| input.features[feature]).collect()).collect()
    }

    /// Takes one step towards the most probable settings.
    pub fn learn(&mut self, inputs: &[&Input], targets: &[f64]) {
        let columns = self.columns(inputs);
        let distances = self.distances(&columns, inputs.len());
        let factor = self.factor(inputs, &distances);
        let pulls = factor.solve_transposed(factor.solve(&surprises(inputs, targets)));
        let inverse = factor.inverse();

        let (mut by_signal, mut by_noise) = (0.0, 0.0);
        let mut by_distance = vec![0.0; distances.len()];
        let signal = self.signal.value();
        for i in 0..inputs.len() {
            for j in 0..i {
                let pair = row_start(i) + j;
                let by_entry = pulls[i] * pulls[j] - inverse[pair];
                let (value, slope) = correlation(distances[pair].into());
                by_signal += by_entry * value;
                by_distance[pair] = (by_entry * signal * slope) as f32;
            }
            by_noise += 0.5 * (pulls[i] * pulls[i] - inverse[row_start(i) + i]);
        }
        for (weight, column) in self.weights.iter_mut().zip(&columns) {
            let mut sums = vec![0.0; inputs.len()];
            for (i, &own) in column.iter().enumerate() {
                for ((sum, slope), &other) in sums.iter_mut().zip(&by_distance[row_start(i)..][..i]).zip(column) {
                    *sum += slope * difference(own, other);
                }
            }
            weight.climb(sums.iter().sum::<f32>().into());
        }
        self.signal.climb(by_signal + by_noise);
        self.noise.climb(by_noise);
    }

    /// Inputs beyond the last target are pending: they are taken to turn out as predicted, which keeps parallel
    /// trials apart.
    pub fn given<'a>(&self, inputs: &'a [&'a Input], targets: &[f64]) -> Posterior<'a> {
        let factor = self.factor(inputs, &self.distances(&self.columns(inputs), inputs.len()));
        let whitened = factor.solve(&surprises(inputs, targets));
        let pulls = factor.solve_transposed(whitened.clone());
        // The best is judged with the noise taken out, or one lucky trial would make all others look hopeless.
        let measured = targets.iter().zip(&pulls).map(|(target, pull)| target - self.noise() * pull);
        let pending = (targets.len()..inputs.len()).map(|i| {
            f64::from(inputs[i].expected) + factor.row(i).iter().zip(&whitened).map(|(a, b)| a * b).sum::<f64>()
        });
        Posterior {
            best: measured.chain(pending).reduce(f64::min),
            inputs,
            weights: self.weights(),
            signal: self.signal.value() as f32,
            lower: (0..inputs.len()).flat_map(|i| factor.row(i)).map(|&entry| entry as f32).collect(),
            whitened,
        }
    }
}

fn surprises(inputs: &[&Input], targets: &[f64]) -> Vec<f64> {
    targets.iter().zip(inputs).map(|(target, input)| target - f64::from(input.expected)).collect()
}

/// The process once it has seen some trials.
pub struct Posterior<'a> {
    inputs: &'a [&'a Input],
    weights: Vec<f32>,
    signal: f32,
    lower: Vec<f32>,
    whitened: Vec<f64>,
    best: Option<f64>,
}

impl Posterior<'_> {
    /// For each candidate, the logarithm of the improvement on the best that is expected of it.
    pub fn promise(&self, candidates: &[Input]) -> Vec<f64> {
        let Some(best) = self.best else {
            return candidates.iter().map(|candidate| -10.0 * f64::from(candidate.expected)).collect();
        };
        let predictions = candidates.chunks(LANES).flat_map(|batch| self.predict(batch));
        predictions.map(|(mean, deviation)| deviation.ln() + log_mean_excess((best - mean) / deviation)).collect()
    }

    /// The mean and standard deviation of each of at most `LANES` candidates.
    fn predict(&self, batch: &[Input]) -> Vec<(f64, f64)> {
        let across = |number: &dyn Fn(&Input) -> f32| -> [f32; LANES] {
            std::array::from_fn(|lane| batch.get(lane).map_or(0.0, number))
        };
        let features: Vec<_> = (0..self.weights.len()).map(|f| across(&|input| input.features[f])).collect();
        let trends: Vec<_> = (0..batch[0].trends.len()).map(|t| across(&|input| input.trends[t])).collect();
        let mut means = across(&|input| input.expected);
        let mut variances = across(&|input| self.signal + input.trends.iter().map(|t| t * t).sum::<f32>());

        let mut solved: Vec<[f32; LANES]> = Vec::with_capacity(self.inputs.len());
        for (i, input) in self.inputs.iter().enumerate() {
            let mut sums = [0.0; LANES];
            for ((lanes, &own), weight) in features.iter().zip(&input.features).zip(&self.weights) {
                for lane in 0..LANES {
                    sums[lane] += weight * difference(own, lanes[lane]);
                }
            }
            for sum in &mut sums {
                *sum = self.signal * correlation((*sum).into()).0 as f32;
            }
            add_multiples(&mut sums, &trends, &input.trends, 1.0);
            let row = &self.lower[row_start(i)..][..=i];
            add_multiples(&mut sums, &solved, row, -1.0);
            let whitened = self.whitened.get(i).map_or(0.0, |&whitened| whitened as f32);
            for lane in 0..LANES {
                sums[lane] /= row[i];
                means[lane] += sums[lane] * whitened;
                variances[lane] -= sums[lane] * sums[lane];
            }
            solved.push(sums);
        }
        (0..batch.len()).map(|lane| (means[lane].into(), variances[lane].max(1e-6).sqrt().into())).collect()
    }
}

fn add_multiples(sums: &mut [f32; LANES], rows: &[[f32; LANES]], factors: &[f32], sign: f32) {
    let mut added = [0.0; LANES];
    for (row, factor) in rows.iter().zip(factors) {
        for lane in 0..LANES {
            added[lane] += factor * row[lane];
        }
    }
    sums.iter_mut().zip(added).for_each(|(sum, added)| *sum += sign * added);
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

    #[test]
    fn the_mean_excess_agrees_with_its_integral() {
        for z in [-6.0, -2.0, -0.5, 0.0, 1.0, 4.0] {
            let density = |x: f64| (-0.5 * x * x).exp() / std::f64::consts::TAU.sqrt();
            let integral: f64 = (0..20_000).map(|i| f64::from(i) * 1e-3).map(|u| u * density(u - z) * 1e-3).sum();
            assert!((log_mean_excess(z) - integral.ln()).abs() < 0.01, "{z}");
        }
    }
}
