//! Stands in for the pool's `sync`: loom's atomics, a futex, and a tree narrow enough to have two levels.

use std::num::NonZeroU32;
use std::ptr;

pub use loom::sync::atomic::{AtomicU32, AtomicU64, AtomicUsize, Ordering, fence};
use loom::sync::{Condvar, Mutex};
pub use loom::thread::{Thread, current, park};

pub const FAN_IN: u32 = 2;

/// Loom treats `SeqCst` accesses as acquire and release, but models the fence in full.
pub fn store_load_order() {
    fence(Ordering::SeqCst);
}

struct Sleeper {
    word: usize,
    bits: u32,
    woken: bool,
}

#[derive(Default)]
struct Kernel {
    /// Everyone who has slept, oldest first.
    sleepers: Mutex<Vec<Sleeper>>,
    wakes: Condvar,
}

loom::lazy_static! {
    static ref KERNEL: Kernel = Kernel::default();
}

/// Called before any thread starts, since a lazy start would order its first user before the others.
pub fn start_kernel() {
    let _ = &*KERNEL;
}

/// Never returns early, so that a lost wake-up is a deadlock.
pub fn sleep_on(word: &AtomicU32, expected: u32, bits: NonZeroU32) {
    let mut sleepers = KERNEL.sleepers.lock().unwrap();
    if word.load(Ordering::Relaxed) != expected {
        return;
    }
    let me = sleepers.len();
    sleepers.push(Sleeper { word: ptr::from_ref(word).addr(), bits: bits.get(), woken: false });
    while !sleepers[me].woken {
        sleepers = KERNEL.wakes.wait(sleepers).unwrap();
    }
}

pub fn wake(word: &AtomicU32, count: u32, bits: NonZeroU32) -> bool {
    let mut sleepers = KERNEL.sleepers.lock().unwrap();
    let waits = |one: &&mut Sleeper| !one.woken && one.word == ptr::from_ref(word).addr() && one.bits & bits.get() != 0;
    let mut found = false;
    for sleeper in sleepers.iter_mut().filter(waits).take(count as usize) {
        (sleeper.woken, found) = (true, true);
    }
    if found {
        KERNEL.wakes.notify_all();
    }
    found
}
