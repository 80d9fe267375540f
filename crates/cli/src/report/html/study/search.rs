//! One study of the history, with its runs gathered by config.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use trimtab_space::home::Home;
use trimtab_space::params::{Config, Outcome, Scale};
use trimtab_store::{FILE_NAME, Role, Store, Summary};
use trimtab_tune::spec::Objective;

use crate::report::html::axis::{Axis, Unit};
use crate::report::html::parts::LONGEST_NAME;
use crate::tune::wording;
use crate::words::shortened;

pub struct Search {
    pub summary: Summary,
    pub aims: Vec<Aim>,
    /// In the order in which they were first run.
    pub tried: Vec<Tried>,
    /// The indices of the best few, as `trimtab history show` ranks them.
    pub ranking: Vec<usize>,
}

/// An objective, as its costs are shown.
pub struct Aim {
    pub name: String,
    objective: Objective,
}

/// All the runs of one config.
pub struct Tried {
    pub config: Config,
    pub is_baseline: bool,
    pub runs: usize,
    /// The mean over inputs of its mean on each, if it finished on all and never failed.
    pub outcome: Outcome,
}

#[derive(Default)]
struct Runs {
    order: usize,
    is_baseline: bool,
    has_failed: bool,
    cut_short: Option<f64>,
    by_input: BTreeMap<String, Vec<Vec<f64>>>,
}

impl Search {
    /// The study with this number, or else the one with the latest trial.
    pub fn load(home: &Home, number: Option<i64>) -> Result<Option<Search>> {
        const RANKED: u32 = 5;
        let store = Store::existing(home.path().join(FILE_NAME))?;
        let mut summaries = Vec::new();
        if let Some(store) = &store {
            for study in store.studies()?.into_iter().filter(|study| number.is_none_or(|it| it == study.id.0)) {
                summaries.push(store.summary(study)?);
            }
        }
        let latest = summaries.into_iter().max_by_key(|summary| (summary.trial_count > 0, summary.last_at));
        let Some((store, summary)) = store.zip(latest) else {
            return number.map_or(Ok(None), |it| anyhow::bail!("there is no study {it}; `trimtab history` lists them"));
        };
        let about = &summary.study.about;
        // Only the tuner's own names say what unit a cost has. An imported `time` may be in any.
        let aim = |name: &String| {
            let own = Objective::named(name).filter(|_| !about.space.is_null());
            let objective = own.or_else(|| Objective::named("min")).context("there is no objective without a unit")?;
            Ok(Aim { name: shortened(name, LONGEST_NAME / 2), objective })
        };
        let unnamed = about.objectives.is_empty().then(|| "cost".to_owned());
        let aims = about.objectives.iter().chain(&unnamed).map(aim).collect::<Result<Vec<_>>>()?;
        let tried = gather(&store, &summary, aims.len())?;
        let place = |config: &Config| tried.iter().position(|it| it.config == *config && it.costs().is_some());
        let ranking = store.best(summary.study.id, RANKED)?.iter().filter_map(|ranked| place(&ranked.config)).collect();
        Ok(Some(Search { summary, aims, tried, ranking }))
    }

    pub fn program(&self) -> &str {
        &self.summary.study.key.program
    }

    pub fn best(&self) -> Option<&Tried> {
        self.ranking.first().map(|&index| &self.tried[index])
    }

    /// The configs that have costs.
    pub fn finished(&self) -> impl Iterator<Item = (&Tried, &[f64])> {
        self.tried.iter().filter_map(|tried| Some((tried, tried.costs()?)))
    }

    /// A config and all its costs.
    pub fn tip(&self, tried: &Tried) -> String {
        let amounts = self.aims.iter().zip(tried.costs().unwrap_or_default()).map(|(aim, &cost)| aim.amount(cost));
        [tried.settings()].into_iter().chain(amounts).collect::<Vec<_>>().join(" · ")
    }
}

fn gather(store: &Store, summary: &Summary, objectives: usize) -> Result<Vec<Tried>> {
    let (mut all, mut scales) = (BTreeMap::<Config, Runs>::new(), Vec::new());
    store.each_trial(summary.study.id, |trial| {
        if trial.outcome == Outcome::Excluded {
            return Ok(());
        }
        let order = all.len();
        let runs = all.entry(trial.config).or_insert_with(|| Runs { order, ..Runs::default() });
        runs.is_baseline |= trial.role == Role::Baseline;
        match trial.outcome {
            Outcome::Costs(costs) if costs.len() == objectives => {
                scales.resize(objectives, None);
                for (scale, &cost) in scales.iter_mut().zip(&costs) {
                    *scale = Some(scale.map_or(Scale::of(cost), |scale: Scale| scale.with(cost)));
                }
                runs.by_input.entry(trial.input).or_default().push(costs);
            }
            Outcome::AtLeast(cost) => runs.cut_short = Some(cost),
            _ => runs.has_failed = true,
        }
        Ok(())
    })?;
    let inputs = all.values().map(|runs| runs.by_input.len()).max().unwrap_or(0).max(1);
    let mut all: Vec<_> = all.into_iter().collect();
    all.sort_by_key(|(_, runs)| runs.order);
    let tried = |(config, runs): (Config, Runs)| {
        let mean = |(aim, scale): (usize, &Option<Scale>)| {
            let on_input = |runs: &Vec<Vec<f64>>| runs.iter().map(|costs| costs[aim] / runs.len() as f64).sum();
            scale.unwrap_or(Scale::Mixed).mean(&runs.by_input.values().map(on_input).collect::<Vec<_>>())
        };
        let outcome = match runs.cut_short {
            _ if runs.has_failed => Outcome::Failed,
            _ if runs.by_input.len() == inputs => Outcome::Costs(scales.iter().enumerate().map(mean).collect()),
            Some(cost) => Outcome::AtLeast(cost),
            None => Outcome::Failed,
        };
        Tried { config, is_baseline: runs.is_baseline, runs: runs.by_input.values().map(Vec::len).sum(), outcome }
    };
    Ok(all.into_iter().map(tried).collect())
}

impl Tried {
    pub fn costs(&self) -> Option<&[f64]> {
        if let Outcome::Costs(costs) = &self.outcome { Some(costs) } else { None }
    }

    pub fn settings(&self) -> String {
        let settings = shortened(&wording::settings(&self.config), 2 * LONGEST_NAME);
        if self.is_baseline { format!("{settings} (baseline)").trim().into() } else { settings }
    }
}

impl Aim {
    /// The measure that a cost stands for.
    pub fn value(&self, cost: f64) -> f64 {
        self.objective.shown(cost)
    }

    pub fn amount(&self, cost: f64) -> String {
        wording::amount(&self.objective, cost)
    }

    /// An axis for the values of these costs.
    pub fn axis(&self, costs: impl Iterator<Item = f64>) -> Axis {
        let better = if self.objective.is_maximised() { "more is better" } else { "less is better" };
        let (unit, within) = match self.objective.unit() {
            "s" => (Unit::Seconds, String::new()),
            "" => (Unit::Plain, String::new()),
            unit => (Unit::Plain, format!(" in {unit}")),
        };
        Axis::around(&format!("{}{within}, {better}", self.name), unit, costs.map(|cost| self.value(cost)))
    }
}
