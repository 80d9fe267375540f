//! Sleeping until a condition holds, at no cost to the waker while nobody sleeps.

use std::num::NonZeroU32;

use crate::sync::{self, AtomicU32, Ordering::SeqCst};

/// Says which sleepers a wake is for. Keys may collide, which only causes a needless wake.
#[derive(Clone, Copy, Debug)]
pub struct Key(NonZeroU32);

impl Key {
    /// Matches every key.
    pub const ANY: Key = Key(NonZeroU32::MAX);
    /// Members that wait at a barrier.
    pub const BARRIER: Key = Key(NonZeroU32::new(1 << 31).unwrap());

    /// The key of those who wait for `what`.
    pub fn of(what: u64) -> Key {
        Key(NonZeroU32::new(1 << (what % 31)).unwrap_or(NonZeroU32::MAX))
    }

    /// Also matches [`Key::BARRIER`].
    pub fn or_barrier(self) -> Key {
        Key(self.0 | Key::BARRIER.0)
    }
}

/// An event count.
#[derive(Default)]
pub struct Event {
    /// Raised by a waker that saw a sleeper, so that a sleeper on its way down does not sleep.
    wakes: AtomicU32,
    /// Raised by a sleeper before its last look at the condition.
    sleepers: AtomicU32,
}

impl Event {
    /// Sleeps once, unless `ready` holds. Returns what `ready` said.
    pub fn sleep_unless(&self, key: Key, ready: impl FnOnce() -> bool) -> bool {
        let wakes = self.wakes.load(SeqCst);
        self.sleepers.fetch_add(1, SeqCst);
        sync::fence(SeqCst);
        let ready = ready();
        if !ready {
            sync::sleep_on(&self.wakes, wakes, key.0);
        }
        self.sleepers.fetch_sub(1, SeqCst);
        ready
    }

    /// How many threads sleep here, or are about to.
    pub fn sleepers(&self) -> u32 {
        self.sleepers.load(SeqCst)
    }

    /// Wakes all who sleep under `key`. The condition must have been made true by a `SeqCst` write.
    #[inline]
    pub fn wake_all(&self, key: Key) -> bool {
        self.wake(i32::MAX as u32, key)
    }

    /// Like [`Event::wake_all`], for one sleeper. Says whether there was one.
    #[inline]
    pub fn wake_one(&self, key: Key) -> bool {
        self.wake(1, key)
    }

    #[inline]
    fn wake(&self, count: u32, key: Key) -> bool {
        sync::store_load_order();
        self.sleepers.load(SeqCst) != 0 && {
            self.wakes.fetch_add(1, SeqCst);
            sync::wake(&self.wakes, count, key.0)
        }
    }
}
