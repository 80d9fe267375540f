//! Begins the search afresh when it has settled on a plateau, which may not be the lowest.
//!
//! Ranks hide how little the best trials differ, so the model alone would polish such a plateau for ever.

use trimtab_space::params::Outcome;

/// A round has settled when this many of its best trials are nearly equal.
const PLATEAU: usize = 6;
/// Nearly equal costs differ by less than this share of both the best cost and the range of the costs.
const TOLERANCE: f64 = 0.015;

#[derive(Default)]
pub struct Rounds {
    /// The index of the first trial of the present round.
    pub first: usize,
}

impl Rounds {
    /// Ends the present round if it has settled. `outcomes` are those of all trials.
    pub fn review<'a>(&mut self, outcomes: impl ExactSizeIterator<Item = &'a Outcome>) {
        let count = outcomes.len();
        let measured = outcomes.skip(self.first).filter_map(|outcome| match outcome {
            Outcome::Costs(costs) => costs.first().copied(),
            _ => None,
        });
        let mut costs: Vec<f64> = measured.collect();
        if costs.len() < 2 * PLATEAU {
            return;
        }
        costs.sort_by(f64::total_cmp);
        let (best, worst) = (costs[0], costs[costs.len() - 1]);
        if costs[PLATEAU - 1] - best < TOLERANCE * best.abs().min(worst - best) {
            self.first = count;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn first_after(costs: impl Iterator<Item = f64>) -> usize {
        let outcomes: Vec<Outcome> = costs.map(|cost| Outcome::Costs(vec![cost])).collect();
        let mut rounds = Rounds::default();
        rounds.review(outcomes.iter());
        rounds.first
    }

    #[test]
    fn a_plateau_ends_a_round_but_a_gentle_slope_does_not() {
        let slope = || (0..12).map(|step| 100.0 + 0.01 * f64::from(step));
        assert_eq!(first_after(slope()), 0);
        assert_eq!(first_after(slope().chain([200.0])), 13);
    }
}
