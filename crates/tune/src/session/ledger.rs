//! Every run of a study, grouped into evaluations, and their costs with drift taken out.

use std::collections::{HashMap, HashSet};

use serde::Deserialize;
use trimtab_space::params::{Config, Outcome, Scale};
use trimtab_store::Trial;

use super::plan::Plan;
use super::record::{Cause, Coverage, Details, Stage};

/// The machine's speed at a moment is the median of this many of the nearest controls.
const NEAREST_CONTROLS: usize = 4;

/// One run on one input.
pub struct Run {
    pub outcome: Outcome,
    pub note: Option<String>,
    pub seconds: f64,
    pub at: u64,
    pub details: Details,
}

/// One config, run once on every input.
pub struct Evaluation {
    pub stage: Stage,
    pub config: Config,
    /// Its place in the ledger.
    pub place: usize,
    sitting: usize,
    pub runs: Vec<Option<Run>>,
}

impl Evaluation {
    /// The run that left it without a cost.
    pub fn setback(&self) -> Option<&Run> {
        self.runs.iter().flatten().find(|run| !matches!(run.outcome, Outcome::Costs(_)))
    }

    pub fn is_complete(&self) -> bool {
        self.setback().is_some() || self.runs.iter().all(Option::is_some)
    }

    pub fn has_costs(&self) -> bool {
        self.setback().is_none() && self.is_complete()
    }

    pub fn cost_on(&self, input: usize, aim: usize) -> Option<f64> {
        match &self.runs[input].as_ref()?.outcome {
            Outcome::Costs(costs) => Some(costs[aim]),
            _ => None,
        }
    }

    /// How long its runs kept a slot.
    pub fn took(&self) -> f64 {
        self.runs.iter().flatten().map(|run| run.details.took).sum()
    }
}

pub struct Ledger<'a> {
    plan: &'a Plan,
    /// In the order in which their first runs ended.
    pub evaluations: Vec<Evaluation>,
    places: HashMap<(Stage, Config), usize>,
    /// The places of the evaluations that count against the budget.
    trials: Vec<usize>,
    controls: Vec<usize>,
    scales: Vec<Option<Scale>>,
    /// The study's running time at its latest run.
    pub spent: f64,
    pub sittings: usize,
    /// The stored trials that the budget has no room for.
    pub beyond_budget: HashSet<Config>,
    /// For each input, what the output check covers.
    pub coverage: Vec<Coverage>,
}

impl<'a> Ledger<'a> {
    pub fn new(plan: &'a Plan) -> Ledger<'a> {
        Ledger {
            plan,
            evaluations: Vec::new(),
            places: HashMap::new(),
            trials: Vec::new(),
            controls: Vec::new(),
            scales: vec![None; plan.aims.len()],
            spent: 0.0,
            sittings: 0,
            beyond_budget: HashSet::new(),
            coverage: vec![Coverage::default(); plan.inputs.len()],
        }
    }

    /// Enters the stored runs. Trials beyond the budget, and the runs that confirmed among them, are left out.
    pub fn restore(&mut self, done: Vec<Trial>) {
        let most = self.plan.trials.map_or(usize::MAX, |most| most.try_into().unwrap_or(usize::MAX));
        for trial in done {
            let Ok(Details { stage, .. }) = Details::deserialize(&trial.details) else { continue };
            let is_one_more = stage == Stage::Search && self.find(stage, &trial.config).is_none();
            if is_one_more && self.trials.len() >= most {
                self.beyond_budget.insert(trial.config);
            } else if stage.after().is_none_or(|after| after <= most) {
                self.add(trial);
            }
        }
    }

    /// Enters a run, in place of any earlier one for the same purpose, and returns the place of its evaluation. One
    /// that no session of this plan can have made is left out.
    pub fn add(&mut self, trial: Trial) -> Option<usize> {
        let details: Details = serde_json::from_value(trial.details).ok()?;
        let input = self.plan.inputs.iter().position(|name| *name == trial.input)?;
        if let Outcome::Costs(costs) = &trial.outcome {
            if costs.len() != self.scales.len() {
                return None;
            }
            for (scale, &cost) in self.scales.iter_mut().zip(costs) {
                *scale = Some(scale.map_or(Scale::of(cost), |scale| scale.with(cost)));
            }
        }
        let (stage, sitting) = (details.stage, details.sitting);
        let place = *self.places.entry((stage, trial.config.clone())).or_insert(self.evaluations.len());
        if place == self.evaluations.len() {
            let runs = self.plan.inputs.iter().map(|_| None).collect();
            self.evaluations.push(Evaluation { stage, config: trial.config, place, sitting, runs });
            if stage == Stage::Search || (stage == Stage::Control { number: 0 } && self.plan.baseline_is_candidate) {
                self.trials.push(place);
            }
            if matches!(stage, Stage::Control { .. }) {
                self.controls.push(place);
            }
        }
        self.spent = self.spent.max(details.spent);
        self.sittings = self.sittings.max(sitting.saturating_add(1));
        if let Some(coverage) = &details.check {
            self.coverage[input] = coverage.clone();
        }
        let Trial { outcome, note, seconds, at, .. } = trial;
        self.evaluations[place].runs[input] = Some(Run { outcome, note, seconds, at, details });
        Some(place)
    }

    pub fn find(&self, stage: Stage, config: &Config) -> Option<&Evaluation> {
        self.places.get(&(stage, config.clone())).map(|&place| &self.evaluations[place])
    }

    /// The evaluations that count against the budget, finished or not.
    pub fn trials(&self) -> impl DoubleEndedIterator<Item = &Evaluation> + ExactSizeIterator {
        self.trials.iter().map(|&place| &self.evaluations[place])
    }

    pub fn controls(&self) -> impl DoubleEndedIterator<Item = &Evaluation> + ExactSizeIterator {
        self.controls.iter().map(|&place| &self.evaluations[place])
    }

    pub fn scale(&self, aim: usize) -> Scale {
        self.scales[aim].unwrap_or(Scale::Positive)
    }

    /// One cost over all inputs, as it was measured.
    pub fn cost(&self, evaluation: &Evaluation, aim: usize) -> Option<f64> {
        let costs = (0..evaluation.runs.len()).map(|input| evaluation.cost_on(input, aim));
        Some(self.scale(aim).mean(&costs.collect::<Option<Vec<_>>>()?))
    }

    pub fn costs(&self, evaluation: &Evaluation) -> Option<Vec<f64>> {
        (0..self.scales.len()).map(|aim| self.cost(evaluation, aim)).collect()
    }

    /// The baseline's cost at about the time of `evaluation`.
    fn baseline_near(&self, evaluation: &Evaluation, aim: usize) -> Option<f64> {
        let split = self.controls.partition_point(|&place| place < evaluation.place);
        let window = split.saturating_sub(2 * NEAREST_CONTROLS)..self.controls.len().min(split + 2 * NEAREST_CONTROLS);
        let around = self.controls[window].iter().map(|&place| &self.evaluations[place]);
        let mut near: Vec<_> = around.filter(|control| control.sitting == evaluation.sitting).collect();
        near.sort_by_key(|control| control.place.abs_diff(evaluation.place));
        median(near.iter().filter_map(|control| self.cost(control, aim)).take(NEAREST_CONTROLS).collect())
    }

    /// The baseline's cost when the study began, which steadied costs are in terms of.
    pub fn baseline(&self, aim: usize) -> Option<f64> {
        median(self.controls().filter_map(|control| self.cost(control, aim)).take(3).collect())
    }

    /// The costs that it would have had if the machine had kept the speed that it began with.
    pub fn steadied(&self, evaluation: &Evaluation) -> Option<Vec<f64>> {
        let steady = |aim| {
            let (scale, cost) = (self.scale(aim), self.cost(evaluation, aim)?);
            if evaluation.stage.is_baseline() {
                return self.baseline(aim);
            }
            let drift = self.baseline(aim).zip(self.baseline_near(evaluation, aim));
            Some(drift.map_or(cost, |(then, now)| scale.shift(cost, scale.level(then) - scale.level(now))))
        };
        (0..self.scales.len()).map(steady).collect()
    }

    /// The mean of each steadied cost, over those of `evaluations` that have costs.
    pub fn mean<'e>(&self, evaluations: impl IntoIterator<Item = &'e Evaluation>) -> Option<Vec<f64>> {
        let all: Vec<_> = evaluations.into_iter().filter_map(|evaluation| self.steadied(evaluation)).collect();
        let mean = |aim: usize| self.scale(aim).mean(&all.iter().map(|costs| costs[aim]).collect::<Vec<_>>());
        (!all.is_empty()).then(|| (0..self.scales.len()).map(mean).collect())
    }

    /// For each pair of places, by how many levels the second evaluation is better than the first.
    pub fn gains(&self, pairs: &[(usize, usize)], aim: usize) -> Vec<f64> {
        let level = |place: usize| Some(self.scale(aim).level(self.cost(&self.evaluations[place], aim)?));
        pairs.iter().filter_map(|&(first, second)| Some(level(first)? - level(second)?)).collect()
    }

    /// What the search is told of a complete evaluation.
    pub fn outcome(&self, evaluation: &Evaluation) -> Outcome {
        match evaluation.setback() {
            Some(run) if run.details.cause == Some(Cause::CutShort) => Outcome::AtLeast(self.bound(evaluation)),
            _ => self.steadied(evaluation).map_or(Outcome::Failed, Outcome::Costs),
        }
    }

    /// About how long an evaluation that was cut short would have taken at least. An input that it did not reach counts
    /// as it does for the baseline.
    pub fn bound(&self, evaluation: &Evaluation) -> f64 {
        let seconds = |(input, run): (usize, &Option<Run>)| match run.as_ref().map(|run| &run.outcome) {
            Some(&Outcome::AtLeast(limit)) => Some(limit),
            _ => evaluation.cost_on(input, 0).or_else(|| self.baseline_seconds(input)),
        };
        self.scale(0).mean(&evaluation.runs.iter().enumerate().filter_map(seconds).collect::<Vec<_>>())
    }

    /// The wall time of the baseline's latest runs on an input.
    pub fn baseline_seconds(&self, input: usize) -> Option<f64> {
        let runs = self.controls().rev().filter_map(|control| control.runs[input].as_ref());
        median(runs.filter(|run| run.details.cause.is_none()).map(|run| run.seconds).take(3).collect())
    }

    /// Whether an objective has been exactly the same in several controls.
    pub fn repeats(&self, aim: usize) -> bool {
        let costs: Vec<_> = self.controls().filter_map(|control| self.cost(control, aim)).collect();
        self.plan.aims[aim].may_repeat && costs.len() > 1 && costs.iter().all(|&cost| cost == costs[0])
    }

    pub fn all_repeat(&self) -> bool {
        (0..self.scales.len()).all(|aim| self.repeats(aim))
    }

    /// The configs that have failed when they were measured again, in a stage that `counts`.
    pub fn unreliable(&self, counts: impl Fn(Stage) -> bool) -> Vec<&Config> {
        let again = self.evaluations.iter().filter(|again| !again.stage.is_baseline() && again.stage.after().is_some());
        again.filter(|again| counts(again.stage) && again.setback().is_some()).map(|again| &again.config).collect()
    }
}

fn median(mut values: Vec<f64>) -> Option<f64> {
    values.sort_by(f64::total_cmp);
    Some(values.get(values.len() / 2)?.midpoint(values[(values.len() - 1) / 2]))
}
