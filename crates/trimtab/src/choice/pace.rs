//! Which scopes of a settled context are timed. They are drawn at random, so threads share no counter, and the sample
//! cannot fall in step with a pattern of the program's.

use std::cell::Cell;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

/// Long enough that timing one scope, under the lock, is a negligible share of it.
const INTERVAL_NS: u64 = 50_000;

/// One scope in 2 to this power is timed.
pub type Rarity = u32;
pub const EVERY_SCOPE: Rarity = 0;
/// Bounds how many scopes pass before one shows that they have become slow.
pub const RAREST: Rarity = 11;

#[inline]
pub fn is_drawn(rarity: Rarity) -> bool {
    thread_local!(static STATE: Cell<u32> = const { Cell::new(0) });
    let state = match STATE.get() {
        0 => seed(),
        state => state,
    };
    let next = state.wrapping_mul(747_796_405).wrapping_add(2_891_336_453);
    STATE.set(next);
    u64::from(next) >> (32 - rarity) == 0
}

/// Differs between threads, or those that live for only a few scopes would all skip the same ones.
#[cold]
fn seed() -> u32 {
    static THREADS: AtomicU32 = AtomicU32::new(1);
    THREADS.fetch_add(1, Relaxed).wrapping_mul(0x9e37_79b9)
}

/// The next rarity, after a scope of `scope_ns` that ended `gap_ns` after the choice's previous timed one. It aims at
/// one timed scope per interval over all threads, but long scopes can afford to be timed more often.
pub fn adjust(rarity: Rarity, scope_ns: u64, gap_ns: u64) -> Rarity {
    let paced = if gap_ns < INTERVAL_NS { rarity + 1 } else { rarity.saturating_sub((gap_ns / INTERVAL_NS).ilog2()) };
    paced.min((2 * INTERVAL_NS / scope_ns.max(1)).max(1).ilog2()).min(RAREST)
}
