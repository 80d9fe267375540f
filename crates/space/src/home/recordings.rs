//! What `trimtab record` keeps for `trimtab train`: one directory for each run of a command.

use std::path::{Path, PathBuf};
use std::{fs, io, process};

use serde::{Deserialize, Serialize};

use super::{Home, file, list};
use crate::model::Mode;
use crate::recording::EXTENSION;

const ABOUT: &str = "about.json";

/// How a recording was made.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct About {
    /// The program's name, by which cross-validation groups recordings.
    pub program: String,
    /// How its launches got their configs.
    pub mode: Mode,
    /// How many busy loops `--load` ran beside it.
    pub beside: Option<u32>,
    /// The team size that `--teams` asked for.
    pub team: Option<u32>,
    /// The size that stood for `{size}`.
    pub size: Option<u64>,
    /// The kind of machine.
    pub machine: String,
    /// When it started, in seconds since 1970.
    pub started: f64,
}

/// One run of one command: a directory with `about.json`, and a table from each process that launched anything.
#[derive(Clone, Debug, PartialEq)]
pub struct Recording {
    /// Where it is.
    pub dir: PathBuf,
    /// How it was made.
    pub about: About,
}

impl Home {
    /// The directory that holds the recordings.
    pub fn recordings_path(&self) -> PathBuf {
        self.root.join("recordings")
    }

    /// The kept recordings, earliest first.
    pub fn recordings(&self) -> Vec<Recording> {
        Recording::all_in(&self.recordings_path())
    }
}

impl Recording {
    /// Starts an empty recording under `parent`.
    pub fn create(parent: &Path, about: About) -> io::Result<Recording> {
        let dir = parent.join(format!("{}-{}", (about.started * 1e6) as u64, process::id()));
        file::save(&dir.join(ABOUT), &file::encode(&about)?).inspect_err(|_| drop(fs::remove_dir(&dir)))?;
        Ok(Recording { dir, about })
    }

    /// The recording at `dir`, if it is one.
    pub fn load(dir: impl AsRef<Path>) -> Option<Recording> {
        let dir = dir.as_ref();
        Some(Recording { about: file::load(&dir.join(ABOUT))?, dir: dir.into() })
    }

    /// The recordings directly under `parent`, earliest first.
    pub fn all_in(parent: &Path) -> Vec<Recording> {
        let mut all: Vec<_> = list(parent).filter_map(|entry| Recording::load(entry.path())).collect();
        all.sort_by(|a, b| a.about.started.total_cmp(&b.about.started).then_with(|| a.dir.cmp(&b.dir)));
        all
    }

    /// Its tables, by name.
    pub fn tables(&self) -> Vec<PathBuf> {
        let is_table = |path: &PathBuf| path.extension().is_some_and(|end| end == EXTENSION) && path.is_file();
        let mut tables: Vec<_> = list(&self.dir).map(|entry| entry.path()).filter(is_table).collect();
        tables.sort();
        tables
    }

    /// The size of its files.
    pub fn bytes(&self) -> u64 {
        list(&self.dir).filter_map(|entry| entry.metadata().ok()).map(|meta| meta.len()).sum()
    }

    /// Deletes it. Files that trimtab did not write stay, and so does the directory then.
    pub fn remove(&self) -> io::Result<()> {
        let parts = list(&self.dir).filter(|entry| entry.file_name().to_str().is_some_and(file::is_temporary));
        let files = parts.map(|entry| entry.path()).chain(self.tables()).chain([self.dir.join(ABOUT)]);
        files.into_iter().try_for_each(fs::remove_file)?;
        let _ = fs::remove_dir(&self.dir);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn about(program: &str, started: f64) -> About {
        let (program, machine) = (program.into(), "some".into());
        About { program, mode: Mode::Exploring, beside: Some(2), team: None, size: None, machine, started }
    }

    #[test]
    fn recordings_come_back_in_order_and_damaged_ones_are_passed_over() {
        let dir = tempfile::tempdir().unwrap();
        let home = Home::at(dir.path().join("state"));
        assert_eq!(home.recordings(), []);
        let made = [("late", 100.0), ("early", 20.0), ("damaged", 50.0)];
        let [late, early, damaged] =
            made.map(|(name, started)| Recording::create(&home.recordings_path(), about(name, started)).unwrap());
        fs::write(damaged.dir.join(ABOUT), "{").unwrap();
        assert_eq!(home.recordings(), [early, late]);
    }

    #[test]
    fn removing_one_spares_other_files() {
        let dir = tempfile::tempdir().unwrap();
        let recording = Recording::create(dir.path(), about("app", 1.0)).unwrap();
        let (table, notes) = (recording.dir.join("1.tsv"), recording.dir.join("notes.txt"));
        [&table, &notes].iter().for_each(|path| fs::write(path, "text").unwrap());
        assert_eq!(recording.tables(), [table.as_path()]);
        recording.remove().unwrap();
        assert!(Recording::all_in(dir.path()).is_empty() && !table.exists() && notes.exists());
    }
}
