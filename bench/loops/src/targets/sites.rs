//! Time and memory with very many sites or sizes, beside the same work with few.

use std::hint::black_box;
use std::num::NonZeroU64;
use std::time::Duration;

use anyhow::Result;
use bytemuck::{Pod, Zeroable};
use clap::Args;
use nix::unistd::{SysconfVar, sysconf};

use crate::kernels::{Kernel, Triad};
use crate::measure::batch::{Batch, Timing};
use crate::measure::child::in_child;
use crate::table;

const TRIAD_SIZE: usize = 100;
const FEW_SIZES: usize = 8;

#[derive(Args)]
pub struct Options {
    /// Launches in each of two passes
    #[arg(long, default_value = "10000000")]
    launches: NonZeroU64,
    /// A pass stops early after this long
    #[arg(long, default_value = "3000")]
    deadline_ms: u64,
}

/// The first pass includes learning.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Pass {
    timing: Timing,
    grown_kib: i64,
}

pub fn run(options: &Options) -> Result<()> {
    let batch = Batch { launches: options.launches.get(), deadline: Duration::from_millis(options.deadline_ms) };
    println!("Each figure is for a first pass / a second one. Memory is resident, and counted from the start.\n");
    table::header(&["case", "launches", "ns per launch", "memory grown, KiB"]);
    for count in [10_000, 100_000] {
        print(format!("1 site, named {count} times"), in_child(|| over_sites(count, 1, batch))?);
        print(format!("{count} sites"), in_child(|| over_sites(count, count, batch))?);
    }
    for count in [1_000_000, 10_000_000] {
        print(format!("{FEW_SIZES} sizes up to {count}"), in_child(|| over_sizes(count, FEW_SIZES, batch))?);
        print(format!("{count} sizes"), in_child(|| over_sizes(count, count, batch))?);
    }
    Ok(())
}

fn print(case: String, passes: [Pass; 2]) {
    let both = |figure: fn(Pass) -> String| passes.map(figure).join(" / ");
    table::row(&[
        case,
        both(|pass| pass.timing.launches.to_string()),
        both(|pass| table::nanos(pass.timing.nanos_per_launch)),
        both(|pass| pass.grown_kib.to_string()),
    ]);
}

/// A named feature stands for a site, as so many closure types would take too long to compile.
fn over_sites(count: usize, distinct: usize, batch: Batch) -> [Pass; 2] {
    let names: Vec<_> = (0..count).map(|site| format!("{:08}", site % distinct)).collect();
    let (triad, mut out) = (Triad::new(TRIAD_SIZE), vec![1.0; TRIAD_SIZE]);
    two_passes(&names, batch, |name| {
        trimtab::with_feature("site", name.as_str(), || black_box(&triad).trimtab(black_box(&mut out)));
    })
}

/// The body is empty, so only the launch is timed: a million sizes of real work would be half a trillion elements.
fn over_sizes(count: usize, distinct: usize, batch: Batch) -> [Pass; 2] {
    let mut sizes: Vec<_> = (0..count).map(|i| (i % distinct + 1) * (count / distinct)).collect();
    fastrand::Rng::with_seed(1).shuffle(&mut sizes);
    two_passes(&sizes, batch, |&size| trimtab::forall(0..black_box(size), |_| ()))
}

fn two_passes<T>(cases: &[T], batch: Batch, mut launch: impl FnMut(&T)) -> [Pass; 2] {
    let mut cases = cases.iter().cycle();
    let at_start = resident_kib();
    [(); 2].map(|()| {
        let (timing, _) = batch.time(|| cases.next().map(&mut launch));
        Pass { timing, grown_kib: resident_kib() - at_start }
    })
}

/// Leaves out the pages of files, since a forked process maps its code in anew.
fn resident_kib() -> i64 {
    let statm = std::fs::read_to_string("/proc/self/statm").expect("/proc is mounted");
    let pages: Vec<i64> = statm.split_whitespace().flat_map(str::parse).collect();
    let (resident, of_files) = (pages[1], pages[2]);
    (resident - of_files) * sysconf(SysconfVar::PAGE_SIZE).ok().flatten().expect("pages have a size") / 1024
}
