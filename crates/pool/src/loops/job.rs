//! One launch: halves are handed down a tree, and handed on again whenever a thread may run out of work.

use std::any::Any;
use std::cell::Cell;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::ptr;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use super::MOST_THREADS;
use super::helpers::{DeskRef, Post, Seats};
use super::order::{Order, patrons, serve};

/// An error or a panic stops other threads only between chunks.
const LONGEST_CHUNK: usize = 1 << 20;
/// How many seats a thread looks at for an idle worker, between two chunks.
const LOOKS: u32 = 3;

/// Runs some of a loop's units, and says whether later units are still wanted.
pub type Body<'a> = dyn Fn(Range<usize>) -> bool + Sync + 'a;

/// How a launch is shared out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Split {
    /// The most threads that take part, the caller included.
    pub threads: u32,
    /// How many units a thread runs between looks for idle threads. At least one.
    pub chunk: usize,
    /// After the first even split, no piece of fewer units is handed on. At least one.
    pub least: usize,
    /// How many units a thread can run while another takes up an order and reports back. It keeps that many more.
    pub lead: usize,
}

/// Each cache line that a helper reads costs two transfers a launch, so all that it must read is in the first.
#[repr(C, align(64))]
pub struct Job<'a> {
    body: &'a Body<'a>,
    /// Units from here on are not wanted. It only falls, and publishes nothing.
    limit: AtomicUsize,
    split: Split,
    post: Post,
    seats: Seats<'a>,
    panic: Mutex<Option<Box<dyn Any + Send>>>,
}

/// A number below `bound`, from a sequence of this thread's own.
fn draw(bound: u32) -> u32 {
    thread_local!(static STATE: Cell<u64> = const { Cell::new(0) });
    STATE.with(|state| {
        let own = ptr::from_ref(state).addr() as u64 | 1;
        state.set(state.get().wrapping_add(own).wrapping_mul(6_364_136_223_846_793_005));
        (((state.get() >> 32) * u64::from(bound)) >> 32) as u32
    })
}

/// Calls `body` on disjoint ranges that cover `units`, and says whether another thread took part.
///
/// Once a call returns `false`, ranges after its own may be left out. Once one panics any may be, and the panic is
/// resumed here when every thread has finished.
pub fn run(units: Range<usize>, split: Split, body: &Body<'_>) -> bool {
    let threads = split.threads.clamp(1, MOST_THREADS);
    let split = Split { threads, chunk: split.chunk.clamp(1, LONGEST_CHUNK), least: split.least.max(1), ..split };
    // SAFETY: the job ends before this function does.
    let seats = unsafe { Seats::find(threads) };
    let job = Job {
        body,
        split,
        seats,
        post: Post::here(threads),
        limit: AtomicUsize::new(units.end),
        panic: Mutex::new(None),
    };
    let was_helped = job.work(units, 0..threads);
    if let Some(panic) = job.panic.into_inner().unwrap_or_else(PoisonError::into_inner) {
        resume_unwind(panic);
    }
    was_helped
}

/// Where to cut `range` so that `lead` units, and `kept` parts in `parts` of the rest, come first.
#[inline]
fn cut(range: &Range<usize>, lead: usize, kept: usize, parts: usize) -> usize {
    let (len, lead) = (range.len(), lead.min(range.len() / 2));
    let rest = len - lead;
    let share =
        if 2 * kept == parts { rest - rest / 2 } else { rest / parts * kept + (rest % parts * kept).div_ceil(parts) };
    let cut = range.start + (lead + share).clamp(1, len - 1);
    // Whole cache lines and vectors, where that hardly changes the balance.
    if len >= 256 * parts { cut & !15 } else { cut }
}

impl Job<'_> {
    /// Sees to it that `range` is run, and says whether another thread took part. It must not unwind: other threads
    /// use the orders on its stack.
    pub fn work(&self, range: Range<usize>, seats: Range<u32>) -> bool {
        struct Abort;
        impl Drop for Abort {
            fn drop(&mut self) {
                std::process::abort();
            }
        }
        let on_unwind = Abort;
        let was_helped = self.share(range, seats);
        std::mem::forget(on_unwind);
        was_helped
    }

    #[inline]
    fn share(&self, mut range: Range<usize>, mut seats: Range<u32>) -> bool {
        let mut was_helped = false;
        while range.start < range.end.min(self.limit.load(Relaxed)) {
            let fans_out = seats.len() > 1 && range.len() > 1;
            let (desk, cut, given) = if fans_out {
                let middle = seats.end - seats.len() as u32 / 2;
                (
                    self.seats.desk(middle),
                    cut(&range, self.split.lead, (seats.start..middle).len(), seats.len()),
                    middle..seats.end,
                )
            } else if range.len() / 2 >= self.split.least
                && let Some(desk) = self.relief()
            {
                (Some(desk), cut(&range, 0, 1, 2), seats.end..seats.end)
            } else {
                self.run_chunk(&mut range);
                continue;
            };
            let order = Order { job: self, range: cut..range.end, seats: given.clone(), desk: Default::default() };
            let kept = seats.start..given.start;
            let Some((spot, desk)) = desk.and_then(|desk| Some((desk.get().place(order.word())?, desk))) else {
                if fans_out {
                    seats = kept;
                } else {
                    self.run_chunk(&mut range);
                }
                continue;
            };
            desk.announce();
            was_helped |= self.work(range.start..cut, kept);
            if order.desk.is_closed() {
                return true;
            }
            if !desk.get().retract(order.word(), spot) {
                serve(&order.desk, |is_done| desk.lend_core(is_done));
                return true;
            }
            // Nobody waits for a thread that is asleep or off its core: this one takes its seat.
            (range.start, seats) = (cut, given);
        }
        was_helped
    }

    /// A desk whose owner is idle, or failing that one where work can wait for a neighbour in the tree.
    fn relief(&self) -> Option<DeskRef<'_>> {
        // SAFETY: the desks are used only by the caller.
        let patrons =
            || unsafe { patrons() }.take_while(|order| ptr::addr_eq(order.job, self)).map(|order| &order.desk);
        if let Some(desk) = patrons().find(|desk| desk.is_idle()) {
            return Some(DeskRef::of(desk));
        }
        let others = self.split.threads.checked_sub(1).filter(|&others| others > 0)?;
        let mut looks = (0..others.min(LOOKS)).map(|look| 1 + if others <= LOOKS { look } else { draw(others) });
        looks.find_map(|seat| self.seats.idle_desk(seat)).or_else(|| match patrons().next() {
            Some(desk) => desk.has_room().then(|| DeskRef::of(desk)),
            None => self.seats.tray(),
        })
    }

    fn run_chunk(&self, range: &mut Range<usize>) {
        let chunk = range.start..range.start + range.len().min(self.split.chunk);
        range.start = chunk.end;
        self.post.keep_apart();
        match catch_unwind(AssertUnwindSafe(|| (self.body)(chunk))) {
            Ok(true) => {}
            Ok(false) => _ = self.limit.fetch_min(range.start, Relaxed),
            Err(panic) => {
                self.limit.store(0, Relaxed);
                let mut first = self.panic.lock().unwrap_or_else(PoisonError::into_inner);
                if first.is_none() {
                    *first = Some(panic);
                } else if let Err(again) = catch_unwind(AssertUnwindSafe(|| drop(panic))) {
                    std::mem::forget(again);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cut_leaves_something_on_each_side() {
        for len in (2..40).chain([511, 512, 513, 1 << 20, usize::MAX - 7]) {
            for (kept, parts) in [(1, 2), (2, 3), (512, 1024), (512, 1023)] {
                let cut = cut(&(7..7 + len), len % 3 * (len / 2), kept, parts);
                assert!(7 < cut && cut < 7 + len, "{len} at {kept} in {parts}");
            }
        }
    }
}
