//! The state directory. This runs inside users' processes, so it never prints, panics, locks or waits.
//!
//! ```text
//! profiles/KEY.json           what a program has learned
//! recordings/TIME-PID/        one run under `trimtab record`
//! starts/RUN.json             the command that `trimtab run` started
//! runs/RUN/TIME-PID-HOST.json one process's record
//! ```

mod file;
mod job;
mod recordings;
mod runs;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};
use std::{env, fs, io};

pub use job::{ProcessStat, RUN_VARIABLE, RunId, rank};
pub use recordings::{About, Recording};
pub use runs::{ProgramKind, Run, Start};

pub use crate::disk::{create_private_dir, replace_file};
use crate::profile::Profile;

/// The variable that names the state directory.
pub const HOME_VARIABLE: &str = "TRIMTAB_HOME";

const MAX_RUNS: usize = 32;
const MAX_SEARCHES: usize = 1024;
const MAX_PROFILES: usize = 256;

/// A state directory, which need not exist yet.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Home {
    root: PathBuf,
}

impl Home {
    /// Finds `$TRIMTAB_HOME`, else `trimtab` under `$XDG_STATE_HOME` or `~/.local/state`. Creates nothing.
    pub fn locate() -> Option<Home> {
        let path = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let absolute = |name| path(name).filter(|path| path.is_absolute());
        let root = match path(HOME_VARIABLE) {
            Some(root) => std::path::absolute(root).ok()?,
            None => {
                absolute("XDG_STATE_HOME").or_else(|| Some(absolute("HOME")?.join(".local/state")))?.join("trimtab")
            }
        };
        Some(Home { root })
    }

    /// The state directory at `root`.
    pub fn at(root: impl Into<PathBuf>) -> Home {
        Home { root: root.into() }
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        &self.root
    }

    /// Reads a profile, unless it is missing, damaged, oversized, of another version or not a regular file.
    pub fn load_profile(&self, key: u64) -> Option<Profile> {
        file::load(&self.profile_path(key))
    }

    /// Replaces a profile. One that is too large loses sites from its end.
    pub fn save_profile(&self, key: u64, profile: &Profile) -> io::Result<()> {
        let mut bytes = file::encode(profile)?;
        let mut kept = profile.sites.len();
        while bytes.len() > file::MAX_BYTES && kept > 0 {
            kept /= 2;
            let mut smaller = profile.clone();
            smaller.sites.truncate(kept);
            bytes = file::encode(&smaller)?;
        }
        file::save(&self.profile_path(key), &bytes)
    }

    /// Removes the oldest runs and profiles if there are too many. Otherwise it only lists three small directories.
    pub fn prune(&self) {
        trim(&self.root.join("runs"), MAX_RUNS);
        trim(&self.root.join("starts"), MAX_RUNS);
        trim(&self.root.join("profiles"), MAX_PROFILES);
    }

    /// The same for what `trimtab tune` keeps of each command beside the history.
    pub fn prune_searches(&self) {
        ["locks", "written"].into_iter().for_each(|dir| trim(&self.root.join(dir), MAX_SEARCHES));
    }

    fn profile_path(&self, key: u64) -> PathBuf {
        self.root.join(format!("profiles/{key:016x}.json"))
    }
}

/// Cuts a directory with over `cap` entries to three quarters of that, so that most callers find nothing to do.
fn trim(dir: &Path, cap: usize) {
    // The user may have pointed us at a directory that holds other things.
    let ours = |name: &str| file::is_temporary(name) || RunId::parse(name.trim_end_matches(".json")).is_some();
    let entries: Vec<_> = list(dir).filter(|entry| entry.file_name().to_str().is_some_and(ours)).collect();
    if entries.len() <= cap {
        return;
    }
    let mut dated: Vec<_> = entries.iter().map(|entry| (credible(modified(&entry.path())), entry.path())).collect();
    dated.sort_unstable_by(|a, b| b.cmp(a));
    for (_, path) in dated.iter().skip(cap / 4 * 3) {
        let _ = fs::remove_file(path).or_else(|_| fs::remove_dir_all(path));
    }
}

fn list(dir: &Path) -> impl Iterator<Item = fs::DirEntry> + use<> {
    fs::read_dir(dir).into_iter().flatten().map_while(Result::ok)
}

fn modified(path: &Path) -> Duration {
    fs::symlink_metadata(path).and_then(|meta| meta.modified()).map_or(Duration::ZERO, since_1970)
}

/// What was stamped by a clock far ahead counts as oldest, or it would stay the newest for good.
fn credible(time: Duration) -> Duration {
    if time > since_1970(SystemTime::now()) + Duration::from_secs(3600) { Duration::ZERO } else { time }
}

fn since_1970(time: SystemTime) -> Duration {
    time.duration_since(UNIX_EPOCH).unwrap_or_default()
}
