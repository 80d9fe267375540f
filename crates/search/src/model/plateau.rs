//! Notices when the search has settled on a plateau, which may not be the lowest.
//!
//! Ranks hide how little the best trials differ, so the model alone would polish such a plateau for ever.

use trimtab_space::params::Outcome;

use super::targets::measured;

/// This many nearly equal trials make a plateau.
const WIDTH: usize = 6;
/// Nearly equal costs differ by no more than this share of both the lower cost and the range of the costs.
const TOLERANCE: f64 = 0.015;
/// The share of the turns that look elsewhere grows to this, over so many trials without a real gain.
const MOST_TURNS: f64 = 0.6;
const PATIENCE: f64 = 10.0;
/// So many trials must lie off the plateau to be worth a model.
const LEAST_OTHERS: usize = 3;

/// The best trials, where they hardly differ.
#[derive(Debug, PartialEq)]
pub struct Plateau {
    /// The greatest cost on it. Plateaus that follow one another count as one.
    rim: f64,
    /// The share of the turns to spend elsewhere.
    pub share_elsewhere: f64,
}

impl Plateau {
    /// `outcomes` are those of all trials, in order.
    pub fn find(outcomes: &[&Outcome]) -> Option<Plateau> {
        let mut costs: Vec<f64> = outcomes.iter().filter_map(|outcome| measured(outcome, 0)).collect();
        costs.sort_by(f64::total_cmp);
        let range = costs.last()? - costs.first()?;
        let slack = |cost: f64| TOLERANCE * cost.abs().min(range);

        let mut settled = 0;
        while let Some(level) = costs.get(settled..settled + WIDTH)
            && level[WIDTH - 1] - level[0] <= slack(level[0])
        {
            // Twice the slack takes in the plateau's stragglers, which would lead back to it.
            settled = costs.partition_point(|&cost| cost - level[0] <= 2.0 * slack(level[0]));
        }
        if settled == 0 || outcomes.len() < settled + LEAST_OTHERS {
            return None;
        }

        let (mut to_beat, mut stall) = (f64::INFINITY, 0.0);
        for outcome in outcomes {
            stall += 1.0;
            if let Some(cost) = measured(outcome, 0).filter(|&cost| cost < to_beat) {
                (to_beat, stall) = (cost - slack(cost), 0.0);
            }
        }
        Some(Plateau { rim: costs[settled - 1], share_elsewhere: MOST_TURNS * f64::min(stall / PATIENCE, 1.0) })
    }

    pub fn holds(&self, outcome: &Outcome) -> bool {
        measured(outcome, 0).is_some_and(|cost| cost <= self.rim)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn find(costs: &[&[f64]]) -> Option<Plateau> {
        let outcomes: Vec<Outcome> = costs.concat().into_iter().map(|cost| Outcome::Costs(vec![cost])).collect();
        Plateau::find(&outcomes.iter().collect::<Vec<_>>())
    }

    const SLOPE: &[f64] = &[100.0, 100.1, 100.2, 100.3, 100.4, 100.5];
    const FAR: &[f64] = &[300.0, 250.0, 200.0];

    #[test]
    fn a_gentle_slope_is_a_plateau_only_beside_far_greater_costs() {
        assert_eq!(find(&[SLOPE, &[100.6, 100.7, 100.8]]), None);
        assert_eq!(find(&[FAR, SLOPE]), Some(Plateau { rim: 100.5, share_elsewhere: MOST_TURNS / 2.0 }));
    }

    #[test]
    fn plateaus_join_and_a_real_gain_leaves_them() {
        assert_eq!(find(&[FAR, SLOPE, &[120.0; 6]]), Some(Plateau { rim: 120.0, share_elsewhere: MOST_TURNS }));
        assert_eq!(find(&[FAR, SLOPE, &[90.0]]), None);
    }

    #[test]
    fn costs_of_zero_or_less_have_plateaus_too() {
        assert_eq!(find(&[FAR, &[0.0; 6]]).unwrap().rim, 0.0);
        assert_eq!(find(&[FAR, &[-100.0; 5], &[-99.0]]).unwrap().rim, -99.0);
    }
}
