//! The real pool on a simulated large machine: items sleep, so each thread behaves as if it had a core.

use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::Result;
use clap::Args;
use trimtab::{Policy, Sum, reduce};

use crate::measure::child::in_child;
use crate::table;

const ITEMS_PER_THREAD: usize = 64;

#[derive(Args)]
pub struct Options {
    #[arg(long, value_delimiter = ',', default_value = "4,16,64,256")]
    threads: Vec<usize>,
    /// The mean time of an item. The real cores must be able to wake every thread that often.
    #[arg(long, default_value = "20")]
    item_ms: f64,
}

/// An item's cost, which is 1 on average, by its place between 0 and 1.
type Profile = fn(f64) -> f64;

pub fn run(options: &Options) -> Result<()> {
    println!("Simulated: the share of the threads' time that is spent on items.\n");
    table::header(&["threads", "even", "rising", "all in the first eighth"]);
    let profiles: [Profile; 3] = [|_| 1.0, |place| 2.0 * place, |place| if place < 0.125 { 8.0 } else { 0.0 }];
    for &threads in &options.threads {
        let mut row = vec![threads.to_string()];
        for profile in profiles {
            row.push(format!("{:.0}%", 100.0 * in_child(|| efficiency(threads, options.item_ms, profile))?));
        }
        table::row(&row);
    }
    Ok(())
}

fn efficiency(threads: usize, item_ms: f64, profile: Profile) -> f64 {
    let (items, start) = (ITEMS_PER_THREAD * threads, Instant::now());
    let busy = reduce(Policy::threads(threads).chunk(1).on(0..items), Sum, |item| {
        let seconds = profile(item as f64 / items as f64) * item_ms / 1e3;
        sleep(Duration::from_secs_f64(seconds));
        seconds
    });
    busy / start.elapsed().as_secs_f64() / threads as f64
}
