//! Loops and sections. A team's workshares form a chain, along which `nowait` members may run ahead without limit.

use std::cell::{Cell, UnsafeCell};
use std::ops::Range;
use std::ptr;
use std::sync::atomic::{AtomicPtr, AtomicU64, Ordering::*};

use crossbeam_utils::CachePadded;
use trimtab_engine::{Dealt, IN_BLOCKS};
use trimtab_omp_env::ScheduleKind;
use trimtab_pool::{Crew, Deal, Hand, Key, Schedule};

use crate::doacross::Doacross;
use crate::icv::Icvs;
use crate::member::Member;
use crate::process::settings;
use crate::team::Team;

/// A `schedule` clause. A chunk size of zero means that none was given.
#[derive(Clone, Copy)]
pub enum Clause {
    Static(u64),
    Dynamic { chunk: u64, monotonic: bool },
    Guided(u64),
    Runtime { monotonic: bool },
}

/// A loop's values, in wrapping arithmetic so that signed and unsigned loops are alike.
#[derive(Clone, Copy, Default)]
pub struct Bounds {
    pub start: u64,
    pub end: u64,
    pub step: u64,
    pub count: u64,
}

#[derive(Clone, Copy)]
pub struct Loop {
    pub bounds: Bounds,
    pub clause: Clause,
    pub ordered: bool,
}

impl Bounds {
    pub fn signed(start: i64, end: i64, step: i64) -> Bounds {
        let runs = if step > 0 { start < end } else { start > end };
        Bounds::new(runs, start.abs_diff(end), step.unsigned_abs(), [start as u64, end as u64, step as u64])
    }

    pub fn unsigned(up: bool, start: u64, end: u64, step: u64) -> Bounds {
        let (runs, stride) = if up { (start < end, step) } else { (start > end, step.wrapping_neg()) };
        Bounds::new(runs, start.abs_diff(end), stride, [start, end, step])
    }

    fn new(runs: bool, distance: u64, stride: u64, [start, end, step]: [u64; 3]) -> Bounds {
        Bounds { start, end, step, count: if runs { distance.div_ceil(stride.max(1)) } else { 0 } }
    }

    /// The loop variable's first value in these iterations, and its limit.
    #[inline]
    pub fn values(&self, iterations: Range<u64>) -> (u64, u64) {
        let value = |iteration: u64| self.start.wrapping_add(iteration.wrapping_mul(self.step));
        // One step past the last iteration may overflow.
        (value(iterations.start), if iterations.end == self.count { self.end } else { value(iterations.end) })
    }
}

/// Written by the member that adds it to the chain, before any other can see it.
#[derive(Default)]
pub struct Workshare {
    /// Null, then `BUILDING`, then the next workshare.
    next: AtomicPtr<Workshare>,
    serial: u64,
    bounds: Bounds,
    ordered: bool,
    /// Members have to be told when a chunk is over.
    sequenced: bool,
    pub deal: Deal,
    /// Under `ordered`, the first iteration that has not had its turn.
    turn: CachePadded<AtomicU64>,
    pub doacross: Option<Doacross>,
    /// Zeroed bytes that the compiler asked for, for scans and conditional `lastprivate`.
    pub scratch: Vec<Line>,
    /// The private copies of the construct's task reductions.
    pub reductions: usize,
}

#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub struct Line(pub [u8; 64]);

const BUILDING: *mut Workshare = ptr::dangling_mut();

/// Belongs to the member that is adding a workshare, and between regions to the opener.
pub struct Chain(UnsafeCell<Links>);

struct Links {
    oldest: *mut Workshare,
    newest: *mut Workshare,
    /// No member is before the workshare with this serial.
    passed: u64,
    /// The serial at which to look at the members again.
    survey_at: u64,
    dealt: Dealt,
}

impl Chain {
    /// Members are surveyed at most once in this many workshares.
    const SURVEY_INTERVAL: u64 = 8;

    pub fn new() -> Chain {
        let first = Box::into_raw(Box::default());
        Chain(UnsafeCell::new(Links { oldest: first, newest: first, passed: 0, survey_at: 0, dealt: Dealt::default() }))
    }

    /// Only the opener calls this, between regions.
    #[inline]
    pub fn newest(&self) -> *const Workshare {
        // SAFETY: no member runs.
        unsafe { (*self.0.get()).newest }
    }

    /// How the closed region's open loops were dealt.
    #[inline]
    pub unsafe fn take_dealt(&self) -> Dealt {
        // SAFETY: the caller is the opener, between regions.
        let dealt = unsafe { &mut (*self.0.get()).dealt };
        if *dealt == Dealt::default() { Dealt::default() } else { std::mem::take(dealt) }
    }

    /// Adds the workshare that a combined construct's members start in. The caller is the opener, between regions.
    pub unsafe fn prepare(&self, crew: &Crew<Team>, first: &Loop, members: u32, icvs: &Icvs, grain: u64) {
        // SAFETY: no member runs.
        unsafe { (*self.0.get()).add(crew, first, members, icvs, grain, |_| {}) };
    }
}

impl Drop for Chain {
    fn drop(&mut self) {
        let mut link = self.0.get_mut().oldest;
        while !link.is_null() {
            // SAFETY: the chain owns its links, and no member is left.
            link = unsafe { Box::from_raw(link) }.next.load(Relaxed);
        }
    }
}

impl Links {
    fn add(
        &mut self,
        crew: &Crew<Team>,
        work: &Loop,
        members: u32,
        icvs: &Icvs,
        grain: u64,
        finish: impl FnOnce(&mut Workshare),
    ) -> *mut Workshare {
        // SAFETY: the newest link is never recycled.
        let previous = unsafe { &*self.newest };
        let mut share = self.recycle(crew, members, previous.serial).unwrap_or_default();
        let schedule = self.schedule(work, members, icvs, grain);
        if settings().cancellation {
            share.deal.discard_batches();
        }
        share.deal.reset(work.bounds.count, schedule, members);
        self.dealt.stolen |= matches!(share.deal.schedule(), Schedule::Stealing(_));
        (share.serial, share.bounds, share.ordered) = (previous.serial + 1, work.bounds, work.ordered);
        share.doacross = None;
        share.next.store(ptr::null_mut(), Relaxed);
        if work.ordered {
            share.turn.store(0, Relaxed);
        }
        finish(&mut share);
        share.sequenced = work.ordered || share.doacross.is_some();
        let share = Box::into_raw(share);
        self.newest = share;
        // From here on another member may be adding.
        previous.next.store(share, SeqCst);
        share
    }

    /// Unlinks the workshares that every member has left behind, and keeps one.
    fn recycle(&mut self, crew: &Crew<Team>, members: u32, newest: u64) -> Option<Box<Workshare>> {
        // SAFETY: the chain owns its links.
        let oldest = |links: &Links| unsafe { (*links.oldest).serial };
        if oldest(self) >= self.passed && newest >= self.survey_at {
            let positions = (0..members).map(|index| crew.member(index).cursor.serial.load(Acquire));
            self.passed = positions.min().unwrap_or(0).min(newest);
            self.survey_at = newest + Chain::SURVEY_INTERVAL;
        }
        let mut kept = None;
        while oldest(self) < self.passed && (kept.is_none() || newest - oldest(self) > 4 * Chain::SURVEY_INTERVAL) {
            // SAFETY: no member can reach it any more.
            let share = unsafe { Box::from_raw(self.oldest) };
            self.oldest = share.next.load(Relaxed);
            kept = Some(share);
        }
        kept
    }

    fn schedule(&mut self, work: &Loop, members: u32, icvs: &Icvs, grain: u64) -> Schedule {
        let count = work.bounds.count;
        let clause = match (work.clause, icvs.tunables.schedule) {
            (Clause::Runtime { monotonic }, Some(set)) => {
                self.dealt.by_user = true;
                let chunk = set.chunk.max(0) as u64;
                match set.kind {
                    ScheduleKind::Static => Clause::Static(chunk),
                    ScheduleKind::Dynamic => Clause::Dynamic { chunk, monotonic: monotonic || set.monotonic },
                    ScheduleKind::Guided => Clause::Guided(chunk),
                    // Programs get reproducible reductions from `auto`, which GCC makes static.
                    ScheduleKind::Auto => Clause::Static(0),
                }
            }
            (Clause::Runtime { monotonic: false }, None) => {
                self.dealt.open_iterations = self.dealt.open_iterations.saturating_add(count);
                let chunks_each = if grain == 0 { 1024 } else { 64 };
                let most = count / (chunks_each * u64::from(members));
                match grain {
                    IN_BLOCKS => Clause::Static(0),
                    0 => Clause::Dynamic { chunk: most, monotonic: false },
                    grain => Clause::Dynamic { chunk: grain.min(most), monotonic: false },
                }
            }
            (clause, _) => clause,
        };
        match clause {
            Clause::Static(0) => Schedule::Blocks,
            _ if members == 1 && !settings().cancellation && !work.is_sections() => Schedule::Blocks,
            Clause::Static(chunk) => Schedule::Cyclic(chunk),
            Clause::Guided(least) => Schedule::Guided(least.max(1)),
            Clause::Dynamic { chunk, monotonic: false } => Schedule::Stealing(chunk.max(1)),
            Clause::Dynamic { chunk, monotonic: true } => Schedule::InOrder(chunk.max(1)),
            Clause::Runtime { .. } => Schedule::InOrder(1),
        }
    }
}

impl Loop {
    /// Sections are numbered from 1, and must come one at a time. No real loop has a step of zero.
    pub fn sections(count: u32) -> Loop {
        let bounds = Bounds { start: 0, end: 0, step: 0, count: count.into() };
        Loop { bounds, clause: Clause::Dynamic { chunk: 1, monotonic: true }, ordered: false }
    }

    fn is_sections(&self) -> bool {
        self.bounds.step == 0
    }
}

/// Where one member is in the chain.
#[derive(Default)]
pub struct Cursor {
    share: Cell<usize>,
    hand: UnsafeCell<Hand>,
    /// In a sequenced loop, the iterations that the member has and has not yet passed on.
    held: Cell<(u64, u64)>,
    /// The serial of a workshare at or before `share`. The member that adds a workshare reads this.
    serial: AtomicU64,
}

impl Cursor {
    #[inline]
    pub fn move_to(&self, share: *const Workshare, enter: bool) {
        self.share.set(share as usize);
        if enter {
            // SAFETY: the member's own cell, and a link that it has not left behind.
            unsafe {
                *self.hand.get() = Hand::default();
                self.serial.store((*share).serial, Release);
            }
        }
    }
}

impl Member {
    #[inline]
    pub fn workshare(&self) -> &Workshare {
        // SAFETY: a link stays until the member's serial has passed it.
        unsafe { &*(self.cursor.share.get() as *const Workshare) }
    }

    /// Goes on to the next workshare. If this member is the first there, `finish` completes it.
    pub fn enter(&self, work: &Loop, finish: impl FnOnce(&mut Workshare)) {
        let (crew, next) = (self.crew(), &self.workshare().next);
        let key = Key::of(0);
        let mut share = next.load(Acquire);
        if share.is_null() && next.compare_exchange(share, BUILDING, Acquire, Relaxed).is_ok() {
            // SAFETY: winning the newest link's `next` makes the chain ours.
            let links = unsafe { &mut *self.team().chain.0.get() };
            share = links.add(crew, work, self.members.get(), &self.task().icvs.get(), self.team().job().grain, finish);
            crew.wake(key);
        } else if share.is_null() || share == BUILDING {
            crew.wait_briefly_until(key, || next.load(Acquire) != BUILDING);
            share = next.load(Acquire);
        }
        self.cursor.move_to(share, true);
    }

    /// The member's next iterations, counted from zero.
    #[inline]
    pub fn next_iterations(&self) -> Option<Range<u64>> {
        let share = self.workshare();
        if share.sequenced {
            return self.next_in_sequence();
        }
        // SAFETY: the member's own cell.
        share.deal.next(self.index, unsafe { &mut *self.cursor.hand.get() })
    }

    /// The first value and the limit of the member's next chunk.
    #[inline]
    pub fn next_chunk(&self) -> Option<(u64, u64)> {
        self.next_iterations().map(|iterations| self.workshare().bounds.values(iterations))
    }

    #[inline(never)]
    fn next_in_sequence(&self) -> Option<Range<u64>> {
        self.pass_on();
        // SAFETY: the member's own cell.
        let chunk = self.workshare().deal.next(self.index, unsafe { &mut *self.cursor.hand.get() })?;
        self.cursor.held.set((chunk.start, chunk.end));
        Some(chunk)
    }

    #[inline]
    pub fn leave(&self) {
        if self.workshare().sequenced {
            self.pass_on();
            if let Some(doacross) = &self.workshare().doacross {
                doacross.leave(self.members.get());
            }
        }
    }

    /// Tells those who wait for the member's chunk that it is over.
    fn pass_on(&self) {
        let (share, (start, end)) = (self.workshare(), self.cursor.held.get());
        if start == end {
            return;
        }
        if let Some(doacross) = &share.doacross {
            doacross.finish_chunk(self, start..end);
        } else if share.ordered {
            self.await_turn();
            share.turn.store(end, SeqCst);
            self.crew().wake(Key::of(end));
        }
        self.cursor.held.set((0, 0));
    }

    pub fn await_turn(&self) {
        let (turn, (start, end)) = (&self.workshare().turn, self.cursor.held.get());
        if start != end && turn.load(Acquire) != start {
            self.crew().wait_until(Key::of(start), || turn.load(Acquire) == start);
        }
    }

    /// An iteration has at most one `ordered` region, so a chunk of one can give up its turn at once.
    pub fn end_turn(&self) {
        let (start, end) = self.cursor.held.get();
        if end - start == 1 {
            self.pass_on();
        }
    }

    /// In a sequenced loop, the member's present iterations.
    pub fn held(&self) -> Range<u64> {
        let (start, end) = self.cursor.held.get();
        start..end
    }
}
