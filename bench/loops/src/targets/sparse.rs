//! The share of a core that a small loop every millisecond takes. The plain loop's share is mostly the cost of waking.

use std::hint::black_box;
use std::num::NonZeroU32;
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::Result;
use clap::Args;
use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;

use crate::kernels::{Answer, Kernel, Triad};
use crate::measure::child::in_child;
use crate::table;

const PERIOD: Duration = Duration::from_millis(1);

#[derive(Args)]
pub struct Options {
    #[arg(long, value_delimiter = ',', default_value = "100,1000,10000")]
    sizes: Vec<usize>,
    /// Launches, one every millisecond
    #[arg(long, default_value = "3000")]
    launches: NonZeroU32,
}

type Launch = fn(&Triad, &mut [f64]) -> Answer;

pub fn run(options: &Options) -> Result<()> {
    println!("Share of one core, with a triad every millisecond.\n");
    table::header(&["size", "plain", "rayon", "trimtab"]);
    let contestants: [Launch; 3] = [Triad::serial, |triad, out| triad.rayon(out, 1), Triad::trimtab];
    for &size in &options.sizes {
        let mut row = vec![size.to_string()];
        for launch in contestants {
            row.push(format!("{:.2}%", 100.0 * in_child(|| share_of_core(launch, size, options.launches))?));
        }
        table::row(&row);
    }
    Ok(())
}

fn share_of_core(launch: Launch, size: usize, launches: NonZeroU32) -> f64 {
    let (triad, mut out) = (Triad::new(size), vec![1.0; size]);
    let (start, cpu_at_start) = (Instant::now(), cpu_seconds());
    for tick in 1..=launches.get() {
        launch(black_box(&triad), black_box(&mut out));
        sleep((PERIOD * tick).saturating_sub(start.elapsed()));
    }
    (cpu_seconds() - cpu_at_start) / start.elapsed().as_secs_f64()
}

/// Of all threads together.
fn cpu_seconds() -> f64 {
    let usage = getrusage(UsageWho::RUSAGE_SELF).expect("a process can read its own usage");
    (usage.user_time() + usage.system_time()).num_microseconds() as f64 / 1e6
}
