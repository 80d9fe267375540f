//! A session's study in the store.

use std::collections::BTreeMap;
use std::fs::{File, TryLockError};
use std::path::Path;

use anyhow::Result;
use trimtab_search::Past;
use trimtab_space::home::create_private_dir;
use trimtab_store::{About, FILE_NAME, Key, Role, Store, StudyId, Trial};

/// An open study.
pub struct History {
    store: Store,
    key: Key,
    about: About,
    study: StudyId,
    turn: File,
    /// It is ours, and has no trial.
    is_empty: bool,
}

impl History {
    /// Opens the study of `key` in the state directory `home`.
    pub fn open(home: &Path, key: Key, about: About) -> Result<History> {
        let locks = home.join("locks");
        create_private_dir(&locks)?;
        let store = Store::open(home.join(FILE_NAME))?;
        let study = store.study(&key, about.clone())?;
        let name: String = [&key.build, &key.setup]
            .iter()
            .flat_map(|digest| digest.chars().filter(char::is_ascii_alphanumeric).take(32))
            .collect();
        let turn = File::options().append(true).create(true).open(locks.join(format!("study-{name}")))?;
        Ok(History { store, key, about, study, turn, is_empty: false })
    }

    /// Takes the study for this process until it ends, unless another has it. Two tuners would repeat each other's
    /// runs, and spoil each other's timings. On a file system without locks the store alone keeps them apart.
    pub fn try_take(&self) -> bool {
        !matches!(self.turn.try_lock(), Err(TryLockError::WouldBlock))
    }

    /// The study's trials, in order. With `is_fresh` they are forgotten instead.
    pub fn trials(&mut self, is_fresh: bool) -> Result<Vec<Trial>> {
        if is_fresh {
            let study = self.store.study(&self.key, self.about.clone())?;
            self.store.forget(study)?;
        }
        // Whoever had the study before may have forgotten it too.
        self.study = self.store.study(&self.key, self.about.clone())?;
        let trials = self.store.trials(self.study)?;
        self.is_empty = trials.is_empty();
        Ok(trials)
    }

    /// What was found on other inputs, machines and builds. Each input has a scale of its own, so each is a search.
    pub fn related(&self) -> Result<Vec<Past>> {
        let by_input = |trials: Vec<Trial>| {
            let mut searches: BTreeMap<String, Past> = BTreeMap::new();
            for trial in trials.into_iter().filter(|trial| trial.role == Role::Search) {
                searches.entry(trial.input).or_default().push((trial.config, trial.outcome));
            }
            searches.into_values()
        };
        Ok(self.store.related(&self.key, &self.about.objectives)?.into_iter().flat_map(by_input).collect())
    }

    /// Stores a trial, durably.
    pub fn add(&mut self, trial: &Trial) -> Result<()> {
        self.is_empty = false;
        self.store.add(self.study, trial)
    }
}

impl Drop for History {
    /// A command that never worked leaves nothing in the history.
    fn drop(&mut self) {
        // Where there are no locks, another tuner may have added to it.
        if self.is_empty && self.store.trials(self.study).is_ok_and(|trials| trials.is_empty()) {
            let _ = self.store.forget(self.study);
        }
    }
}
