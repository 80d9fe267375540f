//! `trimtab report`: the last run, merged over its processes.

mod lines;
pub mod names;
mod ranks;
mod regions;
mod summary;
pub mod symbols;
mod text;

use anyhow::Context;
use trimtab_space::home::{Home, RunId};

pub use summary::summarise;

use crate::args::ReportOptions;
use crate::streams::{print, print_json};

/// Prints the report.
pub fn report(options: &ReportOptions) -> anyhow::Result<i32> {
    let home = Home::locate().context("there is no state directory to read; set TRIMTAB_HOME or HOME")?;
    let runs = home.runs();
    // A job that asks about itself must not be shown a neighbour that started later.
    let id = RunId::inherited().filter(|own| runs.contains(own)).or(runs.first().copied()).with_context(|| {
        format!("no run is recorded in {}; start one with `trimtab run -- CMD`", home.path().display())
    })?;
    let summary = summary::summarise(id, &home.load_run(&id));
    if options.json { print_json(&summary) } else { print(text::render(&summary, options.all)) }?;
    Ok(0)
}
