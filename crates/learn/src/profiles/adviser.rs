//! One ensemble for each parameter, which says what its value should be.

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use rayon::prelude::*;

use super::runs::{Run, best_values, commonest, fastest};
use crate::learners::{Classifier, Ensemble, Table, reduce};

const MOST_COUNTERS: usize = 7;
const SEED: u64 = 0;

/// What the ensembles are told of a run.
#[derive(Clone, Copy, PartialEq)]
pub enum Evidence {
    Counters,
    /// Only the config that it ran with: the control that shows whether counters add anything.
    Config,
}

/// The model of one parameter.
pub struct Choice<'a> {
    /// The value that was best most often.
    pub usual: &'a str,
    /// The columns that the ensemble reads: none if there was nothing to tell apart.
    pub columns: Vec<usize>,
    ensemble: Option<(Ensemble, Vec<&'a str>)>,
}

pub struct Adviser<'a> {
    evidence: Evidence,
    /// For each parameter, its values in training, in order.
    values: Vec<Vec<&'a str>>,
    pub choices: Vec<Choice<'a>>,
    pub fastest: &'a Run,
}

impl<'a> Adviser<'a> {
    pub fn fit(runs: &[&'a Run], evidence: Evidence) -> Result<Adviser<'a>> {
        let fastest = fastest(runs.iter().copied()).context("no config ran")?;
        let parameters = 0..fastest.config.len();
        let values = parameters.clone().map(|parameter| distinct(runs.iter().map(|run| &*run.config[parameter])));
        let mut adviser = Adviser { evidence, values: values.collect(), choices: Vec::new(), fastest };
        adviser.choices = parameters.into_par_iter().map(|index| adviser.choice(runs, index)).collect::<Result<_>>()?;
        Ok(adviser)
    }

    fn choice(&self, runs: &[&'a Run], parameter: usize) -> Result<Choice<'a>> {
        let labelled = runs.iter().zip(best_values(runs, parameter)).filter(|(run, _)| run.is_profiled());
        let (runs, best): (Vec<&Run>, Vec<&str>) = labelled.filter_map(|(&run, best)| Some((run, best?))).unzip();
        let usual = commonest(best.iter().copied()).map_or(&*self.fastest.config[parameter], |(value, _)| value);
        let classes = distinct(best.iter().copied());
        if classes.len() < 2 {
            return Ok(Choice { usual, columns: Vec::new(), ensemble: None });
        }
        let labels = best.iter().map(|value| classes.partition_point(|class| class < value) as u32).collect();
        let table = Table { labels, classes: classes.len() as u32, ..self.table(&runs) };
        let columns = match self.evidence {
            Evidence::Counters => reduce(&table, MOST_COUNTERS, SEED)?.columns,
            Evidence::Config => (0..table.names.len()).collect(),
        };
        Ok(Choice { usual, ensemble: Some((Ensemble::fit(&table.select(&columns), SEED)?, classes)), columns })
    }

    fn table(&self, runs: &[&Run]) -> Table {
        let number = |(value, known): (&String, &Vec<&str>)| {
            value.parse().unwrap_or_else(|_| known.binary_search(&value.as_str()).map_or(f32::NAN, |at| at as f32))
        };
        let row = |run: &Run| match self.evidence {
            Evidence::Counters => run.counts.clone(),
            Evidence::Config => run.config.iter().zip(&self.values).map(number).collect(),
        };
        let names = vec![String::new(); row(self.fastest).len()];
        Table {
            names,
            rows: runs.iter().map(|run| row(run)).collect(),
            weights: vec![1.0; runs.len()],
            ..Table::default()
        }
    }

    /// For each run, a value for each parameter. Together they may break a constraint.
    pub fn values_for(&self, runs: &[&Run]) -> Vec<Vec<&'a str>> {
        let table = self.table(runs);
        let mut configs = vec![Vec::new(); runs.len()];
        for Choice { usual, columns, ensemble } in &self.choices {
            let values = ensemble.as_ref().map_or(vec![*usual; runs.len()], |(ensemble, classes)| {
                ensemble.predict(&table.select(columns)).iter().map(|&class| classes[class as usize]).collect()
            });
            configs.iter_mut().zip(values).for_each(|(config, value)| config.push(value));
        }
        configs
    }
}

fn distinct<'a>(values: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    values.collect::<BTreeSet<_>>().into_iter().collect()
}

/// Of the configs that ran, the one that has most of the wanted values, and then changes `run` least.
pub fn nearest_config<'a>(known: &'a [Run], wanted: &[&str], run: &Run) -> Option<&'a [String]> {
    let likeness = |config: &&[String]| {
        let as_wanted = config.iter().zip(wanted).filter(|(a, b)| a == b).count();
        (as_wanted, config.iter().zip(&run.config).filter(|(a, b)| a == b).count())
    };
    known.iter().filter(|known| known.time.is_some()).map(|known| &known.config[..]).max_by_key(likeness)
}
