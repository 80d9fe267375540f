//! The time that trials may lose, shared by all the sites of one thread.

/// The share of the time since the start.
const SHARE: f64 = 0.01;
/// Lets the first, cheap trials happen at once.
const ADVANCE_NS: f64 = 400_000.0;

/// See the module's summary.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    began: u64,
    spent_ns: f64,
}

impl Budget {
    /// A budget that starts at `now`.
    pub fn new(now: u64) -> Budget {
        Budget { began: now, spent_ns: 0.0 }
    }

    /// Sets `ns` aside, if that much is left.
    pub(crate) fn reserve(&mut self, now: u64, ns: f64) -> bool {
        let granted = self.spent_ns + ns <= ADVANCE_NS + SHARE * now.saturating_sub(self.began) as f64;
        self.spent_ns += if granted { ns } else { 0.0 };
        granted
    }

    /// Corrects a reservation by what was really lost.
    pub(crate) fn settle(&mut self, reserved_ns: f64, lost_ns: f64) {
        self.spent_ns += lost_ns.max(0.0) - reserved_ns;
    }
}
