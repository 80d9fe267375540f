//! Removing old studies.

use std::cmp::Reverse;
use std::collections::HashMap;

use anyhow::{Result, ensure};
use rusqlite::Connection;

use crate::summary::summarise;
use crate::{Store, StudyId, Summary, rows};

/// Which studies to remove: those that meet every condition given.
#[derive(Clone, Debug, Default)]
pub struct Prune {
    /// Only these, unless there are none.
    pub studies: Vec<StudyId>,
    /// Only this program's.
    pub program: Option<String>,
    /// Only this machine's.
    pub machine: Option<String>,
    /// Only those whose last trial was before this, in Unix milliseconds.
    pub before: Option<u64>,
    /// Spares this many of each program's newest, among those that `studies` and `machine` pick.
    pub keep: usize,
    /// The history may be left empty even though its studies were not named.
    pub may_empty: bool,
}

impl Store {
    /// What [`Store::prune`] would remove.
    pub fn would_prune(&self, prune: &Prune) -> Result<Vec<Summary>> {
        self.database.read(|connection| summaries(connection).map(|all| prune.pick(all)))?
    }

    /// Removes whole studies in one step, and says which.
    pub fn prune(&self, prune: &Prune) -> Result<Vec<Summary>> {
        self.database.check()?;
        self.database.write(|connection| {
            let picked = prune.pick(summaries(connection)?);
            picked.iter().flatten().try_for_each(|summary| rows::remove(connection, summary.study.id))?;
            Ok(picked)
        })?
    }

    /// Rewrites the file without what was removed from it.
    pub fn shrink(&self) -> Result<()> {
        self.database.shrink()
    }
}

fn summaries(connection: &Connection) -> Result<Vec<Summary>> {
    rows::studies(connection)?.into_iter().map(|study| summarise(connection, study)).collect()
}

impl Prune {
    fn pick(&self, mut summaries: Vec<Summary>) -> Result<Vec<Summary>> {
        for id in &self.studies {
            ensure!(summaries.iter().any(|summary| summary.study.id == *id), "there is no study {id}");
        }
        let total = summaries.len();
        // A search that died before its first trial must not take the place of one that is worth keeping.
        summaries.sort_by_key(|summary| Reverse((summary.trial_count > 0, summary.last_at, summary.study.id)));
        let mut seen = HashMap::<String, usize>::new();
        summaries.retain(|Summary { study, last_at, .. }| {
            let is_picked = (self.studies.is_empty() || self.studies.contains(&study.id))
                && self.program.as_ref().is_none_or(|program| *program == study.key.program)
                && self.machine.as_ref().is_none_or(|machine| *machine == study.key.machine);
            let rank = seen.entry(study.key.program.clone()).or_default();
            *rank += usize::from(is_picked);
            is_picked && *rank > self.keep && self.before.is_none_or(|before| *last_at < before)
        });
        let is_meant = self.may_empty || !self.studies.is_empty();
        ensure!(
            summaries.is_empty() || summaries.len() < total || is_meant,
            "that would remove every study in the history; add --all if you mean it"
        );
        summaries.sort_by_key(|summary| summary.study.id);
        Ok(summaries)
    }
}
