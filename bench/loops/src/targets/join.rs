//! Recursive fork-join against serial code, rayon and chili.

use std::hint::black_box;
use std::num::NonZeroUsize;
use std::time::Duration;

use anyhow::Result;
use clap::Args;

use super::recursions::{Fork, Node, Recursion};
use crate::kernels::data::generate;
use crate::measure::batch::Batch;
use crate::measure::child::in_child;
use crate::measure::load::busy_processes;
use crate::measure::stats::interleaved_medians;
use crate::peers::{chili_scope, start_rayon};
use crate::table;

#[derive(Args)]
pub struct Options {
    /// How long a batch of runs lasts
    #[arg(long, default_value = "200")]
    batch_ms: u64,
    /// Batches for each contestant, of which the median counts
    #[arg(long, default_value = "3")]
    rounds: NonZeroUsize,
    /// Number of busy processes to run beside
    #[arg(long, default_value = "0")]
    load: usize,
}

pub fn run(options: &Options) -> Result<()> {
    let _busy = busy_processes(options.load)?;
    println!("Nanoseconds per run. Above 1x, trimtab is the faster.\n");
    table::header(&["work", "serial", "rayon", "chili", "trimtab", "rayon / trimtab", "best peer / trimtab"]);
    for n in [12, 32] {
        compare(format!("fib({n})"), &Recursion::Fib(n), options)?;
    }
    for layers in [10, 23] {
        compare(format!("tree sum, {layers} layers"), &Recursion::TreeSum(Node::tree(layers)), options)?;
    }
    for len in [1000, 1_000_000] {
        let mut random = fastrand::Rng::with_seed(1);
        compare(format!("quicksort, {len:e}"), &Recursion::Quicksort(generate(len, |_| random.u32(..))), options)?;
    }
    Ok(())
}

fn compare(name: String, work: &Recursion, options: &Options) -> Result<()> {
    let batch = Batch::lasting(Duration::from_millis(options.batch_ms));
    let expected = work.run::<Serial>(&mut ());
    let times @ [serial, rayon, chili, trimtab] = interleaved_medians(options.rounds, |turn| {
        in_child(|| match turn {
            0 => time::<Serial>(work, &mut (), batch, expected),
            1 => {
                start_rayon();
                time::<Rayon>(work, &mut (), batch, expected)
            }
            2 => time::<Chili>(work, &mut chili_scope(), batch, expected),
            _ => time::<Trimtab>(work, &mut (), batch, expected),
        })
    })?;
    let mut row = vec![name];
    row.extend(times.map(table::nanos));
    row.extend([rayon, serial.min(rayon).min(chili)].map(|peer| table::speedup(peer, trimtab)));
    table::row(&row);
    Ok(())
}

fn time<F: Fork>(work: &Recursion, scope: &mut F::Scope<'_>, batch: Batch, expected: u64) -> f64 {
    let (timing, result) = batch.time(|| black_box(work).run::<F>(scope));
    assert_eq!(result, expected, "{} differs from serial code", std::any::type_name::<F>());
    timing.nanos_per_launch
}

fn one_after_the_other<A, B>(a: impl FnOnce() -> A, b: impl FnOnce() -> B) -> (A, B) {
    (a(), b())
}

macro_rules! forks_without_scope {
    ($($name:ident => $join:path),*) => {$(
        struct $name;

        impl Fork for $name {
            type Scope<'s> = ();

            #[inline]
            fn join<A: Send, B: Send>(
                _: &mut (),
                a: impl FnOnce(&mut ()) -> A + Send,
                b: impl FnOnce(&mut ()) -> B + Send,
            ) -> (A, B) {
                $join(|| a(&mut ()), || b(&mut ()))
            }
        }
    )*};
}

forks_without_scope!(Serial => one_after_the_other, Rayon => rayon::join, Trimtab => trimtab::join);

struct Chili;

impl Fork for Chili {
    type Scope<'s> = chili::Scope<'s>;

    /// chili runs its second closure first, so they are swapped to walk memory in the same order as the others.
    #[inline]
    fn join<A: Send, B: Send>(
        scope: &mut Self::Scope<'_>,
        a: impl FnOnce(&mut Self::Scope<'_>) -> A + Send,
        b: impl FnOnce(&mut Self::Scope<'_>) -> B + Send,
    ) -> (A, B) {
        let (b, a) = scope.join(b, a);
        (a, b)
    }
}
