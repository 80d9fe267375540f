//! What a settled serial launch costs over the plain loop. Lost vectorisation shows at the larger sizes.

use std::hint::black_box;
use std::num::NonZeroUsize;
use std::time::Duration;

use anyhow::Result;
use clap::Args;
use trimtab::{Sum, forall, indexed, reduce};

use crate::kernels::data::sixteenths;
use crate::measure::batch::Batch;
use crate::measure::child::in_child;
use crate::measure::stats::interleaved_medians;
use crate::table;

const SETTLING: Duration = Duration::from_millis(100);
/// Short, so that both loops meet the same noise.
const BATCH: Duration = Duration::from_millis(2);

#[derive(Args)]
pub struct Options {
    #[arg(long, value_delimiter = ',', default_value = "1,8,32,100,1000")]
    sizes: Vec<usize>,
    /// Batches of each loop, of which the median counts
    #[arg(long, default_value = "51")]
    rounds: NonZeroUsize,
}

struct Arrays {
    a: Vec<f64>,
    b: Vec<f64>,
    c: Vec<f64>,
    s: f64,
}

type Loop = fn(&mut Arrays);

const LOOPS: [(&str, [Loop; 2]); 3] = [
    ("forall, zip", [plain_zip, trimtab_zip]),
    ("forall, indexed", [plain_indexed, trimtab_indexed]),
    ("reduce", [plain_reduce, trimtab_reduce]),
];

fn plain_zip(&mut Arrays { ref mut a, ref b, ref c, s }: &mut Arrays) {
    for ((a, b), c) in a.iter_mut().zip(b).zip(c) {
        *a = b + s * c;
    }
}

fn trimtab_zip(&mut Arrays { ref mut a, ref b, ref c, s }: &mut Arrays) {
    forall((a, b, c), |(a, b, c)| *a = b + s * c);
}

fn plain_indexed(&mut Arrays { ref mut a, ref b, ref c, s }: &mut Arrays) {
    for (i, a) in a.iter_mut().enumerate() {
        *a = b[i] + s * c[i];
    }
}

fn trimtab_indexed(&mut Arrays { ref mut a, ref b, ref c, s }: &mut Arrays) {
    forall(indexed(a.as_mut_slice()), |(i, a)| *a = b[i] + s * c[i]);
}

fn plain_reduce(arrays: &mut Arrays) {
    black_box::<f64>(arrays.b.iter().zip(&arrays.c).map(|(b, c)| b * c).sum());
}

fn trimtab_reduce(arrays: &mut Arrays) {
    black_box::<f64>(reduce((&arrays.b, &arrays.c), Sum, |(b, c)| b * c));
}

pub fn run(options: &Options) -> Result<()> {
    table::header(&["loop", "size", "plain, ns", "trimtab, ns", "difference, ns"]);
    for (name, pair) in LOOPS {
        for &size in &options.sizes {
            let [plain, trimtab] = in_child(|| time_pair(pair, size, options.rounds))?;
            let difference = format!("{:+.1}", trimtab - plain);
            table::row(&[name.into(), size.to_string(), table::nanos(plain), table::nanos(trimtab), difference]);
        }
    }
    Ok(())
}

fn time_pair(pair: [Loop; 2], size: usize, rounds: NonZeroUsize) -> [f64; 2] {
    let mut arrays = Arrays { a: sixteenths(size, 0), b: sixteenths(size, 1), c: sixteenths(size, 2), s: 3.0 };
    let mut time = |body: Loop, span| Batch::lasting(span).time(|| body(black_box(&mut arrays))).0.nanos_per_launch;
    time(pair[1], SETTLING);
    interleaved_medians(rounds, |turn| Ok(time(pair[turn], BATCH))).expect("timing cannot fail")
}
