//! What is expected of a point before it is tried. Each expectation has a slope that the trials can overrule.

use nalgebra::{DMatrix, DVector};

use super::axis::Feature;
use super::grid::Grid;
use super::history::Described;
use super::kernel::Inputs;

// All in standard deviations of the targets.
/// An unknown point is expected to do this much worse than the trials, which were chosen for their promise.
const PESSIMISM: f32 = 0.4;
/// The doubt about how much better one end of a range is than the other.
const SLOPE_DOUBT: f32 = 1.0;
/// How much better the middle of a range is expected to be than its ends, and the doubt about that.
const MIDDLE_GAIN: f32 = 0.2;
const MIDDLE_DOUBT: f32 = 0.6;
/// What a power of two is expected to gain where such values are rare, and the doubt about that.
const POWER_GAIN: f32 = 1.6;
const POWER_DOUBT: f32 = 1.0;
/// The doubt about the slope of the targets against those of the history.
const HISTORY_DOUBT: f32 = 0.5;

/// A number with which the target may rise or fall.
struct Trend {
    of: Box<dyn Fn(&Described) -> f32>,
    slope: f32,
    doubt: f32,
}

pub struct Prior {
    trends: Vec<Trend>,
    features: usize,
}

impl Prior {
    /// It heeds the first `pasts` earlier searches. Targets are centred on the trials, so expectations are too.
    pub fn new(grid: &Grid, pasts: usize, trials: &[&Described]) -> Prior {
        let mean = |number: &dyn Fn(&Described) -> f32| {
            trials.iter().map(|trial| number(trial)).sum::<f32>() / trials.len().max(1) as f32
        };
        let mut trends = vec![Trend { of: Box::new(|_| 1.0), slope: PESSIMISM, doubt: 1.0 }];
        let mut add = |of: Box<dyn Fn(&Described) -> f32>, slope, doubt| trends.push(Trend { of, slope, doubt });
        // History knows better than these rules of thumb, whose doubts would only lead away from it.
        for (feature, &(kind, axis)) in grid.features.iter().enumerate().filter(|_| pasts == 0) {
            if kind == Feature::Position {
                let offset = move |point: &Described| point.features[feature] - 0.5;
                add(Box::new(offset), 0.0, SLOPE_DOUBT);
                add(Box::new(move |point| 4.0 * offset(point).powi(2) - 0.5), MIDDLE_GAIN, MIDDLE_DOUBT);
            } else if kind == Feature::PowerOfTwo {
                let (mean, liking) = (mean(&|trial| trial.features[feature]), grid.axes[axis].liking_for_powers());
                let mark = move |point: &Described| liking as f32 * (point.features[feature] - mean);
                add(Box::new(mark), -POWER_GAIN, POWER_DOUBT);
            }
        }
        // History that is right earns its slope from the trials. History that is wrong must let go.
        let (trust, share) = (1.0 / (1.0 + trials.len() as f32 / 10.0), 1.0 / pasts as f32);
        for past in 0..pasts {
            let mean = mean(&|trial| trial.opinions[past]);
            add(Box::new(move |point| point.opinions[past] - mean), trust * share, HISTORY_DOUBT * share.sqrt());
        }
        Prior { trends, features: grid.features.len() }
    }

    pub fn inputs(&self, points: &[&Described]) -> Inputs {
        let (count, trends) = (points.len(), &self.trends);
        let expected = |point| trends.iter().map(|trend| trend.slope * (trend.of)(point)).sum::<f32>();
        Inputs {
            features: DMatrix::from_fn(count, self.features, |point, feature| points[point].features[feature]),
            trends: DMatrix::from_fn(count, trends.len(), |i, t| {
                f64::from(trends[t].doubt * (trends[t].of)(points[i]))
            }),
            expected: DVector::from_fn(count, |point, _| expected(points[point]).into()),
        }
    }
}
