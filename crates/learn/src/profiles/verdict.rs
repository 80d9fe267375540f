//! Scores the advice on runs that it was not learned from, beside what needs no counters.

use std::collections::HashMap;

use anyhow::{Context, Result, ensure};
use serde::Serialize;

use super::adviser::{Adviser, Evidence, nearest_config};
use super::runs::{Profiles, Run, best_values, commonest, fastest};
use crate::learners::stratified_folds;

const FOLDS: usize = 3;
const FEWEST_PROFILED: usize = 12;

/// What was learned from a table, and how well it does on other runs.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Verdict {
    /// In the order of the training table's columns, as are the values of the configs below.
    pub parameters: Vec<ParameterVerdict>,
    /// How many profiled runs were given advice.
    pub runs: usize,
    /// The config that was advised most often.
    pub advice: Vec<String>,
    /// For how many runs it was advised.
    pub advised_for: usize,
    /// The fastest config in the training table.
    pub fastest: Vec<String>,
    /// There are none unless every config that was chosen has been measured.
    pub speeds: Option<Speeds>,
}

/// The model of one parameter.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ParameterVerdict {
    /// The parameter.
    pub name: String,
    /// The counters that it reads, the most important first, when fitted to the whole training table.
    pub counters: Vec<String>,
    /// How often it names the best value, of the runs where that is known.
    pub accuracy: Option<f64>,
    /// The same for always naming the value that was best most often in training.
    pub usual_accuracy: Option<f64>,
}

/// The best time over the time of a choice, as a mean over the profiled runs. A config that fails scores 0.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Speeds {
    /// The config advised from a run's counters.
    pub advised: f64,
    /// The config advised from its parameters alone.
    pub without_counters: f64,
    /// The fastest config in training.
    pub fastest_in_training: f64,
    /// The config that was profiled.
    pub unchanged: f64,
}

/// Holds each profiled config out once. Neither its time nor its counts reach the fit or the choice of counters.
pub fn cross_validate(profiles: &Profiles) -> Result<Verdict> {
    let all = training_runs(profiles)?;
    let profiled: Vec<u32> = all.iter().map(|run| run.is_profiled().into()).collect();
    let mut answers = Vec::new();
    for split in stratified_folds(&profiled, FOLDS, 0) {
        let training: Vec<&Run> = split.training.iter().map(|&row| all[row]).collect();
        let adviser = Adviser::fit(&training, Evidence::Counters)?;
        answers.extend(answer(&adviser, &training, profiles, (profiles, &split.held_out))?);
    }
    verdict(&Adviser::fit(&all, Evidence::Counters)?, profiles, &answers)
}

/// Learns from one table and advises the profiled runs of another, such as that of another card. Each pair in `same`
/// gives the two names of a counter that the tables name differently.
pub fn apply(training: &Profiles, target: &Profiles, same: &[(String, String)]) -> Result<Verdict> {
    let [training, target] = &training.aligned(target, same)?;
    let runs = training_runs(training)?;
    let adviser = Adviser::fit(&runs, Evidence::Counters)?;
    let rows: Vec<usize> = (0..target.runs.len()).collect();
    verdict(&adviser, target, &answer(&adviser, &runs, training, (target, &rows))?)
}

fn training_runs(profiles: &Profiles) -> Result<Vec<&Run>> {
    let profiled = profiles.runs.iter().filter(|run| run.is_profiled()).count();
    ensure!(profiled >= FEWEST_PROFILED, "learning takes {FEWEST_PROFILED} profiled configs, and there are {profiled}");
    Ok(profiles.runs.iter().collect())
}

/// What each method says of one run.
struct Answer<'a> {
    row: usize,
    values: Vec<&'a str>,
    usual_values: Vec<&'a str>,
    advised: &'a [String],
    without_counters: &'a [String],
    fastest: &'a [String],
}

/// `known` only says which configs run at all.
fn answer<'a>(
    adviser: &Adviser<'a>,
    training: &[&'a Run],
    known: &'a Profiles,
    (target, rows): (&Profiles, &[usize]),
) -> Result<Vec<Answer<'a>>> {
    let (rows, runs): (Vec<usize>, Vec<&Run>) =
        rows.iter().map(|&row| (row, &target.runs[row])).filter(|(_, run)| run.is_profiled()).unzip();
    let controls = Adviser::fit(training, Evidence::Config)?.values_for(&runs);
    let answer = |((row, values), control): ((usize, Vec<&'a str>), Vec<&str>)| {
        let nearest = |values| nearest_config(&known.runs, values, &target.runs[row]).context("no config ran");
        Ok(Answer {
            row,
            advised: nearest(&values)?,
            without_counters: nearest(&control)?,
            fastest: &adviser.fastest.config,
            usual_values: adviser.choices.iter().map(|choice| choice.usual).collect(),
            values,
        })
    };
    rows.into_iter().zip(adviser.values_for(&runs)).zip(controls).map(answer).collect()
}

fn verdict(adviser: &Adviser, target: &Profiles, answers: &[Answer]) -> Result<Verdict> {
    let runs: Vec<&Run> = target.runs.iter().collect();
    let parameter = |(index, name): (usize, &String)| {
        let best = best_values(&runs, index);
        let accuracy = |said: &dyn Fn(&Answer) -> Option<bool>| mean(answers.iter().filter_map(said).map(f64::from));
        ParameterVerdict {
            name: name.clone(),
            counters: adviser.choices[index].columns.iter().map(|&column| target.counters[column].clone()).collect(),
            accuracy: accuracy(&|answer| Some(best[answer.row]? == answer.values[index])),
            usual_accuracy: accuracy(&|answer| Some(best[answer.row]? == answer.usual_values[index])),
        }
    };
    let (advice, advised_for) =
        commonest(answers.iter().map(|answer| answer.advised)).context("no run was profiled")?;
    Ok(Verdict {
        parameters: target.parameters.iter().enumerate().map(parameter).collect(),
        runs: answers.len(),
        advice: advice.to_vec(),
        advised_for,
        fastest: adviser.fastest.config.clone(),
        speeds: speeds(target, answers),
    })
}

fn speeds(target: &Profiles, answers: &[Answer]) -> Option<Speeds> {
    let best = fastest(&target.runs)?.time?;
    let speed = |run: &Run| run.time.map_or(0.0, |time| best / time);
    let speeds: HashMap<&[String], f64> = target.runs.iter().map(|run| (&run.config[..], speed(run))).collect();
    let of = |choice: for<'a> fn(&Answer<'a>) -> &'a [String]| {
        mean(answers.iter().map(|answer| speeds.get(choice(answer)).copied()).collect::<Option<Vec<_>>>()?)
    };
    Some(Speeds {
        advised: of(|answer| answer.advised)?,
        without_counters: of(|answer| answer.without_counters)?,
        fastest_in_training: of(|answer| answer.fastest)?,
        unchanged: mean(answers.iter().map(|answer| speed(&target.runs[answer.row])))?,
    })
}

fn mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.into_iter().fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    (count > 0.0).then(|| sum / count)
}
