//! `trimtab train --table`: advice on a kernel's parameters from a table of profiled runs.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::Args;
use trimtab_learn::profiles::{self, ParameterVerdict, Profiles, Run, Verdict};

use crate::streams::{print, print_json};
use crate::words::{Page, count};

#[derive(Args)]
#[command(next_help_heading = "From a table of profiled GPU runs")]
pub struct TableArgs {
    /// Learn which counters say how to set each parameter, from a table of parameters, `counter:NAME` columns and time
    #[arg(long, value_name = "FILE", conflicts_with_all = ["dirs", "method", "objective", "output", "general", "score"])]
    pub table: Option<PathBuf>,
    /// Advise the profiled runs in this table, as from another card [default: cross-validate]
    #[arg(long, value_name = "FILE", requires = "table")]
    apply: Option<PathBuf>,
    /// The two names of a counter that the tables name differently; may be repeated
    #[arg(long, value_name = "NAME=NAME", requires = "apply", value_parser = pair)]
    same: Vec<(String, String)>,
}

fn pair(text: &str) -> Result<(String, String)> {
    let (a, b) = text.split_once('=').context("it must be two names with = between them")?;
    let name = |name: &str| name.trim().trim_start_matches("counter:").to_owned();
    Ok((name(a), name(b)))
}

pub fn train(path: &Path, arguments: &TableArgs, json: bool) -> Result<i32> {
    let training = read(path)?;
    let verdict = match arguments.apply.as_deref().map(read).transpose()? {
        Some(target) => profiles::apply(&training, &target, &arguments.same),
        None => profiles::cross_validate(&training),
    };
    let verdict = verdict.with_context(|| format!("cannot learn from {}", path.display()))?;
    match json {
        true => print_json(&verdict),
        false => print(text(&verdict, path, arguments.apply.as_deref())),
    }?;
    Ok(0)
}

fn read(path: &Path) -> Result<Profiles> {
    let (table, counters) = trimtab_store::counters::read(path)?;
    let runs = table.rows.into_iter().zip(counters.rows).map(|((values, time), counts)| Run {
        config: values.iter().map(ToString::to_string).collect(),
        counts: counts.iter().map(|count| count.map_or(f32::NAN, |count| count as f32)).collect(),
        time,
    });
    Profiles::new(table.names, counters.names, runs.collect()).with_context(|| format!("cannot use {}", path.display()))
}

fn text(verdict: &Verdict, training: &Path, target: Option<&Path>) -> String {
    let mut page = Page::default();
    let runs = count(verdict.runs, "profiled run");
    page.line(match target {
        Some(target) => format!("Advice for {runs} of {}, learned from {}.", target.display(), training.display()),
        None => format!("Advice for {runs} of {}, each held out of training.", training.display()),
    });
    page.gap();
    verdict.parameters.iter().for_each(|parameter| page.item("  ", model(parameter)));
    page.gap();
    let config = |values: &[String]| {
        let settings = verdict.parameters.iter().zip(values).map(|(of, value)| format!("{}={value}", of.name));
        settings.collect::<Vec<_>>().join(" ")
    };
    page.item("Advised most:        ", format!("{} ({})", config(&verdict.advice), count(verdict.advised_for, "run")));
    page.item("Fastest in training: ", config(&verdict.fastest));
    page.gap();
    let Some(speeds) = verdict.speeds else {
        page.line("There is no score, as not every chosen config has a time there. Measure both before you use one.");
        return page.finish();
    };
    page.line("Share of the best speed:");
    for (share, choice) in [
        (speeds.advised, "advised from the run's counters"),
        (speeds.without_counters, "advised from its parameters alone"),
        (speeds.fastest_in_training, "the fastest config in training"),
        (speeds.unchanged, "the config that was profiled"),
    ] {
        page.item(&format!("  {share:.3}  "), choice);
    }
    page.finish()
}

fn model(ParameterVerdict { name, counters, accuracy, usual_accuracy }: &ParameterVerdict) -> String {
    let reads = match counters.is_empty() {
        true => format!("{name} from no counter, as the whole table teaches one value"),
        false => format!("{name} from {}", counters.join(", ")),
    };
    match accuracy.zip(*usual_accuracy) {
        Some((ours, usual)) => format!("{reads}; accuracy {ours:.2}, against {usual:.2} for its usual best value"),
        None => reads,
    }
}
