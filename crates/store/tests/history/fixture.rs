//! A history in a directory of its own.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use tempfile::TempDir;
use trimtab_space::params::{Config, Outcome, Value};
use trimtab_store::{About, Batch, COMMAND_PLUGIN, FILE_NAME, Key, Owner, Store, StudyId, Trial};

pub struct History {
    pub store: Store,
    directory: TempDir,
}

impl History {
    pub fn new() -> History {
        let directory = tempfile::tempdir().unwrap();
        History { store: Store::open(directory.path().join(FILE_NAME)).unwrap(), directory }
    }

    pub fn path(&self) -> PathBuf {
        self.directory.path().join(FILE_NAME)
    }

    pub fn file(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.directory.path().join(name);
        fs::write(&path, bytes).unwrap();
        path
    }

    pub fn study(&self, key: &Key, objectives: &[&str], trials: &[Trial]) -> StudyId {
        let study = self.store.study(key, about(objectives)).unwrap();
        trials.iter().for_each(|trial| self.store.add(study, trial).unwrap());
        study
    }

    /// How many trials were added.
    pub fn import(&self, name: &str, bytes: impl AsRef<[u8]>, owner: &Owner) -> Result<u64> {
        let batch = Batch::from_file(self.file(name, bytes), owner)?;
        Ok(self.store.absorb(&[batch])?.iter().map(|study| study.added).sum())
    }

    pub fn contents(&self) -> Vec<(Key, About, Vec<Trial>)> {
        let studies = self.store.studies().unwrap().into_iter();
        studies.map(|study| (study.key, study.about, self.store.trials(study.id).unwrap())).collect()
    }
}

pub fn key(program: &str, machine: &str) -> Key {
    let (build, setup) = ("0123".into(), "4e56".into());
    Key { program: program.into(), machine: machine.into(), plugin: COMMAND_PLUGIN.into(), build, setup }
}

pub fn about(objectives: &[&str]) -> About {
    let objectives = objectives.iter().map(|&name| name.into()).collect();
    About {
        command: vec!["app".into(), "{n}".into()],
        space: serde_json::json!({"n": [1]}),
        objectives,
        inputs: vec![],
    }
}

pub fn config(n: i64) -> Config {
    [("n".into(), Value::Int(n))].into()
}

pub fn trial(n: i64, cost: f64) -> Trial {
    Trial::new(config(n), Outcome::Costs(vec![cost]))
}

#[track_caller]
pub fn assert_refused<T>(result: Result<T>, phrase: &str) {
    let Err(error) = result else { panic!("accepted, instead of {phrase:?}") };
    assert!(format!("{error:#}").contains(phrase), "no {phrase:?} in: {error:#}");
}
