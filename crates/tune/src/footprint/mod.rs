//! Follows the files that a search depends on, and tells the trials' changes to them from anyone else's.
//!
//! What a command reads and what it writes are both mere words on its command line, but only a change to what it
//! reads makes old trials stale. A file that the trials are shown to write keeps, in later keys, the digest that it had
//! before them. Any other change is a doubt, and trials that were made under a doubt are never resumed.

mod diary;
mod file;
mod saves;
mod turn;

use std::collections::BTreeMap;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};
use trimtab_space::home::{Home, create_private_dir, replace_file};

use diary::Diary;
pub use diary::Witness;
use file::Followed;
pub(crate) use file::{Digests, Kind};
use turn::Turn;

/// The files of one search. It is idle until it is given some.
#[derive(Default)]
pub(crate) struct Footprint {
    /// `None` where nothing is remembered.
    places: Option<Places>,
    turn: Option<Turn>,
    memo: Memo,
    /// The memo as it is on the disk.
    saved: Vec<u8>,
}

struct Places {
    home: Home,
    memo: PathBuf,
    turn: PathBuf,
    diary: PathBuf,
}

#[derive(Default, Serialize, Deserialize)]
struct Memo {
    diary: Diary,
    files: Vec<Followed>,
}

impl Footprint {
    /// `name` is equal for searches that differ only in the contents of their files.
    pub fn new(home: Option<Home>, name: &str) -> Footprint {
        let places = home.map(|home| Places {
            memo: home.path().join(format!("written/{name}.json")),
            turn: home.path().join(format!("locks/{name}")),
            diary: home.path().join(format!("locks/{name}.json")),
            home,
        });
        let mut footprint = Footprint::default();
        footprint.places = places;
        footprint
    }

    /// Takes the search for this process, unless another tuner has it or, with `awaits_runs`, the runs of a killed one
    /// are still tidying up. Two tuners would repeat each other's runs and spoil each other's timings.
    pub fn try_take(&mut self, awaits_runs: bool) -> io::Result<bool> {
        let Some(places) = &self.places else { return Ok(true) };
        if self.turn.is_none() {
            self.turn = Turn::try_take(&places.turn)?;
        }
        Ok(self.turn.is_some() && !(awaits_runs && diary::is_in_use(&places.diary)))
    }

    /// Starts to follow `files`, and gives the digest that each has in the key. A file that is not there has none.
    /// `libraries` gives the digests of those that a program loads.
    pub fn follow(
        &mut self,
        files: impl IntoIterator<Item = (PathBuf, Kind)>,
        limit: u64,
        libraries: impl Fn(&Path) -> String,
    ) -> Vec<Option<Digests>> {
        let memo = self.places.as_ref().and_then(|places| serde_json::from_slice(&fs::read(&places.memo).ok()?).ok());
        self.memo = memo.unwrap_or_default();
        self.catch_up();
        let earlier = std::mem::take(&mut self.memo).files.into_iter();
        let mut earlier: BTreeMap<_, _> = earlier.map(|file| (file.path.clone(), file)).collect();
        let follow = |(path, kind): (PathBuf, Kind)| {
            let resumed = earlier.remove(&path).and_then(|file| file.resumed(kind));
            resumed.unwrap_or_else(|| Followed::new(path, kind, limit, &libraries))
        };
        self.memo.files = files.into_iter().map(follow).collect();
        if let Some(places) = self.places.as_ref().filter(|_| self.turn.is_some()) {
            // Without a diary no change is explained, which is safe.
            let _ = diary::start(&places.diary);
            places.home.prune_searches();
        }
        self.save();
        self.memo.files.iter().map(|file| file.in_key.clone()).collect()
    }

    /// What the supervisor of a run is to look at. `baseline` is the input, if it is a run of the baseline.
    pub fn witness(&self, baseline: Option<usize>) -> Option<Witness> {
        let diary = self.places.as_ref().filter(|_| self.turn.is_some())?.diary.clone();
        let files = || self.memo.files.iter().filter(|file| file.kind.may_be_written());
        Some(Witness {
            diary,
            baseline,
            files: files().map(|file| file.path.clone()).collect(),
            counted: files().filter(|file| file.is_counted()).map(|file| file.path.clone()).collect(),
        })
    }

    /// Takes in what has happened to the files. Fails if the program itself is no longer the one that is being tuned.
    pub fn inspect(&mut self) -> Result<()> {
        self.catch_up();
        self.save();
        if let Some(file) = self.memo.files.iter().find(|file| file.is_in_doubt && file.kind == Kind::Tuned) {
            bail!("{} changed during the search; run the command again to tune it as it is now", file.path.display());
        }
        Ok(())
    }

    /// A file that has changed in a way that the trials do not account for.
    pub fn doubt(&self) -> Option<&Path> {
        self.memo.files.iter().find(|file| file.is_in_doubt).map(|file| &*file.path)
    }

    fn catch_up(&mut self) {
        let Memo { diary, files } = &mut self.memo;
        let runs = self.places.as_ref().map(|places| diary.read_on(&places.diary)).unwrap_or_default();
        files.iter_mut().for_each(|file| file.look(&runs, diary));
    }

    /// Without the memo the next search starts afresh, which is safe.
    fn save(&mut self) {
        let Some(Places { memo: path, .. }) = self.places.as_ref().filter(|_| self.turn.is_some()) else { return };
        let files: Vec<_> = self.memo.files.iter().filter(|file| file.is_worth_remembering()).cloned().collect();
        if files.is_empty() {
            let _ = fs::remove_file(path);
        } else if let Ok(bytes) = serde_json::to_vec(&Memo { diary: self.memo.diary.clone(), files })
            && bytes != self.saved
        {
            let _ = path.parent().map(create_private_dir);
            let _ = replace_file(path, &bytes, |_| Ok(()));
            self.saved = bytes;
        }
    }
}

impl Drop for Footprint {
    fn drop(&mut self) {
        // One that only waited has not read the memo, and must leave it to whoever comes next.
        if self.turn.is_none() || self.memo.files.is_empty() {
            return;
        }
        // A run that was interrupted may have written something too.
        self.catch_up();
        self.memo.diary = Diary::default();
        if let Some(places) = &self.places {
            let _ = fs::remove_file(&places.diary);
        }
        self.save();
    }
}
