//! STREAM's triad, `a = b + s * c`.

use rayon::prelude::*;

use super::{Answer, Kernel, Resizable, data};
use crate::peers::Splitter;

pub struct Triad {
    b: Vec<f64>,
    c: Vec<f64>,
    s: f64,
}

impl Triad {
    fn part(&self, first: usize, a: &mut [f64]) {
        let s = self.s;
        for ((a, b), c) in a.iter_mut().zip(&self.b[first..]).zip(&self.c[first..]) {
            *a = b + s * c;
        }
    }
}

impl Kernel for Triad {
    type Value = f64;

    fn new(size: usize) -> Triad {
        Triad { b: data::sixteenths(size, 1), c: data::sixteenths(size, 2), s: 3.0 }
    }

    fn output_len(&self) -> usize {
        self.b.len()
    }

    fn items(&self) -> usize {
        self.b.len()
    }

    fn serial(&self, a: &mut [f64]) -> Answer {
        self.part(0, a);
        Answer::NONE
    }

    fn rayon(&self, a: &mut [f64], min_len: usize) -> Answer {
        let s = self.s;
        (a, &self.b, &self.c).into_par_iter().with_min_len(min_len).for_each(move |(a, b, c)| *a = b + s * c);
        Answer::NONE
    }

    fn split(&self, a: &mut [f64], splitter: &mut impl Splitter) -> Answer {
        splitter.for_parts(a, 1, |first, a| self.part(first, a));
        Answer::NONE
    }

    fn trimtab(&self, a: &mut [f64]) -> Answer {
        let (b, c, s) = (&self.b, &self.c, self.s);
        trimtab::forall((a, b, c), |(a, b, c)| *a = b + s * c);
        Answer::NONE
    }
}

impl Resizable for Triad {
    fn trimtab_at(&self, size: usize, a: &mut [f64]) -> Answer {
        let s = self.s;
        trimtab::forall((&mut a[..size], &self.b[..size], &self.c[..size]), |(a, b, c)| *a = b + s * c);
        Answer::NONE
    }
}
