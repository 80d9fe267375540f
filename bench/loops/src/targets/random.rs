//! One site whose size changes at random on every launch, against two kinds of hindsight.

use std::hint::black_box;
use std::num::NonZeroUsize;
use std::time::Instant;

use anyhow::Result;
use clap::Args;
use trimtab::Policy;

use crate::kernels::data::Output;
use crate::kernels::{Dot, Mandelbrot, Resizable, Triad};
use crate::measure::child::in_child;
use crate::measure::load::busy_processes;
use crate::measure::stats::{interleaved_medians, median};
use crate::peers::all_threads;
use crate::table;

const SMALLEST: usize = 100;
const LARGEST: usize = 1_000_000;
/// Sizes are compared in this many groups, each about half an octave wide.
const GROUPS: usize = 27;
const ALWAYS_PARALLEL: usize = 0;
const ALWAYS_SERIAL: usize = usize::MAX;

#[derive(Args)]
pub struct Options {
    /// Launches in a sequence; Mandelbrot, being slower, gets a tenth of them
    #[arg(long, default_value = "10000")]
    launches: NonZeroUsize,
    /// Runs of each sequence, of which the median counts
    #[arg(long, default_value = "3")]
    rounds: NonZeroUsize,
    /// Number of busy processes to run beside
    #[arg(long, default_value = "0")]
    load: usize,
}

pub fn run(options: &Options) -> Result<()> {
    let _busy = busy_processes(options.load)?;
    println!("Mean nanoseconds per launch, learning time included.\n");
    table::header(&[
        "kernel",
        "trimtab",
        "best crossover",
        "parallel from",
        "best per size",
        "over crossover",
        "over best per size",
    ]);
    let launches = options.launches.get();
    compare::<Triad>("triad", launches, options.rounds)?;
    compare::<Dot>("dot", launches, options.rounds)?;
    compare::<Mandelbrot>("mandelbrot", launches.div_ceil(10), options.rounds)
}

fn compare<K: Resizable>(name: &str, launches: usize, rounds: NonZeroUsize) -> Result<()> {
    let mut site = Site::<K>::new();
    let mut random = fastrand::Rng::with_seed(1);
    let sizes: Vec<_> = (0..launches).map(|_| (SMALLEST as f64 * span().powf(random.f64())) as usize).collect();

    let crossover = site.best_crossover(&sizes[..launches.div_ceil(5)])?;
    let [trimtab, oracle, per_size] = interleaved_medians(rounds, |turn| match turn {
        0 => site.time(&sizes, None).map(total),
        1 => site.time(&sizes, Some(crossover)).map(total),
        _ => site.best_per_size(&sizes),
    })?;

    let mean = |nanos: f64| table::nanos(nanos / launches as f64);
    let excess = |nanos: f64| format!("{:+.1}%", 100.0 * (trimtab / nanos - 1.0));
    let from = if crossover > LARGEST { "never".into() } else { crossover.to_string() };
    table::row(&[name.into(), mean(trimtab), mean(oracle), from, mean(per_size), excess(oracle), excess(per_size)]);
    Ok(())
}

fn span() -> f64 {
    LARGEST as f64 / SMALLEST as f64
}

fn group_of(size: usize) -> usize {
    (((size as f64 / SMALLEST as f64).log(span()) * GROUPS as f64) as usize).min(GROUPS - 1)
}

fn total(nanos_by_group: [f64; GROUPS]) -> f64 {
    nanos_by_group.iter().sum()
}

struct Site<K: Resizable> {
    kernel: K,
    output: Output<K::Value>,
}

impl<K: Resizable> Site<K> {
    fn new() -> Self {
        let kernel = K::new(LARGEST);
        Site { output: Output::reserve(kernel.output_len()), kernel }
    }

    /// The time spent on each group of sizes. With a crossover, sizes below it are pinned serial and the rest parallel.
    fn time(&mut self, sizes: &[usize], crossover: Option<usize>) -> Result<[f64; GROUPS]> {
        let threads = all_threads();
        in_child(|| {
            let out = self.output.touched();
            let mut launch = |size| black_box(self.kernel.trimtab_at(black_box(size), out));
            if crossover.is_some() {
                // Hindsight does not pay for starting the threads.
                Policy::threads(threads).scope(|| launch(LARGEST));
            }
            let mut nanos = [0.0; GROUPS];
            for &size in sizes {
                let start = Instant::now();
                match crossover {
                    None => launch(size),
                    Some(crossover) if size < crossover => Policy::serial().scope(|| launch(size)),
                    Some(_) => Policy::threads(threads).scope(|| launch(size)),
                };
                let elapsed = start.elapsed();
                nanos[group_of(size)] += elapsed.as_nanos() as f64;
            }
            nanos
        })
    }

    fn best_crossover(&mut self, sizes: &[usize]) -> Result<usize> {
        let mut best = (f64::INFINITY, ALWAYS_SERIAL);
        for crossover in (SMALLEST.ilog2()..=LARGEST.ilog2() + 1).map(|power| 1 << power) {
            let trials = (0..3).map(|_| self.time(sizes, Some(crossover)).map(total)).collect::<Result<Vec<_>>>()?;
            if median(&trials) < best.0 {
                best = (median(&trials), crossover);
            }
        }
        Ok(best.1)
    }

    /// A bound that no run may reach, since it charges nothing for changing between serial and parallel.
    fn best_per_size(&mut self, sizes: &[usize]) -> Result<f64> {
        let (serial, parallel) = (self.time(sizes, Some(ALWAYS_SERIAL))?, self.time(sizes, Some(ALWAYS_PARALLEL))?);
        Ok(serial.into_iter().zip(parallel).map(|(serial, parallel)| serial.min(parallel)).sum())
    }
}
