//! What a stored run says about its part in the session.

use serde::{Deserialize, Serialize};
use trimtab_store::Role;

/// Why an evaluation is made. With the config, this is its identity. `after` is how many trials there were, so that a
/// search that has gone on is confirmed afresh.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    /// The baseline, to follow drift.
    Control { number: usize },
    /// The baseline, to see whether its own output has changed too.
    Recheck { number: usize },
    /// A config's first evaluation.
    Search,
    /// One of the best few, again.
    Runoff { after: usize, round: usize },
    /// A member of the Pareto front, again.
    Front { after: usize, round: usize },
    /// One half of a pair in the test of the trial `rival` against the baseline.
    Test { after: usize, rival: usize, round: usize, is_baseline: bool },
}

impl Stage {
    pub fn is_baseline(self) -> bool {
        self.role() == Role::Baseline
    }

    pub fn role(self) -> Role {
        match self {
            Stage::Control { .. } | Stage::Recheck { .. } | Stage::Test { is_baseline: true, .. } => Role::Baseline,
            Stage::Search => Role::Search,
            Stage::Runoff { .. } | Stage::Front { .. } | Stage::Test { .. } => Role::Confirm,
        }
    }

    pub fn after(self) -> Option<usize> {
        match self {
            Stage::Runoff { after, .. } | Stage::Front { after, .. } | Stage::Test { after, .. } => Some(after),
            Stage::Control { .. } | Stage::Recheck { .. } | Stage::Search => None,
        }
    }
}

/// The part of a session that is under way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// The first runs of the baseline.
    Baseline,
    /// Trying new configs.
    Search,
    /// Measuring the best again.
    Confirm,
}

/// Why a run has no cost.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    /// One of its steps failed.
    Crashed,
    /// It reached the time-out.
    TimedOut,
    /// Its output differs from the baseline's, or the user's check failed.
    WrongOutput,
    /// An objective could not be read from it.
    NoCost,
    /// It was ended once it could no longer win.
    CutShort,
}

/// A stored trial's `details`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Details {
    pub stage: Stage,
    /// Counts the times that the study was taken up. Drift is not followed from one to the next.
    pub sitting: usize,
    /// The study's running time when this run ended.
    pub spent: f64,
    /// From submission to end, with the build and any queue.
    pub took: f64,
    /// The budget in time that it was run under.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub budget: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cause: Option<Cause>,
    /// For the baseline, what the output check covers from now on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub check: Option<Coverage>,
}

/// What the output check covers on one input.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Coverage {
    pub is_blind: bool,
    pub ignored: Option<String>,
}
