//! `ordered(n)` loops, whose iterations wait for chosen earlier ones.

use std::cell::UnsafeCell;
use std::ops::Range;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::*};

use trimtab_pool::{Deal, Key, Schedule};

use crate::member::Member;

pub struct Doacross {
    /// The lengths of the loops inside the shared one.
    inner: Vec<u64>,
    /// Their product.
    stride: u64,
    /// For each holder of iterations, how many points of the whole nest it has got past. Freed by the last to leave.
    progress: UnsafeCell<Vec<u64>>,
    /// Words between two holders' entries: a cache line, unless they are many.
    spacing: u64,
    left: AtomicU32,
}

impl Doacross {
    pub fn new(deal: &mut Deal, members: u32, inner: &[u64]) -> Doacross {
        // A chunk's number has to follow from an iteration's.
        if let Schedule::Guided(chunk) | Schedule::Stealing(chunk) = deal.schedule() {
            deal.reset(deal.count(), Schedule::InOrder(chunk), members);
        }
        let spacing = if deal.holders() <= 4096 { 8 } else { 1 };
        Doacross {
            inner: inner.to_vec(),
            stride: inner.iter().fold(1, |product: u64, &length| product.saturating_mul(length)),
            progress: UnsafeCell::new(vec![0; (deal.holders() * spacing) as usize]),
            spacing,
            left: AtomicU32::new(0),
        }
    }

    /// How many numbers name a point.
    pub fn depth(&self) -> usize {
        self.inner.len() + 1
    }

    fn entry(&self, member: &Member, outer: u64) -> Option<(&AtomicU64, Key)> {
        let holder = member.workshare().deal.holder(outer);
        // SAFETY: the table stays until this member has left, and its words are only used as atomics.
        let word = unsafe { (&*self.progress.get()).get((holder * self.spacing) as usize)? };
        // SAFETY: as above.
        Some((unsafe { AtomicU64::from_ptr(std::ptr::from_ref(word).cast_mut()) }, Key::of(holder)))
    }

    fn rank(&self, outer: u64, inner: impl Iterator<Item = u64>) -> u64 {
        self.inner.iter().zip(inner).fold(outer, |rank, (length, index)| rank.wrapping_mul(*length).wrapping_add(index))
    }

    fn advance(&self, member: &Member, outer: u64, passed: u64) {
        if let Some((progress, key)) = self.entry(member, outer) {
            progress.store(passed, SeqCst);
            member.crew().wake(key);
        }
    }

    pub fn post(&self, member: &Member, outer: u64, inner: impl Iterator<Item = u64>) {
        self.advance(member, outer, self.rank(outer, inner) + 1);
    }

    /// Stands in for any points of the chunk that did not post.
    pub fn finish_chunk(&self, member: &Member, chunk: Range<u64>) {
        self.advance(member, chunk.start, chunk.end.saturating_mul(self.stride));
    }

    /// Waits for a point, unless it is in `own`, the member's present chunk.
    pub fn wait(&self, member: &Member, own: Range<u64>, outer: u64, inner: impl Iterator<Item = u64>) {
        if outer >= own.start {
            return;
        }
        let rank = self.rank(outer, inner);
        if let Some((progress, key)) = self.entry(member, outer).filter(|(progress, _)| progress.load(Acquire) <= rank)
        {
            member.crew().wait_until(key, || progress.load(Acquire) > rank);
        }
    }

    pub fn leave(&self, members: u32) {
        if self.left.fetch_add(1, AcqRel) + 1 == members {
            // SAFETY: every member has left.
            unsafe { *self.progress.get() = Vec::new() };
        }
    }
}
