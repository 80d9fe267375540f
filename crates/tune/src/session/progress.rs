//! What a session reports while it runs.

use trimtab_space::params::Config;

use super::bench::Bench;
use super::confirm::expected_seconds;
use super::record::Phase;

/// Where a session stands. Costs are of the first objective.
pub struct Progress<'a> {
    /// What it is doing.
    pub phase: Phase,
    /// How many configs it has tried.
    pub trials: u64,
    /// How many the budget and the space allow.
    pub most_trials: Option<u64>,
    /// The study's running time, in seconds.
    pub spent: f64,
    /// About how many seconds are left.
    pub left: Option<f64>,
    /// The best config so far, and its cost.
    pub best: Option<(&'a Config, f64)>,
    /// The baseline's cost.
    pub baseline: Option<f64>,
}

impl<'a> Progress<'a> {
    pub(super) fn of(bench: &'a Bench) -> Progress<'a> {
        let trials = bench.ledger.trials().len() as u64;
        let most = [bench.plan.trials, bench.plan.space.combinations().and_then(|count| count.try_into().ok())];
        let most_trials = most.into_iter().flatten().min();
        let pace = (trials > 1).then(|| bench.ledger.spent / trials as f64);
        let by_trials = most_trials.zip(pace).map(|(most, pace)| most.saturating_sub(trials) as f64 * pace);
        let confirming = if bench.phase == Phase::Confirm { 0.0 } else { expected_seconds(bench) };
        let left = by_trials.map_or(f64::INFINITY, |seconds| seconds + confirming).min(bench.time_left());
        Progress {
            phase: bench.phase,
            trials,
            most_trials,
            spent: bench.spent(),
            left: Some(left.max(0.0)).filter(|left| left.is_finite() && bench.phase != Phase::Confirm),
            best: bench.leader.map(|(place, cost)| (&bench.ledger.evaluations[place].config, cost)),
            baseline: bench.ledger.baseline(0),
        }
    }
}
