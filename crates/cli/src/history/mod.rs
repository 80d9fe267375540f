//! `trimtab history`: the trials of earlier searches.

mod args;
mod change;
mod export;
mod view;

use std::path::Path;

use anyhow::{Context, Result};
pub use args::HistoryArgs;
use args::{Action, Filter};
use trimtab_space::home::Home;
use trimtab_store::{FILE_NAME, Store, Study};

/// Does what the arguments ask.
pub fn history(arguments: HistoryArgs) -> Result<i32> {
    let home = Home::locate().context("there is no state directory to keep a history in; set TRIMTAB_HOME or HOME")?;
    let (path, json) = (&home.path().join(FILE_NAME), arguments.json);
    let Filter { program, machine } = &arguments.filter;
    // To pass over them would make `--program x prune --keep 1` remove other programs' studies.
    let is_misplaced = arguments.action.is_some() && (program.is_some() || machine.is_some());
    anyhow::ensure!(!is_misplaced, "put --program and --machine after the action, as in: history export --program x");
    match arguments.action.unwrap_or(Action::List(arguments.filter)) {
        Action::List(filter) => view::list(path, &filter, json),
        Action::Show { study } => view::show(path, study, json),
        Action::Export(arguments) => export::export(path, &arguments, json),
        Action::Import(arguments) => change::import(path, arguments, json),
        Action::Merge { files } => change::merge(path, &files, json),
        Action::Prune(arguments) => change::prune(path, arguments, json),
    }?;
    Ok(0)
}

/// The history, for a command that has nothing to do without one.
fn existing(path: &Path) -> Result<Store> {
    Store::existing(path)?.with_context(|| format!("there is no history in {} yet", path.display()))
}

/// The studies with these numbers, or all if there are none, that pass the filter.
fn select(store: &Store, numbers: &[i64], filter: &Filter) -> Result<Vec<Study>> {
    let mut studies = store.studies()?;
    if let Some(number) = numbers.iter().find(|&&number| studies.iter().all(|study| study.id.0 != number)) {
        anyhow::bail!("there is no study {number}; `trimtab history` lists them");
    }
    studies.retain(|study| {
        (numbers.is_empty() || numbers.contains(&study.id.0))
            && filter.program.as_ref().is_none_or(|program| *program == study.key.program)
            && filter.machine.as_ref().is_none_or(|machine| *machine == study.key.machine)
    });
    Ok(studies)
}
