//! How long, and how, a thread stays awake while it waits.

use std::hint::spin_loop;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::clock::now_ns;

/// What a waiting thread does before it sleeps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Patience {
    /// How long it stays awake.
    pub awake_ns: u64,
    /// Whether it offers its core to other threads meanwhile.
    pub yields: bool,
}

/// A [`Patience`] that waiters re-read as they wait, so that a change reaches them at once.
#[derive(Default)]
pub struct SharedPatience(AtomicU64);

/// Looks between two readings of the clock: about a microsecond.
pub const LOOKS: u32 = 32;

impl SharedPatience {
    pub const fn new() -> SharedPatience {
        SharedPatience(AtomicU64::new(0))
    }

    #[inline]
    pub fn get(&self) -> Patience {
        let bits = self.0.load(Relaxed);
        Patience { awake_ns: bits >> 1, yields: bits & 1 == 1 }
    }

    #[inline]
    pub fn set(&self, patience: Patience) {
        let bits = patience.awake_ns.min(u64::MAX >> 1) << 1 | u64::from(patience.yields);
        if self.0.load(Relaxed) != bits {
            self.0.store(bits, Relaxed);
        }
    }

    /// Polls `ready` for as long as patience lasts, and says whether it came true.
    #[inline]
    pub fn poll(&self, mut ready: impl FnMut() -> bool) -> bool {
        let mut began = 0;
        loop {
            let patience = self.get();
            if patience.awake_ns == 0 {
                return ready();
            }
            if patience.yields {
                if ready() {
                    return true;
                }
                std::thread::yield_now();
            } else if spin(LOOKS, &mut ready) {
                return true;
            }
            let now = now_ns();
            if began == 0 {
                began = now;
            } else if now - began > patience.awake_ns {
                return ready();
            }
        }
    }
}

/// Looks at `ready` up to `looks` times.
#[inline]
pub fn spin(looks: u32, mut ready: impl FnMut() -> bool) -> bool {
    for _ in 0..looks {
        if ready() {
            return true;
        }
        spin_loop();
    }
    false
}
