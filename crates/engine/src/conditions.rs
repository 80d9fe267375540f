//! The current [`Context`] in one word, which every launch reads and only a change writes.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use trimtab_space::Context;

#[repr(align(128))]
pub struct Conditions(AtomicU64);

/// One value of the word.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Reading(u64);

const STARVED: u64 = 1 << 61;
const CONTENDED: u64 = 1 << 62;
/// The sentinel has stopped ticking, and the next launch must wake it.
#[cfg(feature = "regions")]
const DOZING: u64 = 1 << 63;

impl Conditions {
    pub const fn new() -> Conditions {
        Conditions(AtomicU64::new(0))
    }

    #[inline]
    pub fn read(&self) -> Reading {
        Reading(self.0.load(Relaxed))
    }

    pub fn publish(&self, context: Context) {
        let flags = (u64::from(context.contended) * CONTENDED) | (u64::from(context.starved) * STARVED);
        let word = u64::from(context.cores) | u64::from(context.free) << 32 | flags;
        if self.0.load(Relaxed) != word {
            self.0.store(word, Relaxed);
        }
    }

    #[cfg(feature = "regions")]
    pub fn set_dozing(&self, dozing: bool) {
        if dozing {
            self.0.fetch_or(DOZING, Relaxed)
        } else {
            self.0.fetch_and(!DOZING, Relaxed)
        };
    }
}

impl Reading {
    /// Differs from every real reading.
    #[cfg(feature = "regions")]
    pub const NEVER: Reading = Reading(u64::MAX);

    pub fn context(self) -> Context {
        let free = ((self.0 & (STARVED - 1)) >> 32) as u32;
        Context {
            cores: (self.0 as u32).max(1),
            free: free.max(1),
            contended: self.0 & CONTENDED != 0,
            starved: self.0 & STARVED != 0,
        }
    }

    #[cfg(feature = "regions")]
    pub fn is_dozing(self) -> bool {
        self.0 & DOZING != 0
    }
}
