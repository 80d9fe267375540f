//! Finding a peer's best grain by hindsight.

use std::iter::successors;
use std::time::Duration;

use anyhow::Result;

use super::contestant::Contestant;
use super::problem::Problem;
use crate::kernels::Kernel;
use crate::measure::batch::Batch;
use crate::measure::child::in_child;
use crate::peers::{Grain, all_threads};

/// Trying every grain on longer launches would take most of the run, and by then the best grain has levelled off.
const LONGEST_LAUNCH_NANOS: f64 = 40e6;
/// More parts than this balance no better.
const MOST_PARTS_PER_THREAD: usize = 4096;
/// One short trial can be lucky, so this many of the best get a longer one.
const FINALISTS: usize = 3;

/// A smaller problem to tune on, if this one is too slow.
pub fn stand_in_for<K: Kernel>(problem: &Problem<K>) -> Result<Option<Problem<K>>> {
    let excess = problem.serial_nanos() / LONGEST_LAUNCH_NANOS;
    (excess > 1.0).then(|| Problem::new((problem.size as f64 / excess).ceil() as usize, problem.batch_time)).transpose()
}

pub fn best_grain<K: Kernel>(problem: &mut Problem<K>, who: Contestant) -> Result<Grain> {
    let grains = candidates(problem.kernel.items());
    let best = in_child(|| {
        let out = problem.output.touched();
        let mut rank = |choices: &mut [usize], trial: Duration| {
            choices.sort_by_cached_key(|&choice| {
                let (timing, _) = who.time(&problem.kernel, out, grains[choice], Batch::lasting(trial));
                (timing.nanos_per_launch * 1e3) as u64
            });
        };
        let mut choices: Vec<usize> = (0..grains.len()).collect();
        rank(&mut choices, problem.batch_time / 12);
        choices.truncate(FINALISTS);
        rank(&mut choices, problem.batch_time / 4);
        choices[0]
    })?;
    Ok(grains[best])
}

/// An even split, and powers of four up to the first that leaves the loop whole.
fn candidates(items: usize) -> Vec<Grain> {
    let least = items / (MOST_PARTS_PER_THREAD * all_threads());
    let powers = successors(Some(1), |&grain| (grain < items).then_some(grain * 4));
    powers.filter(|&grain| grain >= least).map(Grain::Items).chain([Grain::Even]).collect()
}
