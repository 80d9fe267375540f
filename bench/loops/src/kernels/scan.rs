//! Inclusive prefix sums. No peer has a scan, so each sums blocks in one pass and scans them in a second.

use rayon::prelude::*;
use trimtab::Sum;

use super::{Answer, Kernel, data};
use crate::peers::Splitter;

const BLOCK: usize = 1024;

pub struct Scan {
    x: Vec<f64>,
}

fn scan_from(mut total: f64, x: &[f64], out: &mut [f64]) -> f64 {
    for (out, x) in out.iter_mut().zip(x) {
        total += x;
        *out = total;
    }
    total
}

/// Turns the sum of each block into the sum of all blocks before it, and returns the total.
fn sums_to_offsets(sums: &mut [f64]) -> f64 {
    sums.iter_mut().fold(0.0, |total, sum| total + std::mem::replace(sum, total))
}

impl Kernel for Scan {
    type Value = f64;

    fn new(size: usize) -> Scan {
        Scan { x: data::sixteenths(size, 1) }
    }

    fn output_len(&self) -> usize {
        self.x.len()
    }

    fn items(&self) -> usize {
        self.x.len().div_ceil(BLOCK)
    }

    fn serial(&self, out: &mut [f64]) -> Answer {
        Answer::of(scan_from(0.0, &self.x, out))
    }

    fn rayon(&self, out: &mut [f64], min_len: usize) -> Answer {
        let blocks = self.x.par_chunks(BLOCK).with_min_len(min_len);
        let mut offsets: Vec<f64> = blocks.clone().map(|x| x.iter().sum()).collect();
        let total = sums_to_offsets(&mut offsets);
        blocks.zip(out.par_chunks_mut(BLOCK)).zip(&offsets).for_each(|((x, out), &offset)| {
            scan_from(offset, x, out);
        });
        Answer::of(total)
    }

    fn split(&self, out: &mut [f64], splitter: &mut impl Splitter) -> Answer {
        let mut offsets = vec![0.0; self.items()];
        splitter.for_parts(&mut offsets, 1, |first, sums| {
            for (sum, x) in sums.iter_mut().zip(self.x[first * BLOCK..].chunks(BLOCK)) {
                *sum = x.iter().sum();
            }
        });
        let total = sums_to_offsets(&mut offsets);
        splitter.for_parts(out, BLOCK, |first, out| {
            scan_from(offsets[first], &self.x[first * BLOCK..], out);
        });
        Answer::of(total)
    }

    fn trimtab(&self, out: &mut [f64]) -> Answer {
        Answer::of(trimtab::scan(&self.x, out, Sum, |x| *x))
    }
}
