//! Tells the files that a command writes from those it reads, by watching them between trials.
//!
//! Both are mere words on its command line, but only a change to what it reads makes old trials stale. A file that is
//! seen to be written keeps, in every later key, the digest that it had before.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// The digests of written files before any trial. `None` for one that did not exist.
pub type Frozen = BTreeMap<String, Option<String>>;

/// How readily a change is put down to the trials, and not to the user.
#[derive(Clone, Copy, PartialEq)]
pub enum Suspicion {
    /// At any change: a build may make it.
    Built,
    /// If it changes in the first trial, or twice.
    Data,
    /// If it changes twice.
    Program,
}

type Stamp = Option<(u64, u64, i64, i64)>;

/// A file that the trials may or may not write.
pub struct Watched {
    path: PathBuf,
    digest: Option<String>,
    suspicion: Suspicion,
    stamp: Stamp,
    has_changed: bool,
}

impl Watched {
    pub fn new(path: PathBuf, digest: Option<String>, suspicion: Suspicion) -> Watched {
        Watched { stamp: stamp(&path), path, digest, suspicion, has_changed: false }
    }
}

#[derive(Default)]
pub struct Written(Mutex<State>);

#[derive(Default)]
struct State {
    memo: Option<PathBuf>,
    frozen: Frozen,
    watched: Vec<Watched>,
    has_seen_a_trial: bool,
}

impl Written {
    /// What this process has seen, and earlier ones that kept the same `memo`.
    pub fn recall(&self, memo: Option<PathBuf>) -> Frozen {
        let mut state = self.state();
        let earlier = memo.as_ref().and_then(|memo| serde_json::from_slice::<Frozen>(&fs::read(memo).ok()?).ok());
        state.frozen.extend(earlier.unwrap_or_default());
        state.memo = memo;
        state.frozen.clone()
    }

    pub fn watch(&self, files: Vec<Watched>) {
        self.state().watched = files;
    }

    /// Notes the changes since the last look.
    pub fn look(&self, has_trial_ended: bool) {
        let State { memo, frozen, watched, has_seen_a_trial } = &mut *self.state();
        let known = frozen.len();
        watched.retain_mut(|file| {
            let now = stamp(&file.path);
            if now == file.stamp {
                return true;
            }
            let is_written = file.digest.is_none()
                || file.has_changed
                || file.suspicion == Suspicion::Built
                || (file.suspicion == Suspicion::Data && !*has_seen_a_trial);
            (file.stamp, file.has_changed) = (now, true);
            if is_written {
                frozen.insert(file.path.to_string_lossy().into(), file.digest.clone());
            }
            !is_written
        });
        *has_seen_a_trial |= has_trial_ended;
        if let Some(memo) = memo.as_ref().filter(|_| frozen.len() > known) {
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
        self.look(false);
    }
}

fn stamp(path: &Path) -> Stamp {
    let facts = fs::metadata(path).ok().filter(|facts| facts.is_file())?;
    Some((facts.ino(), facts.len(), facts.mtime(), facts.mtime_nsec()))
}

fn save(memo: &Path, frozen: &Frozen) -> io::Result<()> {
    let directory = memo.parent().unwrap_or(memo);
    trimtab_space::home::create_private_dir(directory)?;
    let mut file = tempfile::NamedTempFile::new_in(directory)?;
    file.write_all(&serde_json::to_vec(frozen)?)?;
    Ok(file.persist(memo).map(drop)?)
}
