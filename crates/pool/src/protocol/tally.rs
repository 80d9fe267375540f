//! Counts arrivals in a tree, so that no counter is shared by more than `FAN_IN` members.

use crossbeam_utils::CachePadded;

use crate::sync::{AtomicU32, AtomicU64, FAN_IN, Ordering::*};

/// Added to a counter, above the count, by an arrival that stands for a suspended member.
const SUSPENDED: u32 = 1 << 16;

/// Every counter is zero between phases, so the team's size may change then.
pub struct Tally {
    root: CachePadded<Root>,
    branches: boxcar::Vec<CachePadded<AtomicU32>>,
}

/// The last arrival already owns this cache line when it opens the next phase.
struct Root {
    count: AtomicU32,
    /// The phase in progress. Only its last arrival writes this.
    open: AtomicU64,
}

/// Told to the last arrival of a phase, who must call [`Tally::open_next`].
pub struct Complete {
    /// Some member is suspended and needs a thread for the next phase.
    pub any_suspended: bool,
}

impl Default for Tally {
    fn default() -> Self {
        let root = Root { count: AtomicU32::new(0), open: AtomicU64::new(1) };
        Tally { root: CachePadded::new(root), branches: boxcar::Vec::new() }
    }
}

impl Tally {
    /// Makes room for a team of `members`.
    pub fn reserve(&self, members: u32) {
        let (mut width, mut needed) = (members, 0);
        while width > FAN_IN {
            width = width.div_ceil(FAN_IN);
            needed += width as usize;
        }
        while self.branches.count() < needed {
            self.branches.push(CachePadded::new(AtomicU32::new(0)));
        }
    }

    /// The phase in progress.
    #[inline]
    pub fn open(&self) -> u64 {
        self.root.open.load(Acquire)
    }

    /// Counts one member, once in each phase.
    #[inline(always)]
    pub fn arrive(&self, member: u32, members: u32, mut suspended: bool) -> Option<Complete> {
        let (mut index, mut width, mut row) = (member, members, 0);
        while width > FAN_IN {
            let group = index / FAN_IN;
            let expected = FAN_IN.min(width - group * FAN_IN);
            suspended = count(&self.branches[(row + group) as usize], expected, suspended)?;
            width = width.div_ceil(FAN_IN);
            (index, row) = (group, row + width);
        }
        count(&self.root.count, width, suspended).map(|any_suspended| Complete { any_suspended })
    }

    /// Ends `phase`.
    #[inline]
    pub fn open_next(&self, phase: u64) {
        self.root.open.store(phase + 1, SeqCst);
    }
}

#[inline]
fn count(counter: &AtomicU32, expected: u32, suspended: bool) -> Option<bool> {
    let mine = if suspended { SUSPENDED + 1 } else { 1 };
    let total = counter.fetch_add(mine, AcqRel) + mine;
    (total % SUSPENDED == expected).then(|| {
        counter.store(0, Relaxed);
        total >= SUSPENDED
    })
}
