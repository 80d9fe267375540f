//! Hands out the iterations `0..count` of one loop.

use std::ops::Range;

use crossbeam_utils::CachePadded;

use crate::sync::{AtomicU64, Ordering::*};

/// How iterations are handed out. Each number is a chunk size of at least 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Schedule {
    /// One block for each member; the first members get the longer ones.
    #[default]
    Blocks,
    /// Chunks dealt round the team.
    Cyclic(u64),
    /// Chunks in order, to whoever asks.
    InOrder(u64),
    /// Shrinking chunks in order, down to this size.
    Guided(u64),
    /// Chunks in any order. Members reserve growing batches, and split each other's when none is left.
    /// Whoever gets the final chunk gets no other after it.
    Stealing(u64),
}

/// The shared state of one loop. Iterations publish no data, so every access is relaxed.
#[derive(Default)]
pub struct Deal {
    count: u64,
    chunks: u64,
    members: u32,
    schedule: Schedule,
    pile: CachePadded<Pile>,
    /// Each member's batch of chunks as `end << 32 | start`. The owner takes from the start and thieves from the
    /// end. Only the owner fills it, and only when it is empty. All are empty once every member has been told `None`.
    batches: Vec<CachePadded<AtomicU64>>,
}

#[derive(Default)]
struct Pile {
    /// The next chunk nobody has, or for `Guided` the next iteration.
    next: AtomicU64,
    /// How many members have asked for the final chunk of a `Stealing` loop.
    final_takers: AtomicU64,
}

/// One member's place in a loop.
#[derive(Clone, Copy, Default)]
pub struct Hand {
    turns: u64,
    done: bool,
}

fn pack(chunks: Range<u64>) -> u64 {
    chunks.end << 32 | chunks.start
}

fn unpack(batch: u64) -> Range<u64> {
    batch & u64::from(u32::MAX)..batch >> 32
}

impl Deal {
    /// Starts a new loop.
    pub fn reset(&mut self, count: u64, schedule: Schedule, members: u32) {
        use Schedule::*;
        self.chunks = match schedule {
            Blocks => u64::from(members),
            Cyclic(size) | InOrder(size) | Guided(size) | Stealing(size) => count.div_ceil(size),
        };
        // Batches gain nothing in a short loop, and cannot number the chunks of a huge one.
        let suits_batches = (8 * u64::from(members)..1 << 32).contains(&self.chunks);
        self.schedule = match schedule {
            Stealing(size) if !suits_batches => InOrder(size),
            other => other,
        };
        if matches!(self.schedule, Stealing(_)) && self.batches.len() < members as usize {
            self.batches.resize_with(members as usize, Default::default);
        }
        (self.count, self.members) = (count, members);
        *self.pile = Pile::default();
    }

    /// Forgets what members left behind when they gave up a loop early.
    pub fn discard_batches(&mut self) {
        self.batches.clear();
    }

    /// The schedule in force.
    pub fn schedule(&self) -> Schedule {
        self.schedule
    }

    /// The number of iterations.
    pub fn count(&self) -> u64 {
        self.count
    }

    /// The next iterations for `member`.
    #[inline]
    pub fn next(&self, member: u32, hand: &mut Hand) -> Option<Range<u64>> {
        if let Schedule::Stealing(size) = self.schedule {
            let batch = &self.batches[member as usize];
            // What is taken cannot be stolen, so only a long batch gives up a few chunks at once.
            let at_once = |batch| 1 + ((unpack(batch).end - unpack(batch).start) / 256).min(3);
            let rest = |batch| (!unpack(batch).is_empty()).then(|| batch + at_once(batch));
            if let Ok(batch) = batch.fetch_update(Relaxed, Relaxed, rest) {
                // Never the final chunk, so never short.
                let start = unpack(batch).start * size;
                return Some(start..start + at_once(batch) * size);
            }
        }
        self.draw(member, hand)
    }

    fn draw(&self, member: u32, hand: &mut Hand) -> Option<Range<u64>> {
        if hand.done {
            return None;
        }
        let members = u64::from(self.members);
        let drawn = match self.schedule {
            Schedule::Blocks => Some(self.block(member)).filter(|block| hand.turns == 0 && !block.is_empty()),
            Schedule::Cyclic(size) => self.chunk(hand.turns * members + u64::from(member), size),
            Schedule::InOrder(size) => self.chunk(self.pile.next.fetch_add(1, Relaxed), size),
            Schedule::Guided(least) => self.shrinking_chunk(least),
            Schedule::Stealing(size) => self.refill(member, hand).and_then(|chunk| self.chunk(chunk, size)),
        };
        hand.turns += 1;
        hand.done = drawn.as_ref().is_none_or(|range| range.end == self.count);
        drawn
    }

    fn block(&self, member: u32) -> Range<u64> {
        let members = u64::from(self.members);
        let start = |member: u64| self.count / members * member + member.min(self.count % members);
        start(u64::from(member))..start(u64::from(member) + 1)
    }

    /// Under `Blocks` or `Cyclic`, the member that gets `iteration`; otherwise the chunk that holds it.
    pub fn holder(&self, iteration: u64) -> u64 {
        let members = u64::from(self.members);
        match self.schedule {
            Schedule::Blocks => {
                let (short, long_blocks) = (self.count / members, self.count % members);
                match iteration.checked_sub(long_blocks * short + long_blocks) {
                    None => iteration / (short + 1),
                    Some(beyond) => long_blocks + beyond / short.max(1),
                }
            }
            Schedule::Cyclic(size) => iteration / size % members,
            Schedule::InOrder(size) | Schedule::Guided(size) | Schedule::Stealing(size) => iteration / size,
        }
    }

    /// One more than the largest [`Deal::holder`].
    pub fn holders(&self) -> u64 {
        if matches!(self.schedule, Schedule::Cyclic(_)) { u64::from(self.members) } else { self.chunks }
    }

    fn chunk(&self, chunk: u64, size: u64) -> Option<Range<u64>> {
        (chunk < self.chunks).then(|| chunk * size..(chunk * size).saturating_add(size).min(self.count))
    }

    fn shrinking_chunk(&self, least: u64) -> Option<Range<u64>> {
        let left = |next: u64| self.count - next;
        let after = |next: u64| next + left(next).div_ceil(self.members.into()).max(least).min(left(next));
        let start =
            self.pile.next.fetch_update(Relaxed, Relaxed, |next| (next < self.count).then(|| after(next))).ok()?;
        Some(start..after(start))
    }

    /// Finds a new batch and returns its first chunk. The final chunk goes last, to one who found no batch.
    fn refill(&self, member: u32, hand: &Hand) -> Option<u64> {
        let last = self.chunks - 1;
        // Batches start small, so that a loop sorted by falling cost still spreads its first chunks.
        let size = (self.chunks / (2 * u64::from(self.members))).min(1 << (4 * hand.turns.min(8)));
        let start = self.pile.next.fetch_add(size, Relaxed);
        let fresh = (start < last).then(|| start..last.min(start + size));
        let Some(batch) = fresh.or_else(|| self.steal(member)) else {
            return (self.pile.final_takers.fetch_add(1, Relaxed) == 0).then_some(last);
        };
        self.batches[member as usize].store(pack(batch.start + 1..batch.end), Relaxed);
        Some(batch.start)
    }

    fn steal(&self, thief: u32) -> Option<Range<u64>> {
        // Once the final chunk is out, someone has seen every batch empty.
        if self.pile.final_takers.load(Relaxed) > 0 {
            return None;
        }
        let middle = |chunks: &Range<u64>| chunks.start + (chunks.end - chunks.start) / 2;
        (thief + 1..self.members).chain(0..thief).find_map(|victim| {
            let keep = |batch| Some(unpack(batch)).filter(|c| !c.is_empty()).map(|c| pack(c.start..middle(&c)));
            let chunks = unpack(self.batches[victim as usize].fetch_update(Relaxed, Relaxed, keep).ok()?);
            Some(middle(&chunks)..chunks.end)
        })
    }
}
