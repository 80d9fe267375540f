//! The loops, each written once for every library.

pub mod data;
mod dot;
mod mandelbrot;
mod minloc;
mod scan;
mod spmv;
mod stencil;
mod triad;

pub use self::{
    dot::Dot, mandelbrot::Mandelbrot, minloc::MinLoc, scan::Scan, spmv::Spmv, stencil::Stencil, triad::Triad,
};
use crate::peers::Splitter;

pub trait Kernel: Sync {
    /// What the output holds.
    type Value: Copy + From<u8> + Into<f64>;

    fn new(size: usize) -> Self;
    fn output_len(&self) -> usize;
    /// How many things the peers share out: elements, rows or blocks.
    fn items(&self) -> usize;

    fn serial(&self, out: &mut [Self::Value]) -> Answer;
    /// A `min_len` of 1 is rayon's default.
    fn rayon(&self, out: &mut [Self::Value], min_len: usize) -> Answer;
    fn split(&self, out: &mut [Self::Value], splitter: &mut impl Splitter) -> Answer;
    fn trimtab(&self, out: &mut [Self::Value]) -> Answer;
}

/// A kernel that can be launched at any size up to the one it was built for.
pub trait Resizable: Kernel {
    fn trimtab_at(&self, size: usize, out: &mut [Self::Value]) -> Answer;
}

/// What a launch returns, beside what it writes.
#[derive(Clone, Copy)]
pub struct Answer {
    pub value: f64,
    pub index: usize,
}

impl Answer {
    pub const NONE: Answer = Answer::of(0.0);

    pub const fn of(value: f64) -> Answer {
        Answer { value, index: 0 }
    }

    /// Depends on this answer, and on every value of `out` and its place.
    pub fn checksum(self, out: &[impl Copy + Into<f64>]) -> u64 {
        // Short fractions differ only in their top bits, which a multiplication would mostly push out.
        let fold = |value: f64| value.to_bits() ^ (value.to_bits() >> 32);
        let terms = out.iter().enumerate().map(|(i, &value)| fold(value.into()).wrapping_mul(2 * i as u64 + 1));
        terms.fold(fold(self.value) ^ self.index as u64, u64::wrapping_add)
    }
}
