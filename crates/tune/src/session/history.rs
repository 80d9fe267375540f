//! A session's study in the store.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use trimtab_search::Past;
use trimtab_store::{About, FILE_NAME, Key, Role, Store, StudyId, Trial};

/// An open study.
pub struct History {
    store: Store,
    key: Key,
    objectives: Vec<String>,
    study: StudyId,
}

impl History {
    /// Opens the study of `key` in the state directory `home`. With `is_fresh` its trials are forgotten first.
    pub fn open(home: &Path, key: Key, about: About, is_fresh: bool) -> Result<History> {
        let store = Store::open(home.join(FILE_NAME))?;
        if let Some((named_programs, _)) = key.build.split_once('+') {
            // A study that was stored without a digest of what its programs bring in goes on with the present one.
            store.rename_build(&Key { build: named_programs.into(), ..key.clone() }, &key.build)?;
        }
        if is_fresh {
            store.forget(store.study(&key, about.clone())?)?;
        }
        let objectives = about.objectives.clone();
        Ok(History { study: store.study(&key, about)?, store, key, objectives })
    }

    /// The study's trials, in order.
    pub fn trials(&self) -> Result<Vec<Trial>> {
        self.store.trials(self.study)
    }

    /// Keeps the study from ever being resumed. It can still be added to, and still warms other searches.
    pub fn retire(&self) -> Result<()> {
        self.store.retire(self.study)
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
        Ok(self.store.related(&self.key, &self.objectives)?.into_iter().flat_map(by_input).collect())
    }

    /// Stores a trial, durably.
    pub fn add(&self, trial: &Trial) -> Result<()> {
        self.store.add(self.study, trial)
    }
}

impl Drop for History {
    /// A command that never worked leaves nothing in the history.
    fn drop(&mut self) {
        let _ = self.store.forget_if_empty(self.study);
    }
}
