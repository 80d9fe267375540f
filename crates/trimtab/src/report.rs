//! What loops have settled on.

use std::fmt;
use std::ops::RangeInclusive;
use std::panic::Location;

use trimtab_engine::loops::{Grain, settled};

/// How one call site runs at some sizes. See [`report`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Tuned {
    /// Where the loop is called.
    pub place: &'static Location<'static>,
    /// The numbers of items that this is for.
    pub sizes: RangeInclusive<usize>,
    /// How many threads it gets.
    pub threads: usize,
    /// Whether threads that run out of work are given more, in place of one block each.
    pub is_balanced: bool,
    /// Whether it goes through its items in tiles.
    pub is_tiled: bool,
}

/// What the loops that this thread has called do at present, by place and size. A place comes once more for each
/// [feature](crate::with_feature), and for each depth of a [`join`](crate::join).
///
/// ```
/// trimtab::forall(0..100, |_| ());
/// let report = trimtab::report();
/// assert!(report[0].sizes.contains(&100));
/// println!("{}", report[0]); // src/main.rs:1:1, 96 to 127 items: serial
/// ```
pub fn report() -> Vec<Tuned> {
    let tuned = settled().into_iter().map(|site| Tuned {
        place: site.place,
        sizes: site.sizes,
        threads: site.pace.threads as usize,
        is_balanced: site.pace.grain != Grain::Whole,
        is_tiled: site.pace.tile != 0,
    });
    let mut report: Vec<Tuned> = tuned.collect();
    report.sort_by_key(|tuned| (tuned.place, *tuned.sizes.start(), tuned.threads));
    report
}

impl fmt::Display for Tuned {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}, {} to {} items: ", self.place, self.sizes.start(), self.sizes.end())?;
        match (self.threads, self.is_balanced) {
            (1, _) => write!(f, "serial"),
            (threads, true) => write!(f, "{threads} threads, balanced"),
            (threads, false) => write!(f, "{threads} threads, one block each"),
        }?;
        f.write_str(if self.is_tiled { ", tiled" } else { "" })
    }
}
