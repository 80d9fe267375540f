//! One process's recording: its tapes, the time slices that they explore in, and its file.

use std::env;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use trimtab_pool::now_ns;
use trimtab_space::model::{Action, Door, Feature, Features, Mode, Setting};
use trimtab_space::recording::{self, DIRECTORY_VARIABLE, EXTENSION, TURN_VARIABLE};

use super::tape::{Reel, Tape};
use super::{Extras, Learning};

/// Slices start short, so that a brief run meets several, and double until they span a few of the kernel's.
const FIRST_SLICE_NS: u64 = 1 << 20;
const LONGEST_SLICE_NS: u64 = 1 << 25;
const SLICES_OF_A_LENGTH: u64 = 4;
const SAVE_REST_NS: u64 = 2_000_000_000;
/// Sites that come after this many, counting each size class and each thread that launches it, are left out.
const MOST_TAPES: usize = 20_000;

/// See the module's summary.
pub struct Recorder {
    directory: PathBuf,
    mode: Mode,
    /// Counts the program's recordings.
    pub turn: u64,
    began: u64,
    /// The process whose reels these are.
    pid: AtomicU32,
    /// Nobody waits for this lock for long, since a `fork` may have left its holder behind.
    reels: Mutex<Vec<Arc<Mutex<Reel>>>>,
    next_save: AtomicU64,
    has_open_schedules: AtomicBool,
}

/// A stretch of time in which all sites try the same kind of setting, since each is slowed by its neighbours' others.
#[derive(Clone, Copy)]
pub struct Slice {
    pub index: u64,
    pub began: u64,
}

impl Recorder {
    pub(super) fn from_environment(mode: Mode) -> Option<Recorder> {
        let directory = env::var_os(DIRECTORY_VARIABLE).filter(|path| !path.is_empty())?;
        let began = now_ns();
        Some(Recorder {
            directory: std::path::absolute(directory).ok()?,
            mode,
            turn: env::var(TURN_VARIABLE).ok().and_then(|turn| turn.trim().parse::<u32>().ok()).unwrap_or(0).into(),
            began,
            pid: AtomicU32::new(std::process::id()),
            reels: Mutex::default(),
            next_save: AtomicU64::new(began + SAVE_REST_NS),
            has_open_schedules: AtomicBool::new(false),
        })
    }

    /// Whether it picks the settings.
    pub fn explores(&self) -> bool {
        self.mode == Mode::Exploring
    }

    /// The setting for a site's first launch, so that a loop that runs once has another in each recording.
    pub fn first_setting(&self, door: Door, features: &Features) -> Setting {
        let settings = Action::settings(door, features);
        settings[(self.turn % settings.len() as u64) as usize]
    }

    /// Whether this site, or any before it, leaves its schedule open.
    pub(super) fn has_open_schedules(&self, features: &Features) -> bool {
        if features[Feature::OpenSchedule] > 0.0 && !self.has_open_schedules.load(Relaxed) {
            self.has_open_schedules.store(true, Relaxed);
        }
        self.has_open_schedules.load(Relaxed)
    }

    pub(super) fn slice(&self, now: u64) -> Slice {
        let (mut slice, mut length) = (Slice { index: self.turn, began: self.began }, FIRST_SLICE_NS);
        loop {
            let passed = now.saturating_sub(slice.began) / length;
            let counted = if length < LONGEST_SLICE_NS { passed.min(SLICES_OF_A_LENGTH) } else { passed };
            slice = Slice { index: slice.index + counted, began: slice.began + counted * length };
            if counted < SLICES_OF_A_LENGTH || length == LONGEST_SLICE_NS {
                return slice;
            }
            length *= 2;
        }
    }

    /// A tape for one site, size class and launching thread.
    pub fn tape(&'static self, door: Door, site: String, module: String, extras: Extras) -> Option<Tape> {
        let reel = Arc::new(Mutex::new(Reel::new(door, site, module, extras)));
        let is_forked = self.pid.load(Relaxed) != std::process::id();
        let mut reels = if is_forked { self.reels.try_lock().ok() } else { briefly(&self.reels) }?;
        // A forked child records only its own launches.
        if self.pid.swap(std::process::id(), Relaxed) != std::process::id() {
            reels.clear();
        }
        if reels.is_empty() && door == Door::Loop {
            at_exit(save_last);
        }
        (reels.len() < MOST_TAPES).then(|| {
            reels.push(Arc::clone(&reel));
            Tape::new(self, reel)
        })
    }

    /// Saves now and then, so that a process that is killed leaves most of what it saw.
    pub fn save_if_due(&self, now: u64) {
        let due = self.next_save.load(Relaxed);
        if now >= due && self.next_save.compare_exchange(due, u64::MAX, Relaxed, Relaxed).is_ok() {
            self.save();
            self.next_save.store(now + SAVE_REST_NS.max(100 * (now_ns() - now)), Relaxed);
        }
    }

    /// Replaces this process's table. No failure reaches the program.
    pub fn save(&self) {
        let pid = std::process::id();
        // The lock is held to the end, so that an earlier save cannot replace a later one.
        let Some(reels) = (self.pid.load(Relaxed) == pid).then(|| briefly(&self.reels)).flatten() else { return };
        let samples: Vec<_> = reels.iter().filter_map(|reel| briefly(reel)).flat_map(|reel| reel.samples()).collect();
        if let Some(table) = recording::table(self.mode, &samples).ok().filter(|_| !samples.is_empty()) {
            // Hosts that share a directory can have equal pids, hence the time.
            write(&self.directory.join(format!("{pid}-{}.{EXTENSION}", self.began)), &table);
        }
    }
}

/// Waits for a lock, but not for one that will never be let go.
fn briefly<T>(mutex: &Mutex<T>) -> Option<std::sync::MutexGuard<'_, T>> {
    (0..2_000)
        .find_map(|_| mutex.try_lock().inspect_err(|_| std::thread::sleep(std::time::Duration::from_micros(200))).ok())
}

extern "C" fn save_last() {
    Learning::recorder().into_iter().for_each(Recorder::save);
}

#[cfg(target_os = "linux")]
fn at_exit(handler: extern "C" fn()) {
    // SAFETY: the handler is a plain function. If this code is unloaded first, the C library calls it then.
    unsafe { libc::atexit(handler) };
}

#[cfg(target_os = "linux")]
fn write(path: &std::path::Path, table: &str) {
    let _ = trimtab_space::disk::replace_file(path, table.as_bytes(), |_| Ok(()));
}

// Only Linux has `trimtab record`.
#[cfg(not(target_os = "linux"))]
fn at_exit(_handler: extern "C" fn()) {}

#[cfg(not(target_os = "linux"))]
fn write(_path: &std::path::Path, _table: &str) {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slices_follow_each_other_and_stop_growing() {
        let (reels, next_save, pid, has_open_schedules) = Default::default();
        let recorder = Recorder {
            directory: "".into(),
            mode: Mode::Exploring,
            turn: 3,
            began: 7,
            pid,
            reels,
            next_save,
            has_open_schedules,
        };
        let mut slices: Vec<_> = (0..4_000).map(|step| recorder.slice(7 + (step << 18))).collect();
        slices.dedup_by_key(|slice| slice.index);
        assert!(slices.iter().zip(3..).all(|(slice, index)| slice.index == index));
        let lengths: Vec<_> = slices.windows(2).map(|pair| pair[1].began - pair[0].began).collect();
        assert!(lengths.is_sorted());
        assert_eq!((lengths[0], lengths[4], lengths[lengths.len() - 1]), (1 << 20, 1 << 21, LONGEST_SLICE_NS));
    }
}
