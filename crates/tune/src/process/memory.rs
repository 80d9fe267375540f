//! The peak memory of several processes together, which the kernel does not keep.

use std::collections::HashMap;
use std::fs;
use std::io;
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use super::tree::{children, parents};

const SHORTEST_PAUSE: Duration = Duration::from_millis(5);
/// A pause is this many times as long as the look before it, which bounds what looking takes from the run.
const PAUSE_FACTOR: u32 = 9;

/// Samples all the descendants of this process, but for the children that it has now and theirs.
pub struct MemoryGauge {
    stop: Sender<()>,
    sampler: JoinHandle<u64>,
}

impl MemoryGauge {
    pub fn start() -> io::Result<MemoryGauge> {
        let spared = children();
        let (stop, stopped) = channel();
        let sampler = thread::Builder::new().spawn(move || {
            let (mut peak, mut pause) = (0, SHORTEST_PAUSE);
            while stopped.recv_timeout(pause) == Err(RecvTimeoutError::Timeout) {
                let began = Instant::now();
                let processes = descendants(&spared);
                // For one process the kernel's own peak is exact.
                let total = || if processes.len() > 1 { processes.iter().filter_map(proportional).sum() } else { 0 };
                // A page counts twice while a child of `vfork` borrows it, or if a fork comes between two readings.
                if let first @ 1.. = total()
                    && first > peak
                {
                    peak = peak.max(first.min(total()));
                }
                pause = SHORTEST_PAUSE.max(PAUSE_FACTOR * began.elapsed());
            }
            peak
        })?;
        Ok(MemoryGauge { stop, sampler })
    }

    pub fn peak_bytes(self) -> u64 {
        drop(self.stop);
        self.sampler.join().unwrap_or(0)
    }
}

fn descendants(spared: &[u32]) -> Vec<u32> {
    let mut families: HashMap<_, Vec<_>> = HashMap::new();
    parents()
        .filter(|(pid, _)| !spared.contains(pid))
        .for_each(|(pid, parent)| families.entry(parent).or_default().push(pid));
    let (mut found, mut next) = (families.remove(&std::process::id()).unwrap_or_default(), 0);
    while let Some(pid) = found.get(next) {
        found.extend(families.remove(pid).into_iter().flatten());
        next += 1;
    }
    found
}

/// A process's resident bytes, with each shared page divided among those that share it.
fn proportional(pid: &u32) -> Option<u64> {
    let text = fs::read_to_string(format!("/proc/{pid}/smaps_rollup")).ok()?;
    let kibibytes = text.lines().find_map(|line| line.strip_prefix("Pss:")?.strip_suffix("kB"))?;
    Some(kibibytes.trim().parse::<u64>().ok()? * 1024)
}
