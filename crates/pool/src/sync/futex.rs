//! What the protocols of teams need besides.

use std::num::NonZeroU32;
pub use std::sync::atomic::{AtomicU32, AtomicU64, fence};

use rustix::thread::futex::{self, Flags};

use crate::protocol::lock::{Guarded, Lock};

/// How many arrivals one counter of the barrier tree takes.
pub const FAN_IN: u32 = 8;

/// Sleeps while `word` holds `expected`, until a wake that shares a bit with `bits`. May return early.
/// These are raw system calls, so the program's `errno` is left alone.
pub fn sleep_on(word: &AtomicU32, expected: u32, bits: NonZeroU32) {
    let _ = futex::wait_bitset(word, Flags::PRIVATE, expected, None, bits);
}

/// Wakes up to `count` sleepers and says whether there was one.
pub fn wake(word: &AtomicU32, count: u32, bits: NonZeroU32) -> bool {
    futex::wake_bitset(word, Flags::PRIVATE, count, bits).is_ok_and(|woken| woken > 0)
}

// Constant constructors, which loom's atomics do not have.
impl Lock {
    /// A free lock.
    pub const fn new() -> Lock {
        Lock(AtomicU32::new(0))
    }
}

impl<T> Guarded<T> {
    /// Guards `value`.
    pub const fn new(value: T) -> Guarded<T> {
        Guarded { lock: Lock::new(), value: std::cell::UnsafeCell::new(value) }
    }
}
