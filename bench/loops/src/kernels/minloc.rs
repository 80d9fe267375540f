//! The least value and its place.

use std::ops::Range;

use rayon::prelude::*;

use super::{Answer, Kernel, data};
use crate::peers::Splitter;

const NOTHING_YET: Answer = Answer::of(f64::INFINITY);

pub struct MinLoc {
    x: Vec<f64>,
}

fn lesser(a: Answer, b: Answer) -> Answer {
    if b.value < a.value { b } else { a }
}

impl MinLoc {
    fn part(&self, range: Range<usize>) -> Answer {
        self.x[range.clone()].iter().zip(range).map(|(&value, index)| Answer { value, index }).fold(NOTHING_YET, lesser)
    }
}

impl Kernel for MinLoc {
    type Value = f64;

    fn new(size: usize) -> MinLoc {
        // With all 52 bits random the least is unique, so nobody has to break ties.
        let mut random = fastrand::Rng::with_seed(1);
        MinLoc { x: data::generate(size, |_| random.f64()) }
    }

    fn output_len(&self) -> usize {
        0
    }

    fn items(&self) -> usize {
        self.x.len()
    }

    fn serial(&self, _: &mut [f64]) -> Answer {
        self.part(0..self.x.len())
    }

    fn rayon(&self, _: &mut [f64], min_len: usize) -> Answer {
        let places = self.x.par_iter().enumerate().with_min_len(min_len);
        places.map(|(index, &value)| Answer { value, index }).reduce(|| NOTHING_YET, lesser)
    }

    fn split(&self, _: &mut [f64], splitter: &mut impl Splitter) -> Answer {
        splitter.reduce(self.x.len(), NOTHING_YET, |range| self.part(range), lesser)
    }

    fn trimtab(&self, _: &mut [f64]) -> Answer {
        trimtab::reduce(&self.x, trimtab::MinLoc, |x| *x).map_or(NOTHING_YET, |(value, index)| Answer { value, index })
    }
}
