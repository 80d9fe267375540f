//! Adding studies to the history, and removing them.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::json;
use trimtab_store::{Added, Batch, FILE_NAME, Owner, Prune, Store, StudyId, time};

use super::args::{ImportArgs, PruneArgs};
use super::view;
use crate::streams::{print, print_json, say};
use crate::words::{Page, count};

pub fn import(path: &Path, arguments: ImportArgs, json: bool) -> Result<()> {
    let ImportArgs { files, program, machine, plugin, objective } = arguments;
    let owner = Owner { program, machine, plugin, objective };
    add(path, files.iter().map(|file| Batch::from_file(file, &owner)), json)
}

pub fn merge(path: &Path, files: &[PathBuf], json: bool) -> Result<()> {
    let read = |file: &PathBuf| Batch::from_history(if file.is_dir() { file.join(FILE_NAME) } else { file.clone() });
    add(path, files.iter().map(read), json)
}

fn add(path: &Path, batches: impl Iterator<Item = Result<Batch>>, json: bool) -> Result<()> {
    let batches = batches.collect::<Result<Vec<_>>>()?;
    let results = Store::open(path)?.absorb(&batches)?;
    batches.iter().flat_map(|batch| &batch.warnings).for_each(say);
    if json {
        return print_json(&json!({ "studies": results }));
    }
    let mut page = Page::default();
    for Added { study, added, known } in &results {
        let known = if *known == 0 { String::new() } else { format!("; it had {} already", count(*known, "trial")) };
        let whose = format!("{}, by {}", view::owner(study), study.about.objectives.join(" and "));
        page.line(format!("Added {} to study {} ({whose}){known}.", count(*added, "trial"), study.id));
    }
    if results.is_empty() {
        page.line("There was no study to add.");
    }
    print(page.finish())
}

pub fn prune(path: &Path, arguments: PruneArgs, json: bool) -> Result<()> {
    let PruneArgs { studies, filter, older_than, keep, all, dry_run } = arguments;
    let prune = Prune {
        studies: studies.into_iter().map(StudyId).collect(),
        program: filter.program,
        machine: filter.machine,
        before: older_than.map(|age| time::now().saturating_sub(age.as_millis().try_into().unwrap_or(u64::MAX))),
        keep: keep.unwrap_or(0),
        may_empty: all,
    };
    let mut removed = Vec::new();
    if let Some(store) = Store::existing(path)? {
        removed = if dry_run { store.would_prune(&prune) } else { store.prune(&prune) }?;
        if !dry_run
            && !removed.is_empty()
            && let Err(error) = store.shrink()
        {
            say(format_args!("the studies are gone, but the file is no smaller: {error:#}"));
        }
    }
    if json {
        return print_json(&json!({ "dry_run": dry_run, "removed": removed }));
    }
    let mut page = Page::default();
    let verb = if dry_run { "Would remove" } else { "Removed" };
    for summary in &removed {
        page.item(&format!("{verb} study {}: ", summary.study.id), view::headline(summary));
    }
    if removed.is_empty() {
        page.line("No study matches, so nothing was removed.");
    }
    print(page.finish())
}
