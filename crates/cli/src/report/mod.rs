//! `trimtab report`: the last run, merged over its processes.

mod destination;
mod html;
mod lines;
pub mod names;
mod ranks;
mod regions;
mod sampled;
mod summary;
pub mod symbols;
mod text;
mod trace;
mod wording;

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;
use trimtab_space::home::{Home, RunId};
use trimtab_space::record::ProcessRecord;

pub use summary::summarise;

use crate::streams::{print, print_json, say};
use summary::Summary;

#[derive(Args)]
pub struct ReportOptions {
    /// Print one JSON object, with nothing cut
    #[arg(long, conflicts_with_all = ["html", "trace"])]
    json: bool,
    /// Cut no list or name short
    #[arg(long)]
    all: bool,
    /// Write a page with charts of the last run, the model and the latest tuning run
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Show this study of `trimtab history` on the page
    #[arg(long, value_name = "ID", requires = "html")]
    study: Option<i64>,
    /// Write the last run's sampled regions, choices and load as a Chrome trace, for Perfetto
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
}

struct LastRun {
    summary: Summary,
    /// Ranks in order, and otherwise the earliest first.
    records: Vec<ProcessRecord>,
}

impl LastRun {
    fn load(home: &Home) -> Option<LastRun> {
        let runs = home.runs();
        // A job that asks about itself must not be shown a neighbour that started later.
        let id = RunId::inherited().filter(|own| runs.contains(own)).or(runs.first().copied())?;
        let mut run = home.load_run(&id);
        let summary = summary::summarise(id, &run);
        run.records.sort_by_key(|record| record.rank);
        Some(LastRun { summary, records: run.records })
    }
}

/// Prints the report, or writes it to files.
pub fn report(options: &ReportOptions) -> Result<i32> {
    let home = Home::locate().context("there is no state directory to read; set TRIMTAB_HOME or HOME")?;
    let files: Vec<_> = [&options.html, &options.trace].into_iter().filter_map(Option::as_deref).collect();
    let run = LastRun::load(&home);
    let recorded = || {
        let home = home.path().display();
        run.as_ref().with_context(|| format!("no run is recorded in {home}; start one with `trimtab run -- CMD`"))
    };
    if files.is_empty() {
        let summary = &recorded()?.summary;
        if options.json { print_json(summary) } else { print(text::render(summary, options.all)) }?;
        return Ok(0);
    }

    // Whatever can be refused is refused before either file is touched.
    destination::check(&files, &home)?;
    let traced = options.trace.as_ref().map(|path| recorded().map(|run| (path, run))).transpose()?;
    if let Some(path) = &options.html {
        let page = html::render(&home, run.as_ref(), options.study, options.all)?;
        destination::write(path, |out| Ok(out.write_all(page.as_bytes())?))?;
    }
    if let Some((path, run)) = traced {
        destination::write(path, |out| trace::write(out, run))?;
        if !run.records.iter().any(sampled::has_timeline) {
            say(format_args!("the trace has only processes. {}", sampled::WHY_NONE));
        }
    }
    Ok(0)
}
