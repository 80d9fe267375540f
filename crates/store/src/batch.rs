//! Adding many trials in one step, without those that are there already.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use rusqlite::{Connection, params};
use serde::Serialize;
use trimtab_space::params::Outcome;

use crate::database::{Database, SCHEMA};
use crate::rows::{self, TrialRow};
use crate::{About, Key, Store, Study, StudyId, Trial};

/// Studies on their way into a history. They wait in a temporary file, so the history is not locked while they are
/// read and checked, and a bad one stops them all.
#[derive(Debug)]
pub struct Batch {
    connection: Connection,
    /// What the user should know about the files that were read.
    pub warnings: Vec<String>,
}

/// What became of one study of a batch.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Added {
    /// The study, with its number in the history.
    #[serde(flatten)]
    pub study: Study,
    /// How many trials were added.
    pub added: u64,
    /// How many were there already.
    pub known: u64,
}

impl Batch {
    /// An empty batch.
    pub(crate) fn new() -> Result<Batch> {
        // With no name, SQLite makes a private file and unlinks it at once.
        let connection = Connection::open("")?;
        connection.execute_batch(&format!("PRAGMA journal_mode = OFF; {SCHEMA} BEGIN"))?;
        Ok(Batch { connection, warnings: Vec::new() })
    }

    /// Every study of another history file.
    pub fn from_history(path: impl AsRef<Path>) -> Result<Batch> {
        let path = path.as_ref();
        let database = Database::existing(path)?.with_context(|| format!("{} is empty", path.display()))?;
        database.check()?;
        let (other, batch) = (Store { database }, Batch::new()?);
        for Study { id, key, about } in other.studies()? {
            let study = batch.study(&key, &about)?;
            let copied = other.each_trial(id, |trial| batch.add(study, about.objectives.len(), &trial));
            copied.with_context(|| format!("cannot read study {id} of {}", path.display()))?;
        }
        Ok(batch)
    }

    pub(crate) fn study(&self, key: &Key, about: &About) -> Result<StudyId> {
        rows::find_or_make(&self.connection, key, about)
    }

    pub(crate) fn studies(&self) -> Result<Vec<Study>> {
        rows::studies(&self.connection)
    }

    /// Replaces all that was said of a study.
    pub(crate) fn describe(&self, study: &Study) -> Result<()> {
        let Key { program, machine, plugin, build, setup } = &study.key;
        let sql = "UPDATE study SET (program, machine, plugin, build, setup) = (?, ?, ?, ?, ?) WHERE id = ?";
        self.connection.execute(sql, params![program, machine, plugin, build, setup, study.id.0])?;
        rows::set_about(&self.connection, study.id, &study.about)
    }

    pub(crate) fn add(&self, study: StudyId, objectives: usize, trial: &Trial) -> Result<()> {
        if let Outcome::Costs(costs) = &trial.outcome {
            ensure!(costs.len() == objectives, "a trial has {} costs for {objectives} objectives", costs.len());
        }
        TrialRow::encode(trial)?.insert(&self.connection, study)
    }
}

impl Store {
    /// Adds all of the batches or none. A trial that a study has already is left out, so a second time adds nothing.
    pub fn absorb(&self, batches: &[Batch]) -> Result<Vec<Added>> {
        self.database.write(|connection| {
            let mut results = Vec::new();
            for batch in batches {
                for study in batch.studies()? {
                    results.push(copy(&batch.connection, study, connection)?);
                }
            }
            Ok(results)
        })
    }
}

fn copy(from: &Connection, study: Study, to: &Connection) -> Result<Added> {
    let id = rows::find_or_make(to, &study.key, &study.about)?;
    // Counted, since a table may hold the same measurement twice.
    let mut present = HashMap::<u128, u32>::new();
    rows::each_row(to, id, |row| {
        *present.entry(row.digest()).or_default() += 1;
        Ok(())
    })?;
    let (mut added, mut known) = (0, 0);
    rows::each_row(from, study.id, |row| {
        if let Some(count @ 1..) = present.get_mut(&row.digest()) {
            *count -= 1;
            known += 1;
            return Ok(());
        }
        added += 1;
        row.insert(to, id)
    })?;
    Ok(Added { study: Study { id, ..study }, added, known })
}
