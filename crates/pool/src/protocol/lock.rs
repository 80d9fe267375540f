//! A four-byte lock.

use std::cell::UnsafeCell;
use std::num::NonZeroU32;

use crate::sync::{self, AtomicU32, Ordering::*};

const FREE: u32 = 0;
const HELD: u32 = 1;
const SLEPT_ON: u32 = u32::MAX;

/// A lock that is free when all its bytes are zero, and that any thread may release.
#[derive(Default)]
#[repr(transparent)]
pub struct Lock(pub(crate) AtomicU32);

impl Lock {
    /// Takes the lock if it is free.
    #[inline]
    pub fn try_acquire(&self) -> bool {
        self.0.compare_exchange(FREE, HELD, Acquire, Relaxed).is_ok()
    }

    /// Like [`Lock::try_acquire`], but leaves the holder's cache line alone while the lock is held.
    #[inline]
    pub fn acquire_if_free(&self) -> bool {
        self.0.load(Relaxed) == FREE && self.try_acquire()
    }

    /// Sleeps until the lock is ours.
    pub fn acquire_asleep(&self) {
        while self.0.swap(SLEPT_ON, Acquire) != FREE {
            sync::sleep_on(&self.0, SLEPT_ON, NonZeroU32::MAX);
        }
    }

    /// Releases the lock.
    #[inline]
    pub fn release(&self) {
        if self.0.swap(FREE, Release) == SLEPT_ON {
            sync::wake(&self.0, 1, NonZeroU32::MAX);
        }
    }
}

/// A value behind a lock. Unlike `std`'s mutex it never writes `errno`.
#[derive(Default)]
pub struct Guarded<T> {
    pub(crate) lock: Lock,
    pub(crate) value: UnsafeCell<T>,
}

// SAFETY: the lock gives one thread at a time access to the value.
unsafe impl<T: Send> Sync for Guarded<T> {}

impl<T> Guarded<T> {
    /// Runs `change` on the value.
    #[inline]
    pub fn with<R>(&self, change: impl FnOnce(&mut T) -> R) -> R {
        self.hold();
        // SAFETY: the lock is ours.
        let result = change(unsafe { &mut *self.value.get() });
        self.lock.release();
        result
    }

    /// Keeps everyone out until [`Guarded::let_go`].
    #[inline]
    pub fn hold(&self) {
        if !self.lock.try_acquire() {
            self.contend();
        }
    }

    /// # Safety
    /// The caller has called [`Guarded::hold`].
    pub unsafe fn let_go(&self) {
        self.lock.release();
    }

    #[cold]
    fn contend(&self) {
        for _ in 0..200 {
            std::hint::spin_loop();
            if self.lock.acquire_if_free() {
                return;
            }
        }
        self.lock.acquire_asleep();
    }
}
