//! What a session reports at its end.

use std::collections::HashMap;

use serde::Serialize;
use trimtab_search::{importance, pareto_front};
use trimtab_space::params::{Config, Scale};
use trimtab_store::Role;

use super::confirm::Decision;
use super::ledger::{Evaluation, Ledger};
use super::plan::Plan;
use super::record::{Cause, Stage};
use crate::interval::Interval;

/// Why the search ended.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Stop {
    /// The budget was spent.
    Budget,
    /// The space was used up, or the method had come to its end.
    NothingLeft,
    /// The user stopped it.
    Interrupted,
}

/// How far `best` can be trusted.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// It beat the baseline on fresh runs.
    Better,
    /// It beats the baseline, and both cost the same in every run.
    Exact,
    /// Nothing beat the baseline, so that is the best.
    NoGain,
    /// It is the best so far. The session was interrupted, or ran out of time.
    Unconfirmed,
}

/// One config, run once on each input.
#[derive(Clone, Debug, PartialEq)]
pub struct Evaluated {
    /// What was run.
    pub config: Config,
    /// Why it was run.
    pub role: Role,
    /// One for each objective, as measured, over all inputs.
    pub costs: Option<Vec<f64>>,
    /// Why it has no costs.
    pub setback: Option<(Cause, String)>,
    /// The wall time of its runs.
    pub seconds: f64,
    /// When it ended, in Unix milliseconds.
    pub at: u64,
}

/// A config's cost beside the baseline's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gain {
    /// The baseline's cost.
    pub baseline: f64,
    /// The config's cost.
    pub cost: f64,
    /// The 95% interval of the config's cost, given the baseline's; the low end first.
    pub interval: Option<[f64; 2]>,
}

impl Gain {
    /// How many times better than the baseline `cost` is. There is no such ratio across zero.
    pub fn factor(&self, cost: f64) -> Option<f64> {
        let scale = Scale::of(self.baseline).with(cost);
        (scale != Scale::Mixed).then(|| (scale.level(self.baseline) - scale.level(cost)).exp())
    }
}

/// The result of a session.
#[derive(Clone, Debug, PartialEq)]
pub struct Findings {
    /// How far the result can be trusted.
    pub verdict: Verdict,
    /// Why the search ended.
    pub stop: Stop,
    /// The config that was set against the baseline. It is the best, unless the verdict is `NoGain`.
    pub rival: Option<Config>,
    /// The rival's gain in each objective.
    pub gains: Vec<Gain>,
    /// Its gain in the first objective on each input.
    pub input_gains: Vec<Gain>,
    /// How many pairs of runs the gains rest on.
    pub pairs: usize,
    /// The baseline's costs, unless it never ended.
    pub baseline: Option<Vec<f64>>,
    /// With several objectives, the configs that no other beats in all, by their first cost. `None` is the baseline.
    pub front: Vec<(Option<Config>, Vec<f64>)>,
    /// Each parameter's share of the explained variation, largest first.
    pub importance: Vec<(String, f64)>,
    /// What the output check left out.
    pub ignored: Vec<String>,
    /// Whether on some input it had nothing to compare.
    pub is_check_blind: bool,
    /// The evaluations that count against the budget, in order.
    pub trials: Vec<Evaluated>,
    /// How many more the history has, from a larger budget.
    pub beyond_budget: usize,
    /// All others: the baseline's, and those that confirm.
    pub repeats: Vec<Evaluated>,
    /// The study's running time, in seconds.
    pub spent: f64,
}

impl Findings {
    pub(super) fn new(plan: &Plan, ledger: &Ledger, decision: Decision, stop: Stop) -> Findings {
        let Decision { verdict, rival, pairs } = decision;
        let rival = rival.map(|place| &ledger.evaluations[place]);
        let aims = 0..plan.aims.len();
        let (baseline, gains, input_gains): (Option<Vec<_>>, _, _) = if pairs.is_empty() {
            let baseline: Option<Vec<_>> = aims.map(|aim| ledger.baseline(aim)).collect();
            let costs = rival.and_then(|rival| ledger.steadied(rival));
            let both = baseline.iter().flatten().zip(costs.iter().flatten());
            let gains = both.map(|(&baseline, &cost)| Gain { baseline, cost, interval: None }).collect();
            (baseline, gains, Vec::new())
        } else {
            let overall = |aim| gain(ledger, &pairs, aim, |half| ledger.cost(half, aim));
            let on = |input| gain(ledger, &pairs, 0, |half| half.cost_on(input, 0));
            let gains: Vec<_> = aims.map(overall).collect();
            (Some(gains.iter().map(|gain| gain.baseline).collect()), gains, (0..plan.inputs.len()).map(on).collect())
        };

        let trials: Vec<_> = ledger.trials().filter(|trial| trial.is_complete()).collect();
        let told: Vec<_> = trials.iter().map(|trial| (trial.config.clone(), ledger.outcome(trial))).collect();
        let is_trial = |other: &Evaluation| trials.binary_search_by_key(&other.place, |trial| trial.place).is_ok();
        let repeats = ledger.evaluations.iter().filter(|other| other.is_complete() && !is_trial(other));
        let mut ignored: Vec<_> = ledger.coverage.iter().filter_map(|coverage| coverage.ignored.clone()).collect();
        ignored.dedup();
        Findings {
            verdict,
            stop,
            rival: rival.map(|rival| rival.config.clone()),
            gains,
            input_gains,
            pairs: pairs.len(),
            baseline,
            front: if plan.aims.len() > 1 { front(ledger) } else { Vec::new() },
            importance: importance(&plan.space, &told),
            ignored,
            is_check_blind: ledger.coverage.iter().any(|coverage| coverage.is_blind),
            repeats: repeats.map(|repeat| evaluated(ledger, repeat)).collect(),
            trials: trials.iter().map(|trial| evaluated(ledger, trial)).collect(),
            beyond_budget: ledger.beyond_budget.len(),
            spent: ledger.spent,
        }
    }

    /// The best config, unless that is the baseline.
    pub fn winner(&self) -> Option<&Config> {
        self.rival.as_ref().filter(|_| self.verdict != Verdict::NoGain)
    }

    /// The costs of the winner, or else of the baseline.
    pub fn best_costs(&self) -> Option<Vec<f64>> {
        self.winner().map(|_| self.gains.iter().map(|gain| gain.cost).collect()).or_else(|| self.baseline.clone())
    }
}

fn gain(ledger: &Ledger, pairs: &[(usize, usize)], aim: usize, cost: impl Fn(&Evaluation) -> Option<f64>) -> Gain {
    let scale = ledger.scale(aim);
    let both =
        |&(baseline, rival): &(usize, usize)| cost(&ledger.evaluations[baseline]).zip(cost(&ledger.evaluations[rival]));
    let (baseline, rival): (Vec<_>, Vec<_>) = pairs.iter().filter_map(both).unzip();
    let changes: Vec<_> = baseline.iter().zip(&rival).map(|(&old, &new)| scale.level(new) - scale.level(old)).collect();
    let cost = scale.mean(&rival);
    let interval =
        Interval::of(&changes).map(|Interval { margin, .. }| [-margin, margin].map(|by| scale.shift(cost, by)));
    Gain { baseline: scale.mean(&baseline), cost, interval }
}

fn evaluated(ledger: &Ledger, evaluation: &Evaluation) -> Evaluated {
    let runs = || evaluation.runs.iter().flatten();
    let setback = evaluation.setback();
    Evaluated {
        config: evaluation.config.clone(),
        role: evaluation.stage.role(),
        costs: ledger.costs(evaluation),
        setback: setback.map(|run| (run.details.cause.unwrap_or(Cause::Crashed), run.note.clone().unwrap_or_default())),
        seconds: runs().map(|run| run.seconds).sum(),
        at: runs().map(|run| run.at).max().unwrap_or(0),
    }
}

/// The Pareto front, by the mean of all that each config's runs gave.
fn front(ledger: &Ledger) -> Vec<(Option<Config>, Vec<f64>)> {
    let mut by_config: HashMap<_, Vec<_>> = HashMap::new();
    for evaluation in ledger.evaluations.iter().filter(|evaluation| !evaluation.stage.is_baseline()) {
        by_config.entry(&evaluation.config).or_default().push(evaluation);
    }
    let unreliable = ledger.unreliable(|_| true);
    let candidates =
        ledger.trials().filter(|trial| trial.stage == Stage::Search && !unreliable.contains(&&trial.config));
    let baseline = ledger.mean(ledger.controls().take(1)).map(|costs| (None, costs));
    let scored = candidates
        .filter_map(|trial| Some((Some(trial.config.clone()), ledger.mean(by_config.remove(&trial.config)?)?)));
    let all: Vec<_> = baseline.into_iter().chain(scored).collect();
    let members = pareto_front(&all.iter().map(|(_, costs)| costs.clone()).collect::<Vec<_>>());
    let mut front: Vec<_> = members.into_iter().map(|index| all[index].clone()).collect();
    front.sort_by(|(_, a), (_, b)| a[0].total_cmp(&b[0]));
    front
}
