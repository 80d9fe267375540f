//! Recording trials and reading them back.

use std::path::Path;

use anyhow::{Result, ensure};

use crate::database::Database;
use crate::rows::{self, TRIALS, TrialRow};
use crate::{About, Key, Study, StudyId, Trial};

/// What the history is called in the state directory.
pub const FILE_NAME: &str = "history.sqlite";

/// How many trials are read under one lock.
const PAGE: usize = 4096;

/// A history. Any number of processes may have the same one open.
#[derive(Debug)]
pub struct Store {
    pub(crate) database: Database,
}

impl Store {
    /// Opens a history, or makes it and its directory, both private. A file that is damaged, another program's or of a
    /// newer version is refused and left as it is.
    pub fn open(path: impl AsRef<Path>) -> Result<Store> {
        Ok(Store { database: Database::open(path.as_ref())? })
    }

    /// Opens a history to read it, or gives `None` if there is none yet. Damage shows only where it is read, so the
    /// rest can be saved.
    pub fn existing(path: impl AsRef<Path>) -> Result<Option<Store>> {
        if matches!(path.as_ref().try_exists(), Ok(false)) {
            return Ok(None);
        }
        Ok(Database::existing(path.as_ref())?.map(|database| Store { database }))
    }

    /// Finds or makes the study of a key. `about` replaces what was said of it before, but for its objectives, which
    /// must be the same.
    pub fn study(&self, key: &Key, about: About) -> Result<StudyId> {
        self.database.write(|connection| {
            let study = rows::find_or_make(connection, key, &about)?;
            rows::set_about(connection, study, &about)?;
            Ok(study)
        })
    }

    /// Every study, in the order in which they were made.
    pub fn studies(&self) -> Result<Vec<Study>> {
        self.database.read(rows::studies)
    }

    /// Adds a trial, which is on the disk on return.
    pub fn add(&self, study: StudyId, trial: &Trial) -> Result<()> {
        let row = TrialRow::encode(trial)?;
        self.database.write(|connection| {
            let exists = connection.prepare_cached("SELECT 1 FROM study WHERE id = ?")?.exists([study.0])?;
            ensure!(exists, "study {study} has been removed");
            row.insert(connection, study)
        })
    }

    /// A study's trials, in the order in which they were added.
    pub fn trials(&self, study: StudyId) -> Result<Vec<Trial>> {
        let mut trials = Vec::new();
        self.each_trial(study, |trial| {
            trials.push(trial);
            Ok(())
        })?;
        Ok(trials)
    }

    /// Goes through a study's trials in order, in little memory. No lock is held while `each` runs, so it may be slow.
    pub fn each_trial(&self, study: StudyId, mut each: impl FnMut(Trial) -> Result<()>) -> Result<()> {
        let sql = format!("{TRIALS} WHERE study = ? AND id > ? ORDER BY id LIMIT {PAGE}");
        let mut after = 0;
        loop {
            let page: Vec<_> = self.database.read(|connection| {
                let mut statement = connection.prepare_cached(&sql)?;
                Ok(statement.query_map([study.0, after], TrialRow::read)?.collect::<Result<_, _>>()?)
            })?;
            let is_last = page.len() < PAGE;
            for row in page {
                after = row.id;
                each(row.decode()?)?;
            }
            if is_last {
                return Ok(());
            }
        }
    }

    /// Files the study of `key`, if there is one, under another build, unless that has a study already.
    pub fn rename_build(&self, key: &Key, new: &str) -> Result<()> {
        let Key { program, machine, plugin, build, setup } = key;
        let sql =
            "UPDATE OR IGNORE study SET build = ? WHERE (program, machine, plugin, build, setup) = (?, ?, ?, ?, ?)";
        let values = [new, program, machine, plugin, build, setup];
        self.database.write(|connection| Ok(connection.execute(sql, values).map(drop)?))
    }

    /// Gives a study a key that no search will ask for.
    pub fn retire(&self, study: StudyId) -> Result<()> {
        let sql = "UPDATE study SET setup = setup || '-retired-' || lower(hex(randomblob(8))) WHERE id = ?";
        self.database.write(|connection| Ok(connection.execute(sql, [study.0]).map(drop)?))
    }

    /// Removes a study if it has no trial.
    pub fn forget_if_empty(&self, study: StudyId) -> Result<()> {
        let sql = "DELETE FROM study WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM trial WHERE study = ?1)";
        self.database.write(|connection| Ok(connection.execute(sql, [study.0]).map(drop)?))
    }

    /// Removes a study and its trials.
    pub fn forget(&self, study: StudyId) -> Result<()> {
        self.database.write(|connection| rows::remove(connection, study))
    }
}
