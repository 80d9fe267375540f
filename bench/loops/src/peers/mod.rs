//! The other libraries. chili and ForkUnion work on whole slices, so their inner loops are the serial ones.

mod chili;
mod forkunion;

use std::num::NonZeroUsize;
use std::ops::Range;

pub use self::chili::{Chili, chili_scope};
pub use self::forkunion::ForkUnion;
use crate::kernels::Answer;

pub fn all_threads() -> usize {
    std::thread::available_parallelism().map_or(1, NonZeroUsize::get)
}

/// Returns once all of rayon's threads are up.
pub fn start_rayon() {
    rayon::broadcast(|_| ());
}

/// How finely a peer divides a loop.
#[derive(Clone, Copy, PartialEq)]
pub enum Grain {
    /// One part for each thread, which is ForkUnion's static form.
    Even,
    /// Parts of about this many items: rayon's `with_min_len`, chili's leaf, or a task of ForkUnion's dynamic form.
    Items(usize),
}

impl Grain {
    pub fn items_per_part(self, items: usize, threads: usize) -> usize {
        match self {
            Grain::Even => (items / threads).max(1),
            Grain::Items(count) => count,
        }
    }
}

/// Runs the parts of a loop in parallel.
pub trait Splitter {
    /// Calls `body` with parts of `out` and the number of their first item. An item is `item_len` values.
    fn for_parts<T: Send>(&mut self, out: &mut [T], item_len: usize, body: impl Fn(usize, &mut [T]) + Sync);

    /// Combines, in any order, the answers for parts of `0..len`.
    fn reduce(
        &mut self,
        len: usize,
        identity: Answer,
        body: impl Fn(Range<usize>) -> Answer + Sync,
        combine: impl Fn(Answer, Answer) -> Answer + Sync,
    ) -> Answer;
}
