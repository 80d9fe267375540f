//! What runs leave for `trimtab report`.

use std::collections::BTreeMap;
use std::fs::{self, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Home, RunId, credible, file, list, modified};
use crate::fnv;
use crate::record::ProcessRecord;

/// Brief processes get only part of a run's room, so that thousands of them cannot crowd out the one that matters.
pub(super) const MAX_BRIEF_PROCESSES: usize = 1024;
const BRIEF_SECONDS: f64 = 1.0;
const MAX_PROCESSES: usize = 4096;
const MAX_RUN_BYTES: u64 = 64 << 20;
const MAX_LEFT_OUT: u64 = 1 << 20;

// Once one of these files is there, turning a process away needs no listing.
const CROWDED: &str = "crowded";
const FULL: &str = "full";
/// Holds one byte for each process that was turned away: appending needs no lock.
const LEFT_OUT: &str = "left-out";

/// The command that opened a run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Start {
    /// Its file name, without directory or arguments.
    pub program: String,
    /// What its file showed.
    pub kind: ProgramKind,
    /// When it started, in seconds since 1970.
    pub started: f64,
}

/// What a program's file says about whether the runtime can serve it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ProgramKind {
    /// It links a shared OpenMP runtime.
    OpenMp,
    /// It links none itself, though its libraries or children may.
    NoOpenMp,
    /// It has an OpenMP runtime linked into it.
    StaticRuntime,
    /// It loads no shared library.
    Static,
    /// It gains privileges, so the loader ignores preloading.
    Privileged,
    /// It is built for another architecture or C library.
    Foreign,
    /// It is a script, or cannot be read.
    Unknown,
}

/// Everything kept of one run.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Run {
    /// The latest command that `trimtab run` started in it.
    pub start: Option<Start>,
    /// Its processes, earliest first.
    pub records: Vec<ProcessRecord>,
    /// How many files could not be read.
    pub damaged: usize,
    /// How many processes ended without finding room for a record.
    pub left_out: u64,
}

impl Home {
    /// Replaces this process's record, which is known by its host, pid and start.
    ///
    /// A record that is too large loses its cheapest regions. A run with no room left gives `QuotaExceeded`.
    pub fn save_record(&self, run: &RunId, record: &ProcessRecord) -> io::Result<()> {
        let dir = self.run_path(run);
        let micros = (record.started * 1e6) as u64;
        let path = dir.join(format!("{micros}-{}-{:08x}.json", record.pid, fnv([&record.host]) as u32));
        if fs::symlink_metadata(&path).is_ok() || has_room(&dir, record.seconds < BRIEF_SECONDS) {
            return file::save(&path, &encode_to_fit(record)?);
        }
        if record.finished {
            count_left_out(&dir)?;
        }
        Err(ErrorKind::QuotaExceeded.into())
    }

    /// Notes that a command starts, so that a run is known even if it never opens a region.
    pub fn save_start(&self, run: &RunId, start: &Start) -> io::Result<()> {
        file::save(&self.start_path(run), &file::encode(start)?)
    }

    /// The kept runs. The one in which a process most recently started comes first.
    pub fn runs(&self) -> Vec<RunId> {
        let mut latest = BTreeMap::new();
        for entry in list(&self.root.join("runs")).chain(list(&self.root.join("starts"))) {
            let name = entry.file_name();
            if let Some(run) = name.to_str().and_then(|name| RunId::parse(name.trim_end_matches(".json"))) {
                latest.entry(run).or_insert_with(|| self.latest_start(&run));
            }
        }
        let mut runs: Vec<_> = latest.into_iter().filter_map(|(run, time)| Some((time?, run))).collect();
        runs.sort_unstable_by(|a, b| b.cmp(a));
        runs.into_iter().map(|(_, run)| run).collect()
    }

    /// Reads whatever can be read of a run.
    pub fn load_run(&self, id: &RunId) -> Run {
        let (dir, start) = (self.run_path(id), self.start_path(id));
        let mut run = Run { start: file::load(&start), ..Run::default() };
        run.damaged = usize::from(run.start.is_none() && start.exists());
        run.left_out = fs::metadata(dir.join(LEFT_OUT)).map_or(0, |meta| meta.len());
        for path in record_files(&dir) {
            match file::load(&path) {
                Some(record) => run.records.push(record),
                None => run.damaged += 1,
            }
        }
        run.records.sort_by(|a, b| a.started.total_cmp(&b.started).then(a.pid.cmp(&b.pid)));
        run
    }

    fn latest_start(&self, run: &RunId) -> Option<Duration> {
        let path = self.start_path(run);
        let stated = file::load(&path).and_then(|start: Start| Duration::try_from_secs_f64(start.started).ok());
        let command = stated.or_else(|| path.exists().then(|| modified(&path)));
        let named = |path: PathBuf| path.file_name()?.to_str()?.split('-').next()?.parse().ok();
        let processes = record_files(&self.run_path(run)).filter_map(named).map(Duration::from_micros);
        processes.chain(command).map(credible).max()
    }

    fn run_path(&self, run: &RunId) -> PathBuf {
        self.root.join(format!("runs/{run}"))
    }

    fn start_path(&self, run: &RunId) -> PathBuf {
        self.root.join(format!("starts/{run}.json"))
    }
}

fn record_files(dir: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    list(dir).map(|entry| entry.path()).filter(|path| path.extension().is_some_and(|end| end == "json"))
}

/// Processes that ask at the same moment can all be let in, so a cap can be passed by their number.
fn has_room(dir: &Path, brief: bool) -> bool {
    if dir.join(FULL).exists() || (brief && dir.join(CROWDED).exists()) {
        return false;
    }
    let count = list(dir).count();
    // Sizes cost a system call each, so only one newcomer in 64 adds them up.
    let bytes = || list(dir).filter_map(|entry| entry.metadata().ok()).map(|meta| meta.len()).sum::<u64>();
    let sign = if count >= MAX_PROCESSES || (count % 64 == 63 && bytes() > MAX_RUN_BYTES) {
        FULL
    } else if brief && count >= MAX_BRIEF_PROCESSES {
        CROWDED
    } else {
        return true;
    };
    let _ = file::open_regular(&dir.join(sign), OpenOptions::new().create(true).append(true));
    false
}

fn count_left_out(dir: &Path) -> io::Result<()> {
    // Others append too, so the limit must allow for any size that the file can reach.
    crate::disk::check_size_limit(2 * MAX_LEFT_OUT)?;
    let (mut file, size) = file::open_regular(&dir.join(LEFT_OUT), OpenOptions::new().create(true).append(true))?;
    if size < MAX_LEFT_OUT { file.write_all(b".") } else { Ok(()) }
}

fn encode_to_fit(record: &ProcessRecord) -> io::Result<Vec<u8>> {
    let mut bytes = file::encode(record)?;
    let mut kept = record.regions.len();
    while bytes.len() > file::MAX_BYTES && kept > 0 {
        kept = (kept as u64 * (file::MAX_BYTES as u64 / 10 * 9) / bytes.len() as u64) as usize;
        let mut smaller = record.clone();
        smaller.regions.sort_by(|a, b| b.seconds.total_cmp(&a.seconds));
        smaller.regions.truncate(kept);
        smaller
            .notes
            .push("A process had too many regions to record, so those that took least time are left out.".into());
        bytes = file::encode(&smaller)?;
    }
    Ok(bytes)
}
