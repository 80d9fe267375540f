//! Tells the files that a command writes from those it reads, by watching them between trials.
//!
//! Both are mere words on its command line, but only a change to what it reads makes old trials stale. A file that is
//! seen to be written keeps, in later keys, the digest that it had before, for as long as it stays as the trials left it.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde::{Deserialize, Serialize};

use super::digest;

/// `None` for a file that does not exist.
type Digest = Option<String>;

/// What is remembered of a file that the trials write.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Frozen {
    before: Digest,
    left: Digest,
    /// Its search is running or was killed, so a trial may have written it since.
    is_open: bool,
}

/// How readily a change is put down to the trials, and not to the user.
#[derive(Clone, Copy, PartialEq)]
pub enum Suspicion {
    /// At any change: a build may make it.
    Built,
    /// If it changes in the first trial and is then written again, or if it changes twice.
    Data,
    /// If it changes twice.
    Program,
}

type Stamp = Option<(u64, u64, i64, i64)>;

/// A file that the trials may or may not write.
struct Watched {
    path: PathBuf,
    limit: u64,
    suspicion: Suspicion,
    stamp: Stamp,
    /// Its digest in the key.
    before: Digest,
    now: Digest,
    has_changed: bool,
    has_changed_in_first_trial: bool,
    is_written: bool,
}

impl Watched {
    fn look(&mut self, is_first_trial: bool) {
        let stamp = stamp(&self.path);
        if stamp == self.stamp {
            return;
        }
        self.stamp = stamp;
        // One change alone may be the user's.
        self.is_written |= self.suspicion == Suspicion::Data && self.has_changed_in_first_trial && !is_first_trial;
        let now = digest::of_path(&self.path, self.limit);
        if now != self.now {
            self.is_written |= self.before.is_none() || self.has_changed || self.suspicion == Suspicion::Built;
            self.has_changed_in_first_trial |= is_first_trial;
            (self.now, self.has_changed) = (now, true);
        }
    }
}

#[derive(Default)]
pub struct Written(Mutex<State>);

#[derive(Default)]
struct State {
    memo: Option<PathBuf>,
    frozen: BTreeMap<String, Frozen>,
    watched: Vec<Watched>,
    has_seen_a_trial: bool,
}

impl Written {
    /// Starts a watch, with what earlier processes that kept the same `memo` have seen.
    pub fn recall(&self, memo: Option<PathBuf>) {
        let mut state = self.state();
        if let Some(earlier) = memo.as_ref().and_then(|memo| serde_json::from_slice(&fs::read(memo).ok()?).ok()) {
            state.frozen = earlier;
        }
        state.memo = memo;
        state.watched.clear();
    }

    /// Adds a file to the watch, and gives the digest that it has in the key.
    pub fn watch(&self, path: PathBuf, limit: u64, suspicion: Suspicion) -> Digest {
        let mut state = self.state();
        let (stamp, now) = (stamp(&path), digest::of_path(&path, limit));
        let frozen = state.frozen.get(&*path.to_string_lossy()).filter(|frozen| {
            // After a kill, a file that was there before the trials may as well be an input that the user has edited.
            let is_product = frozen.before.is_none() || suspicion == Suspicion::Built;
            frozen.left == now || (frozen.is_open && is_product)
        });
        let before = frozen.map_or(&now, |frozen| &frozen.before).clone();
        let is_written = frozen.is_some();
        state.watched.push(Watched {
            path,
            limit,
            suspicion,
            stamp,
            before: before.clone(),
            now,
            has_changed: false,
            has_changed_in_first_trial: false,
            is_written,
        });
        before
    }

    /// Notes the changes since the last look.
    pub fn look(&self, has_trial_ended: bool) {
        self.note(true);
        self.state().has_seen_a_trial |= has_trial_ended;
    }

    fn note(&self, is_open: bool) {
        let State { memo, frozen, watched, has_seen_a_trial } = &mut *self.state();
        watched.iter_mut().for_each(|file| file.look(!*has_seen_a_trial));
        let written = watched.iter().filter(|file| file.is_written).map(|file| {
            let frozen = Frozen { before: file.before.clone(), left: file.now.clone(), is_open };
            (file.path.to_string_lossy().into_owned(), frozen)
        });
        let known = std::mem::replace(frozen, written.collect());
        if let Some(memo) = memo.as_ref().filter(|_| *frozen != known) {
            // Without it the next search starts afresh, which is safe.
            let _ = save(memo, frozen);
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Written {
    fn drop(&mut self) {
        // A trial that was interrupted may have written something too.
        self.note(false);
    }
}

fn stamp(path: &Path) -> Stamp {
    let facts = fs::metadata(path).ok().filter(|facts| facts.is_file())?;
    Some((facts.ino(), facts.len(), facts.mtime(), facts.mtime_nsec()))
}

fn save(memo: &Path, frozen: &BTreeMap<String, Frozen>) -> io::Result<()> {
    let directory = memo.parent().unwrap_or(memo);
    trimtab_space::home::create_private_dir(directory)?;
    let mut file = tempfile::NamedTempFile::new_in(directory)?;
    file.write_all(&serde_json::to_vec(frozen)?)?;
    Ok(file.persist(memo).map(drop)?)
}
