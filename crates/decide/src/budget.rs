//! The time that trials may lose, shared by all the sites of one thread.

/// The share of the time since the start.
const SHARE: f64 = 0.01;
/// Lets the first, cheap trials happen at once.
const ADVANCE_NS: f64 = 400_000.0;
const OVERDRAFT_NS: f64 = 10_000_000.0;

/// See the module's summary.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Budget {
    began: u64,
    spent_ns: f64,
}

impl Budget {
    /// A budget that starts at `now`.
    pub fn new(now: u64) -> Budget {
        Budget { began: now, spent_ns: 0.0 }
    }

    /// Sets `ns` aside, unless the budget is in debt. It may be overdrawn a little, since cheap trials would otherwise
    /// never leave enough for a dear one.
    pub(crate) fn reserve(&mut self, now: u64, ns: f64) -> bool {
        let earned = SHARE * now.saturating_sub(self.began) as f64;
        let left = ADVANCE_NS + earned - self.spent_ns;
        let granted = left > 0.0 && ns <= left + earned.min(OVERDRAFT_NS);
        self.spent_ns += if granted { ns } else { 0.0 };
        granted
    }

    /// Corrects a reservation by what was really lost.
    pub(crate) fn settle(&mut self, reserved_ns: f64, lost_ns: f64) {
        self.spent_ns += lost_ns.max(0.0) - reserved_ns;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_young_budget_gives_only_its_advance() {
        let mut budget = Budget::new(5);
        assert!(!budget.reserve(0, 1.1 * ADVANCE_NS));
        assert!(!budget.reserve(5, f64::NAN));
        assert!(budget.reserve(5, ADVANCE_NS));
        assert!(!budget.reserve(5, 1.0));
    }

    #[test]
    fn greedy_trials_get_their_share_and_no_more() {
        for ns in [1e4, 1e6, 9e6] {
            let mut budget = Budget::new(0);
            let granted = (0..10_000).filter(|ms| budget.reserve(ms * 1_000_000, ns)).count() as f64 * ns;
            assert!((0.99e8..=1e8 + ADVANCE_NS + ns).contains(&granted), "{granted} in trials of {ns}");
        }
    }

    #[test]
    fn a_loss_is_repaid_before_the_next_trial_and_a_gain_earns_nothing() {
        let mut budget = Budget::new(0);
        assert!(budget.reserve(0, 1e3));
        budget.settle(1e3, -1e9);
        assert_eq!(budget, Budget::new(0));
        budget.settle(0.0, 1e7);
        assert!(!budget.reserve(900_000_000, 1.0));
        assert!(budget.reserve(1_000_000_000, 1.0));
    }
}
