//! The history as JSON, with nothing left out.

use std::io::Write;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::document::{Document, part};
use crate::{About, Batch, Key, Store, Study, Trial};

const VERSION: u32 = 1;

#[derive(Serialize)]
struct WithCost<'a> {
    #[serde(flatten)]
    trial: &'a Trial,
    cost: Option<f64>,
}

/// Writes studies and their trials, a trial to a line.
pub fn export(store: &Store, studies: &[Study], out: &mut dyn Write) -> Result<()> {
    write!(out, r#"{{"version":{VERSION},"studies":["#)?;
    for (index, study) in studies.iter().enumerate() {
        let mut head = serde_json::to_string(study)?;
        // The object stays open for its trials.
        head.pop();
        write!(out, "{}\n{head},\"trials\":[", if index == 0 { "" } else { "," })?;
        let mut separator = "\n";
        store.each_trial(study.id, |trial| {
            let line = serde_json::to_string(&WithCost { trial: &trial, cost: trial.cost() })?;
            Ok(write!(out, "{}{line}", std::mem::replace(&mut separator, ",\n"))?)
        })?;
        write!(out, "\n]}}")?;
    }
    Ok(writeln!(out, "\n]}}")?)
}

#[derive(Deserialize)]
struct Trials<'a> {
    #[serde(borrow)]
    trials: Vec<&'a RawValue>,
}

pub(crate) fn read(document: &Document, batch: &Batch) -> Result<()> {
    let version: u32 = document.get("version")?;
    ensure!(version == VERSION, "it is an export of version {version}, and this trimtab reads version {VERSION}");
    for (study, number) in document.get::<Vec<&RawValue>>("studies")?.into_iter().zip(1..) {
        read_study(study.get(), batch).with_context(|| format!("study {number} of the file"))?;
    }
    Ok(())
}

fn read_study(text: &str, batch: &Batch) -> Result<()> {
    // Three passes, because serde would hold all trials as a tree to flatten these into one.
    let (key, about, Trials { trials }): (Key, About, _) = (part(text)?, part(text)?, part(text)?);
    let study = batch.study(&key, &about)?;
    trials.into_iter().zip(1..).try_for_each(|(trial, number)| {
        let added = part(trial.get()).and_then(|trial| batch.add(study, about.objectives.len(), &trial));
        added.with_context(|| format!("trial {number}"))
    })
}
