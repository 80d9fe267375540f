//! Clearing away what killed tuners left on the cluster.

use std::path::Path;
use std::time::{Duration, Instant};
use std::{fs, thread};

use super::commands::State;
use super::spool;

/// How long a dead tuner's jobs are given to stop before ours start.
const LONGEST_HANDOVER: Duration = Duration::from_secs(15);

pub(super) fn clear_abandoned(parent: &Path) {
    let began = Instant::now();
    for (path, queue) in spool::abandoned(parent).into_iter().filter(|(_, queue)| queue.cancel().is_ok()) {
        // They may be putting back files in a directory that our jobs will use.
        let any_live = || queue.states().is_ok_and(|states| states.values().any(|state| *state == State::Live));
        while began.elapsed() < LONGEST_HANDOVER && any_live() {
            thread::sleep(Duration::from_secs(1));
        }
        let _ = fs::remove_dir_all(path);
    }
}
