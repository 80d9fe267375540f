//! The timed and profiled runs of one kernel on one device.

use std::collections::{BTreeMap, HashMap};

use anyhow::{Context, Result, ensure};

// Beyond these, fitting would take more than some minutes.
const MOST_CONFIGS: usize = 20_000;
const MOST_PARAMETERS: usize = 20;
const MOST_COUNTERS: usize = 500;
/// Of more profiled configs, an even sample keeps its counts.
const MOST_PROFILED: usize = 1_000;

/// One config and what was measured of it.
#[derive(Clone, Debug, PartialEq)]
pub struct Run {
    /// A value for each parameter.
    pub config: Vec<String>,
    /// A count for each counter, which is NaN if it was not taken.
    pub counts: Vec<f32>,
    /// There is none if the config failed.
    pub time: Option<f64>,
}

impl Run {
    pub(super) fn is_profiled(&self) -> bool {
        self.time.is_some() && self.counts.iter().any(|count| count.is_finite())
    }
}

/// Runs with distinct configs.
#[derive(Clone, Debug)]
pub struct Profiles {
    pub(super) parameters: Vec<String>,
    pub(super) counters: Vec<String>,
    pub(super) runs: Vec<Run>,
}

impl Profiles {
    /// The runs of one config become one, with their mean time and each counter's mean. It failed if any of them did.
    pub fn new(parameters: Vec<String>, counters: Vec<String>, runs: Vec<Run>) -> Result<Profiles> {
        let mut repeats: BTreeMap<&[String], Vec<&Run>> = BTreeMap::new();
        for run in &runs {
            let fits = run.config.len() == parameters.len() && run.counts.len() == counters.len();
            ensure!(fits, "a run has not one value for each parameter and counter");
            let time = run.time.unwrap_or(1.0);
            ensure!(time > 0.0, "the time of ({}) is {time}, but must be above 0", run.config.join(", "));
            repeats.entry(&run.config).or_default().push(run);
        }
        for (count, most, what) in [
            (repeats.len(), MOST_CONFIGS, "configs"),
            (parameters.len(), MOST_PARAMETERS, "parameters"),
            (counters.len(), MOST_COUNTERS, "counters"),
        ] {
            ensure!(count <= most, "it has {count} {what}, and the limit is {most}");
        }
        let mut runs: Vec<Run> = repeats.values().map(|repeats| merged(repeats)).collect();
        let profiled = runs.iter().filter(|run| run.is_profiled()).count();
        ensure!(profiled > 0, "no config has both a time and a count");
        for (index, run) in runs.iter_mut().filter(|run| run.is_profiled()).enumerate() {
            if index * MOST_PROFILED % profiled >= MOST_PROFILED {
                run.counts.fill(f32::NAN);
            }
        }
        Ok(Profiles { parameters, counters, runs })
    }

    /// Both tables with the same columns: this one's parameters, and the counters that both have. Each pair in `same`
    /// names one counter in the two tables, in either order.
    pub(super) fn aligned(&self, other: &Profiles, same: &[(String, String)]) -> Result<[Profiles; 2]> {
        let place = |names: &[String], name: &String| names.iter().position(|known| known == name);
        let mut all = self.parameters.iter().chain(&other.parameters);
        let lone = all.find(|name| !self.parameters.contains(name) || !other.parameters.contains(name));
        ensure!(lone.is_none(), "only one of the tables has the parameter {:?}", lone.map_or("", String::as_str));
        let parameters: Vec<usize> = self.parameters.iter().filter_map(|name| place(&other.parameters, name)).collect();

        let pair = |ours, theirs| place(&self.counters, ours).zip(place(&other.counters, theirs));
        let mut pairs: BTreeMap<usize, usize> = self.counters.iter().filter_map(|name| pair(name, name)).collect();
        for (a, b) in same {
            let missing = || format!("the tables do not have the counters {a:?} and {b:?}, one each");
            pairs.extend([pair(a, b).or(pair(b, a)).with_context(missing)?]);
        }
        ensure!(!pairs.is_empty(), "the tables name no counter alike; pair their counters with --same NAME=NAME");
        let (ours, theirs): (Vec<_>, Vec<_>) = pairs.into_iter().unzip();
        let counters: Vec<String> = ours.iter().map(|&counter| self.counters[counter].clone()).collect();
        let rearranged = |runs: &[Run], parameters: &[usize], kept: &[usize]| {
            let run = |run: &Run| Run {
                config: parameters.iter().map(|&parameter| run.config[parameter].clone()).collect(),
                counts: kept.iter().map(|&counter| run.counts[counter]).collect(),
                time: run.time,
            };
            Profiles::new(self.parameters.clone(), counters.clone(), runs.iter().map(run).collect())
        };
        let in_order: Vec<usize> = (0..parameters.len()).collect();
        Ok([rearranged(&self.runs, &in_order, &ours)?, rearranged(&other.runs, &parameters, &theirs)?])
    }
}

fn merged(repeats: &[&Run]) -> Run {
    let count = |counter: usize| {
        let taken = repeats.iter().map(|run| run.counts[counter]).filter(|count| count.is_finite());
        (taken.clone().map(f64::from).sum::<f64>() / taken.count() as f64) as f32
    };
    Run {
        config: repeats[0].config.clone(),
        counts: (0..repeats[0].counts.len()).map(count).collect(),
        time: repeats.iter().map(|run| run.time).sum::<Option<f64>>().map(|sum| sum / repeats.len() as f64),
    }
}

/// The first of the fastest, unless all failed.
pub(super) fn fastest<'a>(runs: impl IntoIterator<Item = &'a Run>) -> Option<&'a Run> {
    let timed = runs.into_iter().filter_map(|run| Some((run.time?, run)));
    timed.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, run)| run)
}

/// For each run, the best value of a parameter with the others held as they are. There is none where no other run
/// differs in that parameter alone.
pub(super) fn best_values<'a>(runs: &[&'a Run], parameter: usize) -> Vec<Option<&'a str>> {
    let others = |run: &'a Run| (&run.config[..parameter], &run.config[parameter + 1..]);
    let mut lines: HashMap<_, Vec<&Run>> = HashMap::new();
    runs.iter().for_each(|run| lines.entry(others(run)).or_default().push(run));
    let best = |line: Vec<&'a Run>| (line.len() > 1).then(|| fastest(line)).flatten();
    let best: HashMap<_, _> = lines.into_iter().map(|(others, line)| (others, best(line))).collect();
    runs.iter().map(|run| best[&others(run)].map(|best| best.config[parameter].as_str())).collect()
}

/// The most frequent item, or the last in order of those that are.
pub(super) fn commonest<T: Ord>(items: impl IntoIterator<Item = T>) -> Option<(T, usize)> {
    let mut counts = BTreeMap::new();
    items.into_iter().for_each(|item| *counts.entry(item).or_insert(0) += 1);
    counts.into_iter().max_by_key(|&(_, count)| count)
}
