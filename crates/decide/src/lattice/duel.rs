//! Whether a challenger beats the best so far. The two are read in turn, so that drift touches both alike.

use super::{Point, reading::Noise};
use crate::samples::Samples;

/// A smaller gain is not worth a switch.
const LEAST_GAIN: f64 = 0.005;
/// A duel ends once the gain is unlikely to be this large.
const GAIN_SOUGHT: f64 = 0.02;

#[derive(Clone)]
pub struct Duel {
    pub challenger: Point,
    /// The holder's readings, then the challenger's.
    samples: [Samples; 2],
    latest: [f64; 2],
    most_readings: u32,
}

pub enum Verdict {
    Open,
    Lost,
    Won { cost: f64 },
}

impl Duel {
    /// A duel whose challenger has been read once, at `cost`.
    pub fn new(challenger: Point, cost: f64, most_readings: u32) -> Duel {
        let mut samples = [Samples::default(); 2];
        samples[1].add(cost);
        Duel { challenger, samples, latest: [0.0, cost], most_readings }
    }

    pub fn is_challengers_turn(&self) -> bool {
        self.samples[0].count == self.samples[1].count
    }

    /// Takes a reading of the one whose turn it is.
    pub fn add(&mut self, cost: f64, noise: &mut Noise) -> Verdict {
        let side = usize::from(self.is_challengers_turn());
        if self.samples[side].count > 0 {
            noise.add(self.latest[side], cost);
        }
        self.latest[side] = cost;
        self.samples[side].add(cost);

        let [holder, challenger] = self.samples.map(|samples| samples.trimmed());
        let variance = |samples: Samples| {
            let deviation = noise.share * samples.mean();
            samples.uncertainty().max(deviation * deviation / f64::from(samples.count))
        };
        let error = (variance(holder) + variance(challenger)).sqrt() / holder.mean();
        let gain = 1.0 - challenger.mean() / holder.mean();
        let is_last = self.samples[0].count == self.most_readings;
        // One reading of the holder may have been unlucky, so only a gross gain wins on it.
        let least_gain = if holder.count == 1 { 0.2 } else { LEAST_GAIN };
        if gain > least_gain && gain > error * if is_last { 1.0 } else { 2.5 } {
            Verdict::Won { cost: challenger.mean() }
        } else if is_last || gain < -error || (gain < LEAST_GAIN && gain + error < GAIN_SOUGHT) {
            Verdict::Lost
        } else {
            Verdict::Open
        }
    }
}
