//! A five-point average over the inside of a square grid.

use rayon::prelude::*;
use trimtab::{View, ViewMut};

use super::{Answer, Kernel, data};
use crate::peers::Splitter;

pub struct Stencil {
    u: Vec<f64>,
    rows: usize,
    cols: usize,
}

impl Stencil {
    fn inner_rows<'v>(&self, v: &'v mut [f64]) -> &'v mut [f64] {
        &mut v[self.cols..(self.rows - 1) * self.cols]
    }

    /// Slices of one known length let the compiler drop the bounds checks and vectorise.
    fn row(&self, i: usize, v: &mut [f64]) {
        let v = &mut v[1..self.cols - 1];
        let shifted = |i: usize, j: usize| &self.u[i * self.cols + j..][..v.len()];
        let (north, south) = (shifted(i - 1, 1), shifted(i + 1, 1));
        let (west, centre, east) = (shifted(i, 0), shifted(i, 1), shifted(i, 2));
        for j in 0..v.len() {
            v[j] = 0.2 * (centre[j] + north[j] + south[j] + west[j] + east[j]);
        }
    }

    fn part(&self, first: usize, inner_rows: &mut [f64]) {
        for (i, v) in inner_rows.chunks_mut(self.cols).enumerate() {
            self.row(first + i + 1, v);
        }
    }
}

impl Kernel for Stencil {
    type Value = f64;

    fn new(size: usize) -> Stencil {
        let cols = size.isqrt().max(3);
        let rows = (size / cols).max(3);
        Stencil { u: data::sixteenths(rows * cols, 1), rows, cols }
    }

    fn output_len(&self) -> usize {
        self.u.len()
    }

    fn items(&self) -> usize {
        self.rows - 2
    }

    fn serial(&self, v: &mut [f64]) -> Answer {
        self.part(0, self.inner_rows(v));
        Answer::NONE
    }

    fn rayon(&self, v: &mut [f64], min_len: usize) -> Answer {
        let rows = self.inner_rows(v).par_chunks_mut(self.cols).enumerate();
        rows.with_min_len(min_len).for_each(|(i, v)| self.row(i + 1, v));
        Answer::NONE
    }

    fn split(&self, v: &mut [f64], splitter: &mut impl Splitter) -> Answer {
        splitter.for_parts(self.inner_rows(v), self.cols, |first, v| self.part(first, v));
        Answer::NONE
    }

    fn trimtab(&self, v: &mut [f64]) -> Answer {
        let Stencil { rows, cols, .. } = *self;
        let u = View::new(self.u.as_slice(), [rows, cols]);
        let mut v = ViewMut::new(v, [rows, cols]);
        trimtab::forall((v.window([1..rows - 1, 1..cols - 1]), u.windows([3, 3])), |(v, u)| {
            *v = 0.2 * (u[[1, 1]] + u[[0, 1]] + u[[2, 1]] + u[[1, 0]] + u[[1, 2]]);
        });
        Answer::NONE
    }
}
