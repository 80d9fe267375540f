//! One tuner's directory on the shared file system, through which jobs go out and reports come back.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::Context;
use serde::{Deserialize, Serialize};
use trimtab_space::home::ProcessStat;

use super::commands::Queue;

/// Starts the name of each directory, which is also that of its jobs.
const PREFIX: &str = "trimtab-jobs-";
const OWNER: &str = "owner.json";
/// The batch script. Paths reach it as arguments, so no shell parses them.
const SCRIPT: (&str, &str) = ("job.sh", "#!/bin/sh\nexec >\"$1\" 2>&1\nshift\nexec \"$@\"\n");
/// A tuner on another machine that has been silent for this long is taken for dead.
const LONGEST_SILENCE: Duration = Duration::from_secs(24 * 3600);

/// The files of one attempt at a job.
pub(super) struct Files {
    /// The job. Whoever runs it stops when this is removed.
    pub order: PathBuf,
    pub report: PathBuf,
    /// What the supervisor prints.
    pub log: PathBuf,
}

impl Files {
    pub fn beside(order: &Path) -> Files {
        Files { order: order.into(), report: order.with_extension("report"), log: order.with_extension("log") }
    }

    pub fn remove(&self) {
        [&self.order, &self.report, &self.log].into_iter().for_each(|file| drop(fs::remove_file(file)));
    }
}

#[derive(Serialize, Deserialize)]
struct Owner {
    /// Where `pid` means something.
    machine: String,
    pid: u32,
    start_ticks: u64,
    cluster: Option<String>,
}

pub(super) struct Spool {
    pub path: PathBuf,
    attempts: u64,
}

impl Spool {
    /// Makes a private directory in `parent`.
    pub fn create(parent: &Path) -> anyhow::Result<(Spool, Queue)> {
        fs::create_dir_all(parent)?;
        let mut builder = tempfile::Builder::new();
        let directory = builder.prefix(PREFIX).rand_bytes(10).permissions(PermissionsExt::from_mode(0o700));
        let spool = Spool { path: directory.tempdir_in(std::path::absolute(parent)?)?.keep(), attempts: 0 };
        let queue = Queue { name: name(&spool.path), cluster: None };
        spool.sign(&queue)?;
        fs::write(spool.script(), SCRIPT.1)?;
        Ok((spool, queue))
    }

    /// Records whose it is, and where its jobs are.
    pub fn sign(&self, queue: &Queue) -> anyhow::Result<()> {
        let start_ticks = ProcessStat::of("self").context("cannot read /proc")?.start_ticks;
        let owner = Owner { machine: machine()?, pid: std::process::id(), start_ticks, cluster: queue.cluster.clone() };
        Ok(write_whole(&self.path.join(OWNER), &owner)?)
    }

    /// Shows tuners on other machines that this one lives.
    pub fn touch(&self) {
        let owner = File::options().write(true).open(self.path.join(OWNER));
        let _ = owner.and_then(|file| file.set_modified(SystemTime::now()));
    }

    pub fn script(&self) -> PathBuf {
        self.path.join(SCRIPT.0)
    }

    pub fn next_attempt(&mut self) -> Files {
        self.attempts += 1;
        Files::beside(&self.path.join(format!("{}.order", self.attempts)))
    }

    /// All its files. One listing asks less of a file server than a look for each report.
    pub fn list(&self) -> io::Result<Vec<PathBuf>> {
        fs::read_dir(&self.path)?.map(|entry| Ok(entry?.path())).collect()
    }
}

/// The directories in `parent` that our user's dead tuners left, each with its jobs.
pub(super) fn abandoned(parent: &Path) -> Vec<(PathBuf, Queue)> {
    let examine = |path: PathBuf| {
        let file = path.join(OWNER);
        let is_ours = |about: &fs::Metadata| about.uid() == rustix::process::geteuid().as_raw();
        let about = fs::metadata(&file).ok().filter(is_ours)?;
        let owner: Owner = serde_json::from_slice(&fs::read(&file).ok()?).ok()?;
        let is_dead = if owner.machine == machine().ok()? {
            ProcessStat::of(owner.pid).is_none_or(|stat| stat.exited || stat.start_ticks != owner.start_ticks)
        } else {
            about.modified().ok()?.elapsed().ok()? > LONGEST_SILENCE
        };
        let queue = Queue { name: name(&path), cluster: owner.cluster };
        is_dead.then_some((path, queue))
    };
    let paths = fs::read_dir(parent).into_iter().flatten().flatten().map(|entry| entry.path());
    paths.filter(|path| name(path).starts_with(PREFIX)).filter_map(examine).collect()
}

/// Writes JSON so that a reader finds all of it or no file.
pub(super) fn write_whole(path: &Path, value: &impl Serialize) -> io::Result<()> {
    let part = path.with_extension("part");
    fs::write(&part, serde_json::to_vec(value)?)?;
    fs::rename(part, path)
}

/// Whether it has surely been removed. A file server's hiccup does not count.
pub(super) fn is_gone(path: &Path) -> bool {
    fs::metadata(path)
        .is_err_and(|error| matches!(error.kind(), ErrorKind::NotFound | ErrorKind::StaleNetworkFileHandle))
}

fn name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into()
}

/// This boot of this machine, and this container on it.
fn machine() -> io::Result<String> {
    let boot = fs::read_to_string("/proc/sys/kernel/random/boot_id")?;
    Ok(format!("{} {}", boot.trim(), fs::read_link("/proc/self/ns/pid")?.display()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_dead_tuners_directory_is_abandoned() {
        let parent = tempfile::tempdir().unwrap();
        let (spool, _) = Spool::create(parent.path()).unwrap();
        fs::create_dir(parent.path().join(format!("{PREFIX}of-the-user"))).unwrap();
        let found = || abandoned(parent.path()).len();
        assert_eq!(found(), 0);

        let file = spool.path.join(OWNER);
        let sign =
            |machine| write_whole(&file, &Owner { machine, pid: std::process::id(), start_ticks: 0, cluster: None });
        sign(machine().unwrap()).unwrap();
        assert_eq!(found(), 1);
        sign("another".into()).unwrap();
        assert_eq!(found(), 0);
        File::open(&file).unwrap().set_modified(SystemTime::now() - 2 * LONGEST_SILENCE).unwrap();
        assert_eq!(found(), 1);
        spool.touch();
        assert_eq!(found(), 0);
    }
}
