//! A few launches at another pace, against the incumbent's latest window.

use super::{Pace, SHARED_WINDOW_NS, Timing};
use crate::budget::Budget;
use crate::samples::Samples;

/// A trial gets between these many samples, as fit into `TRIAL_NS`.
const SAMPLES: (f64, f64) = (2.0, 24.0);
const TRIAL_NS: f64 = 500_000.0;
/// The first launches move data between caches, and are not counted unless they are this long.
const WARM_UP_NS: f64 = 1e6;
const WARM_UP_LAUNCHES: u32 = 2;
/// Launches are not held against new helpers that have had less than this long to arrive.
const ARRIVAL_NS: u64 = 1_000_000;

const FAR_BEHIND: f64 = 1.5;

pub struct Trial {
    pub pace: Pace,
    incumbent: Samples,
    launch_ns: f64,
    /// It takes turns with other programs.
    shares: bool,
    length: u32,
    /// The share of the time that it must save.
    least_gain: f64,
    awaits_helpers: bool,
    began: Option<u64>,
    cold_launches: u32,
    was_far_behind: bool,
    samples: Samples,
    /// What its launches took beyond the incumbent's mean, and what was set aside for that.
    regret_ns: f64,
    reserved_ns: f64,
}

impl Trial {
    pub fn new(pace: Pace, incumbent: Samples, launch_ns: f64, shares: bool, awaits_helpers: bool) -> Trial {
        let length = match shares {
            true => (SHARED_WINDOW_NS / launch_ns).max(SAMPLES.0),
            false => (TRIAL_NS / launch_ns).clamp(SAMPLES.0, SAMPLES.1),
        };
        Trial {
            pace,
            incumbent,
            launch_ns,
            shares,
            length: length as u32,
            least_gain: if incumbent.count < 3 || length < 3.0 { 0.06 } else { 0.025 },
            awaits_helpers,
            began: None,
            was_far_behind: false,
            cold_launches: if launch_ns < WARM_UP_NS { WARM_UP_LAUNCHES } else { 0 },
            samples: Samples::default(),
            regret_ns: 0.0,
            reserved_ns: 0.0,
        }
    }

    /// The incumbent takes turns with other programs, so its window may have had fewer turns than usual.
    pub fn doubt(&mut self) {
        self.least_gain = 0.08;
    }

    /// Sets aside what it would lose if each launch were slower by the share `worse`.
    pub fn reserve(&mut self, worse: f64, now: u64, budget: &mut Budget) -> bool {
        // One that is much worse is cut short.
        let counted = if worse > 0.25 { self.length.min(3) } else { self.length };
        self.reserved_ns = worse.max(0.05) * self.launch_ns * f64::from(counted + self.cold_launches);
        budget.reserve(now, self.reserved_ns)
    }

    pub fn settle(&self, budget: &mut Budget) {
        budget.settle(self.reserved_ns, self.regret_ns);
    }

    fn counted(&self) -> Samples {
        if self.shares { self.samples } else { self.samples.trimmed() }
    }

    pub fn cost(&self) -> f64 {
        self.counted().mean()
    }

    /// Once it is over, says whether it has won.
    pub fn observe(&mut self, timing: Timing) -> Option<bool> {
        let bar = self.incumbent.mean();
        self.regret_ns += timing.ns() - bar * timing.len as f64;
        let began = *self.began.get_or_insert(timing.began);
        self.awaits_helpers &= !timing.was_helped && timing.ended.saturating_sub(began) < ARRIVAL_NS;
        if self.awaits_helpers {
            return None;
        }
        // Cold caches do not explain two launches in a row that are this slow, unless they are very short.
        let is_far_behind = timing.cost() > FAR_BEHIND * bar && timing.ns() > WARM_UP_NS / 50.0 && !self.shares;
        if std::mem::replace(&mut self.was_far_behind, is_far_behind) && is_far_behind {
            self.samples.add(timing.cost());
            return Some(false);
        } else if self.cold_launches > 0 {
            self.cold_launches -= 1;
            return None;
        }
        self.samples.add(timing.cost());
        let counted = self.counted();
        let is_hopeless = match self.shares {
            true => self.regret_ns > SHARED_WINDOW_NS / 12.0,
            false => self.samples.count >= 4 && counted.mean() > 1.25 * bar || self.regret_ns > 2.0 * TRIAL_NS,
        };
        if is_hopeless || self.samples.count >= self.length {
            let noise = (counted.uncertainty() + self.incumbent.uncertainty()).sqrt();
            return Some(!is_hopeless && counted.mean() + noise.max(self.least_gain * bar) < bar);
        }
        None
    }
}
