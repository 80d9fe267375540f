//! A sparse matrix in compressed rows times a vector. The size is the number of non-zeros.

use rayon::prelude::*;

use super::{Answer, Kernel, data};
use crate::peers::Splitter;

const MEAN_ROW_LEN: usize = 10;
/// The first fraction `f` of the rows holds `f` to this power of the non-zeros: half of them in the first tenth.
const SKEW: f64 = 0.3;
/// Columns lie this near the diagonal, as after reordering, so that cache misses do not drown the skew.
const BAND: usize = 4096;

pub struct Spmv {
    row_starts: Vec<usize>,
    columns: Vec<u32>,
    values: Vec<f64>,
    x: Vec<f64>,
}

impl Spmv {
    #[inline]
    fn row(&self, i: usize) -> f64 {
        let entries = self.row_starts[i]..self.row_starts[i + 1];
        self.values[entries.clone()].iter().zip(&self.columns[entries]).map(|(a, &j)| a * self.x[j as usize]).sum()
    }

    fn part(&self, first: usize, y: &mut [f64]) {
        for (i, y) in y.iter_mut().enumerate() {
            *y = self.row(first + i);
        }
    }
}

impl Kernel for Spmv {
    type Value = f64;

    fn new(size: usize) -> Spmv {
        let rows = size.div_ceil(MEAN_ROW_LEN);
        let row_starts = data::generate(rows + 1, |i| (size as f64 * (i as f64 / rows as f64).powf(SKEW)) as usize);
        let mut random = fastrand::Rng::with_seed(3);
        let mut columns = data::with_capacity(size);
        for i in 0..rows {
            let band = i.saturating_sub(BAND) as u32..rows.min(i + BAND) as u32;
            columns.resize_with(row_starts[i + 1], || random.u32(band.clone()));
        }
        Spmv { row_starts, columns, values: data::sixteenths(size, 1), x: data::sixteenths(rows, 2) }
    }

    fn output_len(&self) -> usize {
        self.x.len()
    }

    fn items(&self) -> usize {
        self.x.len()
    }

    fn serial(&self, y: &mut [f64]) -> Answer {
        self.part(0, y);
        Answer::NONE
    }

    fn rayon(&self, y: &mut [f64], min_len: usize) -> Answer {
        y.par_iter_mut().enumerate().with_min_len(min_len).for_each(|(i, y)| *y = self.row(i));
        Answer::NONE
    }

    fn split(&self, y: &mut [f64], splitter: &mut impl Splitter) -> Answer {
        splitter.for_parts(y, 1, |first, y| self.part(first, y));
        Answer::NONE
    }

    fn trimtab(&self, y: &mut [f64]) -> Answer {
        trimtab::forall(trimtab::indexed(y), |(i, y)| *y = self.row(i));
        Answer::NONE
    }
}
