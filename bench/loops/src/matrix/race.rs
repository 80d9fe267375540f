//! The rounds of one cell.

use std::num::NonZeroUsize;

use super::contestant::Contestant;
use super::pilot;
use super::problem::Problem;
use crate::kernels::Kernel;
use crate::measure::stats::{median, turns};
use crate::peers::Grain;

/// A peer that takes this many times as long as the best will not be the best, and runs no more rounds.
const HOPELESS: f64 = 2.0;

/// A contestant in one cell.
pub struct Entry {
    pub who: Contestant,
    pub grain: Grain,
    pub failure: Option<anyhow::Error>,
    samples: Vec<f64>,
}

impl Entry {
    pub fn new(who: Contestant) -> Entry {
        Entry { who, grain: Grain::Even, failure: None, samples: Vec::new() }
    }

    pub fn tune(&mut self, problem: &mut Problem<impl Kernel>) {
        match pilot::best_grain(problem, self.who) {
            Ok(grain) => self.grain = grain,
            Err(failure) => self.failure = Some(failure),
        }
    }

    /// The median time of a launch, unless there is none to trust.
    pub fn nanos(&self) -> Option<f64> {
        (self.failure.is_none() && !self.samples.is_empty()).then(|| median(&self.samples))
    }

    fn is_hopeless(&self, best_peer_nanos: f64) -> bool {
        let may_be_dropped = self.who.is_peer() && self.who != Contestant::Rayon;
        may_be_dropped && self.samples.iter().all(|&nanos| nanos > HOPELESS * best_peer_nanos)
    }
}

pub fn best_peer(entries: &[Entry]) -> Option<(Contestant, f64)> {
    let peers = entries.iter().filter(|entry| entry.who.is_peer());
    peers.filter_map(|entry| Some((entry.who, entry.nanos()?))).min_by(|a, b| a.1.total_cmp(&b.1))
}

pub fn run(problem: &mut Problem<impl Kernel>, entries: &mut [Entry], rounds: NonZeroUsize) {
    for round in 0..rounds.get() {
        let best = best_peer(entries);
        for turn in turns(entries.len(), round) {
            let entry = &mut entries[turn];
            if entry.failure.is_some() || best.is_some_and(|(_, nanos)| entry.is_hopeless(nanos)) {
                continue;
            }
            match problem.time(entry.who, entry.grain) {
                Ok(nanos) => entry.samples.push(nanos),
                Err(failure) => entry.failure = Some(failure),
            }
        }
    }
}
