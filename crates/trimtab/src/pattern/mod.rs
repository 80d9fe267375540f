//! What a loop does, apart from how it runs.

mod collect;
mod forall;
mod join;
mod reduce;
mod scan;

pub use collect::{collect, try_collect, try_forall};
pub use forall::forall;
pub use join::join;
pub use reduce::reduce;
pub use scan::{exclusive_scan, exclusive_scan_in_place, scan, scan_in_place};

/// With fewer blocks than this for each thread, blocks cannot be shared evenly. The values are then computed item by
/// item, and combined afterwards in the same order as ever.
const BLOCKS_PER_THREAD: usize = 4;

/// The positions of block `number`.
#[inline]
fn block_at(number: usize, block: usize, len: usize) -> std::ops::Range<usize> {
    number * block..number * block + block.min(len - number * block)
}
