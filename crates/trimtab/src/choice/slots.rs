//! What each context runs now, readable without a lock. Only the holder of the tuner's lock writes.
//!
//! A reader may see a key with the point of the context that is displacing it. That is harmless, since every published
//! point obeys the pins.

use super::pace::{EVERY_SCOPE, Rarity};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU32, AtomicU64};
use trimtab_decide::lattice::Point;

pub const CONTEXTS: usize = 256;
/// The slot of all contexts that have none of their own.
pub const SHARED: usize = CONTEXTS;
/// How many slots a key may be in.
const WINDOW: usize = 16;

#[derive(Default)]
pub struct Slot {
    /// Zero while it is vacant. It never becomes vacant again.
    key: AtomicU64,
    best: AtomicU64,
    rarity: AtomicU32,
}

impl Slot {
    #[inline]
    pub fn best(&self) -> Point {
        Point(self.best.load(Relaxed))
    }

    #[inline]
    pub fn rarity(&self) -> Rarity {
        self.rarity.load(Relaxed)
    }

    /// Writes only on a change, so that readers keep the line in their caches.
    pub fn publish(&self, best: Point, rarity: Rarity) {
        if (self.best(), self.rarity()) != (best, rarity) {
            self.best.store(best.0, Relaxed);
            self.rarity.store(rarity, Relaxed);
        }
    }

    pub fn assign(&self, key: u64, best: Point) {
        self.publish(best, EVERY_SCOPE);
        self.key.store(key, Release);
    }
}

pub enum Lookup {
    Found(usize),
    Vacant(usize),
    Full,
}

pub struct Slots(Box<[Slot; CONTEXTS + 1]>);

impl Slots {
    pub fn new() -> Slots {
        Slots(Box::new(std::array::from_fn(|_| Slot::default())))
    }

    #[inline]
    pub fn at(&self, index: usize) -> &Slot {
        &self.0[index]
    }

    #[inline]
    pub fn window(key: u64) -> impl Iterator<Item = usize> {
        (0..WINDOW).map(move |step| ((key >> 56) as usize + step) % CONTEXTS)
    }

    #[inline]
    pub fn find(&self, key: u64) -> Lookup {
        for index in Slots::window(key) {
            match self.0[index].key.load(Acquire) {
                0 => return Lookup::Vacant(index),
                found if found == key => return Lookup::Found(index),
                _ => {}
            }
        }
        Lookup::Full
    }
}
