//! Inputs and outputs.

use std::ptr::NonNull;

use nix::sys::mman::{MmapAdvise, madvise};

const HUGE_PAGE: usize = 2 << 20;

/// An empty vector whose room is on huge pages if it is large, which makes filling it and forking far quicker.
pub fn with_capacity<T>(capacity: usize) -> Vec<T> {
    let mut values = Vec::<T>::with_capacity(capacity);
    let start = values.as_mut_ptr().cast::<u8>();
    let skipped = start.align_offset(HUGE_PAGE);
    let bytes = (capacity * size_of::<T>()).saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
    if let Some(first_page) = NonNull::new(start.wrapping_add(skipped)).filter(|_| bytes > 0) {
        // SAFETY: the pages lie within the vector's allocation, and this advice changes no contents.
        let _ = unsafe { madvise(first_page.cast(), bytes, MmapAdvise::MADV_HUGEPAGE) };
    }
    values
}

pub fn generate<T>(len: usize, value_at: impl FnMut(usize) -> T) -> Vec<T> {
    let mut values = with_capacity(len);
    values.extend((0..len).map(value_at));
    values
}

/// Random sixteenths in (0, 1]. Sums of them and of their products are exact in any order, so results are compared
/// bit for bit, where a tolerance would hide one element missed in a hundred million.
pub fn sixteenths(len: usize, seed: u64) -> Vec<f64> {
    let mut random = fastrand::Rng::with_seed(seed);
    generate(len, |_| f64::from(random.u8(1..=16)) / 16.0)
}

/// Room for a kernel's output. The parent reserves it, so that it has the same address for every contestant.
pub struct Output<T> {
    values: Vec<T>,
    len: usize,
}

impl<T: Copy + From<u8>> Output<T> {
    pub fn reserve(len: usize) -> Output<T> {
        Output { values: with_capacity(len), len }
    }

    /// Writes to every page, so that no fault is timed and a value that a contestant skips shows.
    pub fn touched(&mut self) -> &mut [T] {
        self.values.clear();
        self.values.resize(self.len, u8::MAX.into());
        &mut self.values
    }
}
