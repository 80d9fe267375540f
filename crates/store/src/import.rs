//! Turning a file of any known format into studies.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use trimtab_space::params::{Outcome, Value};
use twox_hash::XxHash3_128;

use crate::formats::{self, Format, own_csv, own_json, plain};
use crate::rows::TrialRow;
use crate::{About, Batch, COMMAND_PLUGIN, Key, Study, Trial};

/// Whose measurements a file holds. What is given here replaces what the file says.
#[derive(Clone, Debug, Default)]
pub struct Owner {
    /// The program. Where the file names none either, it is the file's name up to its first dot.
    pub program: Option<String>,
    /// The machine.
    pub machine: Option<String>,
    /// The plugin.
    pub plugin: Option<String>,
    /// The name of the only cost.
    pub objective: Option<String>,
}

impl Batch {
    /// Reads an exported history, a plain table, T4 results or a Kernel Tuner cache, gzipped or not.
    pub fn from_file(path: impl AsRef<Path>, owner: &Owner) -> Result<Batch> {
        let path = path.as_ref();
        let read = || {
            let batch = read(path, owner)?;
            owner.claim(&batch)?;
            anyhow::Ok(batch)
        };
        read().with_context(|| format!("cannot import {}", path.display()))
    }
}

fn read(path: &Path, owner: &Owner) -> Result<Batch> {
    let text = formats::text::load(path)?;
    let mut batch = Batch::new()?;
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let program = name.split('.').find(|part| !part.is_empty()).unwrap_or_default().into();
    let mut key = Key { program, machine: "unknown".into(), plugin: COMMAND_PLUGIN.into(), ..Key::default() };
    match Format::of(&text)? {
        Format::OwnCsv(sheet) => own_csv::read(sheet, &batch)?,
        Format::OwnJson(document) => own_json::read(&document, &batch)?,
        Format::Plain(sheet) => {
            let columns = plain::Columns::of(&sheet)?;
            let mut outside = Outside::new(&batch, key, vec![columns.objective.clone()])?;
            columns.each_row(sheet, |values, cost| {
                let is_active = |(_, value): &(_, Value)| !matches!(value, Value::Text(text) if text.is_empty());
                let config = columns.names.iter().cloned().zip(values).filter(is_active).collect();
                outside.add(Trial::new(config, cost.map_or(Outcome::Failed, |cost| Outcome::Costs(vec![cost]))))
            })?;
            outside.finish(owner)?;
        }
        Format::Measured(measured) => {
            key.program = measured.program.clone().unwrap_or(key.program);
            key.machine = measured.machine.clone().unwrap_or(key.machine);
            let mut outside = Outside::new(&batch, key, measured.objectives.clone())?;
            measured.each_trial(|trial| outside.add(trial))?;
            outside.finish(owner)?;
            if measured.is_unclosed {
                batch.warnings.push(format!("{} was left unclosed; its whole entries were read", path.display()));
            }
        }
    }
    Ok(batch)
}

/// The one study of a file that has no key of ours.
struct Outside<'a> {
    batch: &'a Batch,
    study: Study,
    first: Option<u128>,
    first_finished: Option<u128>,
}

impl Outside<'_> {
    fn new(batch: &Batch, key: Key, objectives: Vec<String>) -> Result<Outside<'_>> {
        let about = About { objectives, ..About::default() };
        let study = Study { id: batch.study(&key, &about)?, key, about };
        Ok(Outside { batch, study, first: None, first_finished: None })
    }

    fn add(&mut self, trial: Trial) -> Result<()> {
        if self.first_finished.is_none() {
            let digest = TrialRow::encode(&trial)?.digest();
            self.first.get_or_insert(digest);
            self.first_finished = trial.cost().map(|_| digest);
        }
        self.batch.add(self.study.id, self.study.about.objectives.len(), &trial)
    }

    /// A file is known by its first measurement. So it is the same study once it has been renamed or has grown, while
    /// another file, whose costs may have another scale, is another study.
    fn finish(mut self, owner: &Owner) -> Result<()> {
        let digest = self.first_finished.or(self.first).context("it has no measurements")?;
        // So that a file may be imported again with its cost named otherwise.
        let objectives = owner.objective.clone().unwrap_or_else(|| self.study.about.objectives.join("\0"));
        self.study.key.setup =
            format!("imported-{:016x}", (digest ^ XxHash3_128::oneshot(objectives.as_bytes())) as u64);
        self.batch.describe(&self.study)
    }
}

impl Owner {
    fn claim(&self, batch: &Batch) -> Result<()> {
        let mut studies = batch.studies()?;
        type Field = fn(&mut Key) -> &mut String;
        let fields: [(_, _, Field); 3] = [
            ("program", &self.program, |key| &mut key.program),
            ("machine", &self.machine, |key| &mut key.machine),
            ("plugin", &self.plugin, |key| &mut key.plugin),
        ];
        for (what, name, field) in fields {
            let Some(name) = name else { continue };
            let mut old: Vec<_> =
                studies.iter_mut().map(|study| std::mem::replace(field(&mut study.key), name.clone())).collect();
            old.dedup();
            ensure!(old.len() <= 1, "it holds more than one {what}, which --{what} would mix up");
        }
        for study in &mut studies {
            if let Some(objective) = &self.objective {
                ensure!(
                    study.about.objectives.len() == 1,
                    "it has several objectives, so --objective cannot name them"
                );
                study.about.objectives = vec![objective.clone()];
            }
            batch.describe(study)?;
        }
        Ok(())
    }
}
