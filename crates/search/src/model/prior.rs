//! What is expected of a point before it is tried. Each expectation has a slope that the trials can overrule.

use super::axis::Feature;
use super::gaussian::Input;
use super::grid::{Grid, Point};
use super::history::History;

// All in standard deviations of the targets.
/// An unknown point is expected to do this much worse than the trials, which were chosen for their promise.
const PESSIMISM: f32 = 0.4;
/// What a power of two is expected to gain where such values are rare and no history knows better, and the doubt
/// about that.
const POWER_GAIN: f32 = 1.1;
const POWER_DOUBT: f32 = 0.6;
/// The doubt about the slope of the targets against those of the history.
const HISTORY_DOUBT: f32 = 0.5;

/// The features of a point, and what each earlier search says of it.
#[derive(Clone)]
pub struct Facts {
    pub features: Vec<f32>,
    opinions: Vec<f32>,
}

impl Facts {
    pub fn new(point: &Point, features: Vec<f32>, history: &History) -> Facts {
        Facts { opinions: history.opinions(point, &features).collect(), features }
    }
}

/// Targets are centred on the trials so far, so expectations are too.
pub struct Prior {
    /// Each feature that marks powers of two, its mean over the trials, and how much such a value is favoured.
    powers: Vec<(usize, f32, f32)>,
    mean_opinions: Vec<f32>,
    trust: f32,
}

impl Prior {
    /// It heeds the first `pasts` earlier searches.
    pub fn new(grid: &Grid, pasts: usize, trials: &[&Facts]) -> Prior {
        let mean = |number: &dyn Fn(&Facts) -> f32| {
            trials.iter().map(|facts| number(facts)).sum::<f32>() / trials.len().max(1) as f32
        };
        let marks = grid.features.iter().enumerate().filter(|(_, (kind, _))| *kind == Feature::PowerOfTwo);
        let powers = marks.map(|(feature, &(_, axis))| {
            (feature, mean(&|facts| facts.features[feature]), grid.axes[axis].liking_for_powers() as f32)
        });
        Prior {
            powers: powers.collect(),
            mean_opinions: (0..pasts).map(|past| mean(&|facts| facts.opinions[past])).collect(),
            // History that is right earns its slope from the trials. History that is wrong must let go.
            trust: 1.0 / (1.0 + trials.len() as f32 / 10.0),
        }
    }

    pub fn input(&self, facts: Facts) -> Input {
        let mut trends = Vec::with_capacity(1 + self.powers.len() + self.mean_opinions.len());
        // The overall level is a trend too.
        trends.push(1.0);
        let mut expected = PESSIMISM;
        for &(feature, mean, favour) in &self.powers {
            let mark = favour * (facts.features[feature] - mean);
            expected -= if self.mean_opinions.is_empty() { POWER_GAIN * mark } else { 0.0 };
            trends.push(POWER_DOUBT * mark);
        }
        let share = 1.0 / self.mean_opinions.len() as f32;
        for (opinion, mean) in facts.opinions.iter().zip(&self.mean_opinions) {
            expected += self.trust * share * (opinion - mean);
            trends.push(HISTORY_DOUBT * share.sqrt() * (opinion - mean));
        }
        Input { features: facts.features, expected, trends }
    }
}
