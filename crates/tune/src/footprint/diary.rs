//! What each run did to the files, written down by its supervisor, which outlives a killed tuner.

use std::collections::BTreeMap;
use std::fs::{self, File, Metadata, TryLockError};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::saves::{SaveCounter, Saves};

/// It changes whenever the file does.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stamp {
    pub inode: u64,
    pub length: u64,
    modified: (i64, i64),
    changed: (i64, i64),
}

impl Stamp {
    pub fn of(facts: &Metadata) -> Stamp {
        let (modified, changed) = ((facts.mtime(), facts.mtime_nsec()), (facts.ctime(), facts.ctime_nsec()));
        Stamp { inode: facts.ino(), length: facts.len(), modified, changed }
    }

    fn at(path: &Path) -> Option<Stamp> {
        fs::metadata(path).ok().filter(Metadata::is_file).as_ref().map(Stamp::of)
    }
}

/// What happened to one file during a run.
#[derive(Serialize, Deserialize)]
pub struct Change {
    pub before: Option<Stamp>,
    pub after: Option<Stamp>,
    /// `None` if they were not counted.
    pub saves: Option<Saves>,
}

/// A run that has ended.
#[derive(Serialize, Deserialize)]
pub struct Run {
    /// The input, if it was a run of the baseline.
    pub baseline: Option<usize>,
    pub is_finished: bool,
    pub changes: BTreeMap<PathBuf, Change>,
}

/// One line of the diary.
#[derive(Serialize, Deserialize)]
enum Entry {
    Began,
    Ended(Run),
}

/// Asks the supervisor of a job to write down what happens to some files.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Witness {
    pub(super) diary: PathBuf,
    pub(super) baseline: Option<usize>,
    pub(super) files: Vec<PathBuf>,
    /// Those whose saves are counted as well.
    pub(super) counted: Vec<PathBuf>,
}

impl Witness {
    /// Does `run`. If the diary cannot be written, its changes stay unexplained.
    pub(crate) fn during<T>(&self, run: impl FnOnce() -> T, is_finished: impl FnOnce(&T) -> bool) -> T {
        let Ok(mut diary) = File::options().append(true).read(true).open(&self.diary) else { return run() };
        let _ = diary.lock_shared();
        let mut write = |entry| serde_json::to_string(&entry).map(|line| diary.write_all((line + "\n").as_bytes()));
        let _ = write(Entry::Began);
        let before: Vec<_> = self.files.iter().map(|path| Stamp::at(path)).collect();
        let saves = SaveCounter::start(&self.counted);
        let result = run();
        // The stamps come first, so that a save which they show has been counted.
        let after: Vec<_> = self.files.iter().map(|path| Stamp::at(path)).collect();
        let saves = saves.map(SaveCounter::finish).unwrap_or_default();
        let all = self.files.iter().zip(before.into_iter().zip(after));
        let all = all.map(|(path, (before, after))| (path, Change { before, after, saves: saves.get(path).copied() }));
        let changes = all.filter(|(_, it)| it.before != it.after || it.saves.is_some_and(|saves| saves.count > 0));
        let changes = changes.map(|(path, change)| (path.clone(), change)).collect();
        let _ = write(Entry::Ended(Run { baseline: self.baseline, is_finished: is_finished(&result), changes }));
        result
    }
}

/// Puts an empty diary in place of any old one, to which a stray run may still be writing.
pub fn start(path: &Path) -> io::Result<()> {
    let _ = fs::remove_file(path);
    File::options().write(true).create_new(true).mode(0o600).open(path).map(drop)
}

/// Whether a run is under way.
pub fn is_in_use(path: &Path) -> bool {
    let diary = File::options().append(true).open(path);
    diary.is_ok_and(|diary| matches!(diary.try_lock(), Err(TryLockError::WouldBlock)))
}

/// The reader's place in the diary.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Diary {
    offset: u64,
    /// How many runs have begun and not ended. They are under way, or their supervisors died.
    pub open_runs: usize,
    /// Whether two runs have been open at once.
    pub has_overlaps: bool,
}

impl Diary {
    /// The runs that have ended since the last call.
    pub fn read_on(&mut self, path: &Path) -> Vec<Run> {
        let mut bytes = Vec::new();
        let _ = File::open(path).and_then(|mut file| {
            file.seek(SeekFrom::Start(self.offset))?;
            file.read_to_end(&mut bytes)
        });
        let mut runs = Vec::new();
        for line in bytes.split_inclusive(|&byte| byte == b'\n').filter(|line| line.ends_with(b"\n")) {
            self.offset += line.len() as u64;
            match serde_json::from_slice(line) {
                Ok(Entry::Began) => {
                    self.has_overlaps |= self.open_runs > 0;
                    self.open_runs += 1;
                }
                Ok(Entry::Ended(run)) => {
                    self.open_runs = self.open_runs.saturating_sub(1);
                    runs.push(run);
                }
                Err(_) => {}
            }
        }
        runs
    }
}
