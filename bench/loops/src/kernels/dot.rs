//! The dot product.

use std::ops::Range;

use rayon::prelude::*;
use trimtab::Sum;

use super::{Answer, Kernel, Resizable, data};
use crate::peers::Splitter;

pub struct Dot {
    x: Vec<f64>,
    y: Vec<f64>,
}

impl Dot {
    fn part(&self, range: Range<usize>) -> Answer {
        Answer::of(self.x[range.clone()].iter().zip(&self.y[range]).map(|(x, y)| x * y).sum())
    }
}

impl Kernel for Dot {
    type Value = f64;

    fn new(size: usize) -> Dot {
        Dot { x: data::sixteenths(size, 1), y: data::sixteenths(size, 2) }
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
        Answer::of(self.x.par_iter().zip(&self.y).with_min_len(min_len).map(|(x, y)| x * y).sum())
    }

    fn split(&self, _: &mut [f64], splitter: &mut impl Splitter) -> Answer {
        splitter.reduce(self.x.len(), Answer::of(0.0), |range| self.part(range), |a, b| Answer::of(a.value + b.value))
    }

    fn trimtab(&self, _: &mut [f64]) -> Answer {
        Answer::of(trimtab::reduce((&self.x, &self.y), Sum, |(x, y)| x * y))
    }
}

impl Resizable for Dot {
    fn trimtab_at(&self, size: usize, _: &mut [f64]) -> Answer {
        Answer::of(trimtab::reduce((&self.x[..size], &self.y[..size]), Sum, |(x, y)| x * y))
    }
}
