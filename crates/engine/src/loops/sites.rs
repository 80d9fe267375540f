//! What this thread has learned of the loops that it launches. No other thread reads it.

use std::cell::RefCell;
use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};
use std::ops::RangeInclusive;
use std::panic::Location;

use trimtab_decide::Budget;
use trimtab_decide::pace::{Form, Pace, Pacer, Plan};
use trimtab_pool::now_ns;

use crate::learning::Tape;

/// A thread remembers this many pairs of site and size class, and then forgets a quarter of them.
const MOST_SITES: usize = 112 << 10;

/// One site at one size class.
pub struct Site {
    /// Launches to go before one is observed.
    pub credit: u32,
    /// The form to run in, if the plan is a plain loop.
    pub plain: Option<Form>,
    pub size_class: u8,
    pub place: &'static Location<'static>,
    /// A loop that has always been too short to time has none.
    pub tuning: Option<Box<Tuning>>,
}

pub struct Tuning {
    pub plan: Plan,
    pub pacer: Pacer,
    pub tape: Option<Box<Tape>>,
}

/// Keys are mixed already.
#[derive(Default)]
pub struct Unchanged(u64);

impl Hasher for Unchanged {
    fn write(&mut self, _: &[u8]) {
        unreachable!("keys are `u64`");
    }

    #[inline]
    fn write_u64(&mut self, key: u64) {
        self.0 = key;
    }

    #[inline]
    fn finish(&self) -> u64 {
        self.0
    }
}

pub struct Sites {
    pub table: HashMap<u64, Site, BuildHasherDefault<Unchanged>>,
    budget: Option<Budget>,
}

thread_local! {
    static SITES: RefCell<Sites> =
        const { RefCell::new(Sites { table: HashMap::with_hasher(BuildHasherDefault::new()), budget: None }) };
}

/// `None` while the thread is ending, or if the allocator itself launches a loop.
#[inline]
pub fn with_sites<R>(action: impl FnOnce(&mut Sites) -> R) -> Option<R> {
    SITES.try_with(|sites| Some(action(&mut *sites.try_borrow_mut().ok()?))).ok()?
}

/// Each octave of sizes has two classes.
#[inline]
pub fn size_class(len: usize) -> u8 {
    let octave = (len | 2).ilog2();
    (2 * octave) as u8 | (len >> (octave - 1)) as u8 & 1
}

pub fn sizes_of(class: u8) -> RangeInclusive<usize> {
    let shift = class / 2 - 1;
    let least = (2 + usize::from(class % 2)) << shift;
    least..=least + ((1 << shift) - 1)
}

#[inline]
pub fn key(site: u64, len: usize) -> u64 {
    let mixed = (site ^ u64::from(size_class(len)) << 56).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    mixed ^ mixed >> 32
}

impl Sites {
    pub fn get(&mut self, key: u64) -> Option<(&mut Site, &mut Budget)> {
        Some((self.table.get_mut(&key)?, self.budget.get_or_insert_with(|| Budget::new(now_ns()))))
    }

    pub fn insert(&mut self, key: u64, site: Site) {
        if self.table.len() >= MOST_SITES {
            // Made anew, since a table that has had entries removed grows sooner.
            let doomed = now_ns() >> 10 & 3;
            let mut kept = HashMap::with_capacity_and_hasher(MOST_SITES, Default::default());
            kept.extend(
                self.table.drain().enumerate().filter(|(at, _)| *at as u64 & 3 != doomed).map(|(_, site)| site),
            );
            self.table = kept;
        }
        self.table.insert(key, site);
    }
}

/// What a site does at some sizes, outside trials.
pub struct Settled {
    /// Where it is called from.
    pub place: &'static Location<'static>,
    /// The numbers of items that this is for.
    pub sizes: RangeInclusive<usize>,
    /// How it runs.
    pub pace: Pace,
}

/// For each site and size class that this thread has launched.
pub fn settled() -> Vec<Settled> {
    let describe = |site: &Site| {
        let pace = site.tuning.as_ref().map_or(Pace::serial(Form::InPlace), |tuning| tuning.pacer.pace());
        Settled { place: site.place, sizes: sizes_of(site.size_class), pace }
    };
    with_sites(|sites| sites.table.values().map(describe).collect()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_stops_growing() {
        let site =
            || Site { credit: 1, plain: Some(Form::Apart), size_class: 2, place: Location::caller(), tuning: None };
        for at in 0..3 * MOST_SITES as u64 {
            with_sites(|sites| sites.insert(key(at, 2), site()));
        }
        let (len, capacity) = with_sites(|sites| (sites.table.len(), sites.table.capacity())).unwrap();
        assert!(len >= MOST_SITES / 2 && capacity == MOST_SITES, "{len} of {capacity}");
        assert_eq!(crate::loops::plain_form(3 * MOST_SITES as u64 - 1, 2), Some(Form::Apart));
    }

    #[test]
    fn size_classes_are_half_octaves() {
        assert_eq!([2, 3, 4, 5, 6, 7, 8, 11, 12].map(size_class), [2, 3, 4, 4, 5, 5, 6, 6, 7]);
        assert_eq!(u32::from(size_class(usize::MAX)), 2 * usize::BITS - 1);
    }
}
