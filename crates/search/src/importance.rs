//! Which parameters mattered.
//!
//! The cost is fitted as a sum of one effect for each parameter. A search tries good values together, so effects are
//! fitted jointly, and a parameter joins only if it explains more of what is left than chance would.

use std::collections::BTreeMap;

use trimtab_space::params::{Config, Domain, Outcome, Parameter, Space};

use crate::ledger::Score;

const LEAST_TRIALS: usize = 6;
/// How many trials must be left over to judge a fit by.
const LEAST_SPARE: usize = 3;
/// By how much, in twice the log-likelihood, a parameter must beat every other that could take its place.
const LEAST_LEAD: f64 = 4.0;
const MOST_GROUPS: usize = 8;
const SWEEPS: usize = 20;

/// The parameters that measurably change the first cost, with their shares of the variation that they explain, largest
/// first. It is empty if too little is known, and ends before the first parameter that the trials cannot tell from
/// another. A parameter that matters only together with another is missed.
pub fn importance(space: &Space, trials: &[(Config, Outcome)]) -> Vec<(String, f64)> {
    let latest: BTreeMap<&Config, Score> =
        trials.iter().map(|(config, outcome)| (config, Score::of(outcome))).collect();
    let (configs, mut residuals): (Vec<&Config>, Vec<f64>) = (latest.into_iter())
        .filter_map(|(config, score)| match score {
            Score::Measured(cost) | Score::CutShort(cost) => Some((config, cost)),
            Score::Worst => None,
        })
        .unzip();
    if configs.len() < LEAST_TRIALS || residuals.iter().all(|&cost| cost == residuals[0]) {
        return Vec::new();
    }
    // Settings mostly multiply a time, and one very slow trial should not decide everything.
    if residuals.iter().all(|&cost| cost > 0.0) {
        residuals.iter_mut().for_each(|cost| *cost = cost.ln());
    }
    let mean = residuals.iter().sum::<f64>() / residuals.len() as f64;
    residuals.iter_mut().for_each(|cost| *cost -= mean);
    let rounding = squares(&residuals) * 1e-9;

    let mut waiting: Vec<Effect> = space.parameters().iter().map(|it| Effect::new(it, &configs)).collect();
    waiting.retain(|effect| effect.freedom() > 0);
    if configs.len() < 2 * waiting.len() + LEAST_SPARE {
        return Vec::new();
    }
    let price_of_choice = 2.0 * (waiting.len() as f64).ln();
    let mut fitted: Vec<Effect> = Vec::new();
    loop {
        let (left, spare) =
            (squares(&residuals), configs.len() - 1 - fitted.iter().map(Effect::freedom).sum::<usize>());
        // Twice the gain in log-likelihood, less what chance gives the best of this many parameters.
        let merit = |effect: &Effect| {
            let mut after = residuals.clone();
            effect.clone().refit(&mut after);
            let (freedom, ratio) = (effect.freedom() as f64, left / squares(&after).max(rounding));
            (spare as f64 - freedom / 2.0) * ratio.ln() - 2.0 * freedom - 3.0 - price_of_choice
        };
        let affordable = waiting.iter().enumerate().filter(|(_, effect)| effect.freedom() + LEAST_SPARE <= spare);
        match affordable.map(|(index, effect)| (index, merit(effect))).max_by(|a, b| a.1.total_cmp(&b.1)) {
            Some((index, merit)) if merit > 0.0 => fitted.push(waiting.remove(index)),
            _ => break,
        }
        settle(&mut fitted, &mut residuals);
    }
    fitted.sort_by(|a, b| b.variation().total_cmp(&a.variation()));

    let spare = configs.len() - 1 - fitted.iter().map(Effect::freedom).sum::<usize>();
    let could_replace = |index: usize, rival: &Effect| {
        let (mut swapped, mut after) = (fitted.clone(), residuals.clone());
        std::mem::replace(&mut swapped[index], rival.clone()).withdraw(&mut after);
        settle(&mut swapped, &mut after);
        let ratio = squares(&after).max(rounding) / squares(&residuals).max(rounding);
        let extra = rival.freedom() as f64 - fitted[index].freedom() as f64;
        let is_affordable = extra + LEAST_SPARE as f64 <= spare as f64;
        is_affordable && (spare as f64 - extra / 2.0) * ratio.ln() + 2.0 * extra < LEAST_LEAD
    };
    let total: f64 = fitted.iter().map(Effect::variation).sum();
    let sure = (0..fitted.len()).take_while(|&index| !waiting.iter().any(|rival| could_replace(index, rival)));
    sure.map(|index| (fitted[index].name.to_owned(), fitted[index].variation() / total)).collect()
}

/// Fits the effects jointly.
fn settle(effects: &mut [Effect], residuals: &mut [f64]) {
    for _ in 0..SWEEPS {
        effects.iter_mut().for_each(|effect| effect.refit(residuals));
    }
}

/// What one parameter adds to the cost: a level for each group of trials with like values.
#[derive(Clone)]
struct Effect<'a> {
    name: &'a str,
    groups: Vec<Vec<usize>>,
    levels: Vec<f64>,
}

impl<'a> Effect<'a> {
    fn new(parameter: &'a Parameter, configs: &[&Config]) -> Effect<'a> {
        let Parameter { name, domain, .. } = parameter;
        let (mut units, mut inactive) = (Vec::new(), Vec::new());
        for (trial, config) in configs.iter().enumerate() {
            match config.get(name).and_then(|value| domain.unit_of(value)) {
                Some(unit) => units.push((unit, trial)),
                None => inactive.push(trial),
            }
        }
        units.sort_by(|a, b| a.0.total_cmp(&b.0));
        let runs: Vec<_> = units.chunk_by(|a, b| a.0 == b.0).collect();
        // Neighbouring values share a group where there are too many for the trials.
        let most = units.len().isqrt().clamp(2, MOST_GROUPS);
        let is_merged = runs.len() > most && !matches!(domain, Domain::Categories(_));
        let least_size = if is_merged { units.len().div_ceil(most) } else { 1 };
        let mut groups: Vec<Vec<usize>> = Vec::new();
        for run in runs {
            let trials = run.iter().map(|&(_, trial)| trial);
            match groups.last_mut() {
                Some(group) if group.len() < least_size && run.len() < least_size => group.extend(trials),
                _ => groups.push(trials.collect()),
            }
        }
        groups.extend(Some(inactive).filter(|group| !group.is_empty()));
        Effect { name, levels: vec![0.0; groups.len()], groups }
    }

    fn freedom(&self) -> usize {
        self.groups.len() - 1
    }

    /// Takes over each group's mean residual.
    fn refit(&mut self, residuals: &mut [f64]) {
        for (group, level) in self.groups.iter().zip(&mut self.levels) {
            let mean = group.iter().map(|&trial| residuals[trial]).sum::<f64>() / group.len() as f64;
            group.iter().for_each(|&trial| residuals[trial] -= mean);
            *level += mean;
        }
    }

    /// Gives back all that it has taken over.
    fn withdraw(self, residuals: &mut [f64]) {
        for (group, level) in self.groups.iter().zip(self.levels) {
            group.iter().for_each(|&trial| residuals[trial] += level);
        }
    }

    fn variation(&self) -> f64 {
        self.groups.iter().zip(&self.levels).map(|(group, level)| group.len() as f64 * level * level).sum()
    }
}

fn squares(numbers: &[f64]) -> f64 {
    numbers.iter().map(|number| number * number).sum()
}
