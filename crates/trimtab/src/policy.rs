//! Fixing how loops run.

use trimtab_engine::loops::{MOST_THREADS, Plan};

use crate::scope::Scope;
use crate::source::{IntoSource, Pinned};

/// How a loop is to run, in place of tuning. It changes the time that a loop takes, and never its result.
///
/// ```
/// use trimtab::{Policy, Sum, reduce};
///
/// let term = |i: u32| 1.0 / f64::from(i);
/// let alone = reduce(Policy::serial().on(1..100_000), Sum, term);
/// let shared = Policy::threads(7).chunk(500).scope(|| reduce(1..100_000, Sum, term));
/// assert_eq!(alone.to_bits(), shared.to_bits());
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Policy {
    /// Zero for tuning.
    threads: u32,
    /// Zero to suit the length.
    chunk: usize,
    pub(crate) tile: Option<[usize; 3]>,
}

impl Policy {
    /// On the calling thread, in order.
    pub const fn serial() -> Policy {
        Policy::threads(1)
    }

    /// Shared among up to `threads` threads, the caller included, however many cores there are. Threads that run out
    /// of work are given more. A count above 1,024 is taken as that. With the `rayon` feature, any count above one
    /// lets all of the pool's threads help.
    ///
    /// # Panics
    /// If `threads` is zero.
    #[track_caller]
    pub const fn threads(threads: usize) -> Policy {
        assert!(threads > 0, "a loop needs at least 1 thread");
        let threads = if threads < MOST_THREADS as usize { threads as u32 } else { MOST_THREADS };
        Policy { threads, chunk: 0, tile: None }
    }

    /// Tuned, as loops are by default. It undoes the policy of an enclosing scope, and takes no other setting.
    pub const fn tuned() -> Policy {
        Policy { threads: 0, chunk: 0, tile: None }
    }

    /// Threads look for others that are out of work after every `items` items. The default is a 16th of each share.
    ///
    /// # Panics
    /// If `items` is zero.
    #[must_use]
    #[track_caller]
    pub const fn chunk(self, items: usize) -> Policy {
        assert!(items > 0, "a chunk must have at least 1 item");
        Policy { chunk: items, ..self }
    }

    /// Each thread runs one block of the items, and gives none of it away: a static schedule.
    #[must_use]
    pub const fn blocks(self) -> Policy {
        self.chunk(usize::MAX)
    }

    /// [`forall`](crate::forall) goes through a source that has a shape in tiles of these extents. They are for up to
    /// three axes that vary fastest, in the layout's order, so the last is for the axis that is contiguous.
    ///
    /// # Panics
    /// If an extent is zero.
    #[must_use]
    #[track_caller]
    pub fn tile<const N: usize>(self, extents: [usize; N]) -> Policy {
        const { assert!(N <= 3, "a tile has at most 3 axes") };
        assert!(!extents.contains(&0), "a tile must have at least 1 item");
        let mut tile = [1; 3];
        tile[3 - N..].copy_from_slice(&extents);
        Policy { tile: Some(tile), ..self }
    }

    /// Pins the one loop that runs over `source`. Loops inside its body are not affected.
    #[inline]
    #[track_caller]
    pub fn on<S: IntoSource>(self, source: S) -> Pinned<S::Source> {
        Pinned(source.into_source(), self)
    }

    /// Pins every loop and [`join`](crate::join) that `action` starts, and those inside their bodies.
    pub fn scope<R>(self, action: impl FnOnce() -> R) -> R {
        Scope::current().with_policy(self).enter(action)
    }

    #[inline]
    pub(crate) fn is_tuned(&self) -> bool {
        self.threads == 0
    }

    pub(crate) fn plan(&self, len: usize) -> Plan {
        let chunk = if self.chunk > 0 { self.chunk } else { (len / (16 * self.threads as usize)).max(1) };
        Plan::shared(self.threads, chunk)
    }
}

/// Limits the threads of every tuned loop in the process, the caller included. Zero lifts the limit.
///
/// Without it the limit is the variable `TRIMTAB_THREADS`, if that is a positive number. Loops never take more threads
/// than the process has cores.
pub fn set_max_threads(threads: usize) {
    trimtab_engine::loops::set_max_threads(threads.try_into().unwrap_or(u32::MAX));
}

/// The most threads that a tuned loop may get at present.
///
/// ```
/// trimtab::set_max_threads(1);
/// assert_eq!(trimtab::max_threads(), 1);
/// ```
pub fn max_threads() -> usize {
    trimtab_engine::loops::max_threads() as usize
}
