//! How long a run may take.

use super::ledger::Ledger;
use super::plan::Plan;
use super::record::Stage;

/// Unless the user gives a time-out, the baseline has this many seconds, and others a multiple of what it took.
const BASELINE_TIMEOUT: f64 = 3600.0;
const TIMEOUT_FACTOR: f64 = 20.0;
const LEAST_TIMEOUT: f64 = 10.0;
/// A run is hopeless at this multiple of the best time, but not within the margin, which a hiccup can fill.
const HOPELESS_FACTOR: f64 = 3.0;
const HOPELESS_MARGIN: f64 = 1.0;

#[derive(Clone, Copy)]
pub struct Limit {
    pub seconds: f64,
    /// It is where the run becomes hopeless, which is before its time-out.
    pub is_cut: bool,
}

impl Limit {
    /// `best` is the lowest cost so far.
    pub fn of(plan: &Plan, ledger: &Ledger, stage: Stage, input: usize, best: Option<f64>) -> Limit {
        let usual = ledger.baseline_seconds(input);
        let timeout = match (plan.timeout, usual) {
            (Some(timeout), _) => timeout.as_secs_f64(),
            (None, Some(usual)) => (TIMEOUT_FACTOR * usual).max(LEAST_TIMEOUT),
            (None, None) => BASELINE_TIMEOUT,
        };
        let may_be_cut = stage == Stage::Search && matches!(plan.aims[..], [aim] if aim.is_wall_time);
        // Among several inputs, a config may lose much on one and still win.
        let lead = best.zip(ledger.baseline(0)).filter(|_| plan.inputs.len() == 1);
        let best = usual.map(|usual| usual * lead.map_or(1.0, |(cost, baseline)| (cost / baseline).min(1.0)));
        let hopeless = best.map(|best| (HOPELESS_FACTOR * best).max(best + HOPELESS_MARGIN));
        let hopeless = hopeless.filter(|&seconds| may_be_cut && seconds < timeout);
        Limit { seconds: hopeless.unwrap_or(timeout), is_cut: hopeless.is_some() }
    }
}
