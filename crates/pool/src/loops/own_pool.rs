//! Our own workers. Each starts when it is first wanted, and then serves one desk for as long as the process lives.

use std::cell::Cell;
use std::ptr;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicPtr, AtomicU32, Ordering::*};

use super::order::{obey, patrons, stay_awake};
use super::whereabouts::{Whereabouts, cpu_tag, make_way};
use super::{Census, MOST_THREADS};
use crate::protocol::desk::Desk;

/// What a main thread usually has, so that an iteration fits wherever it runs.
const STACK: usize = 8 << 20;
/// A launch that needs only some of the workers tries this many places to begin.
const PROBES: u32 = 4;

#[derive(Default)]
#[repr(align(128))]
struct Worker {
    desk: Desk,
    /// The worker sets it as it starts. A thread that could not be started never does, and its orders are taken back.
    whereabouts: OnceLock<Whereabouts>,
}

struct Pool {
    workers: Box<[OnceLock<&'static Worker>]>,
    /// How many threads launches spread over, the caller included.
    size: AtomicU32,
}

static POOL: AtomicPtr<Pool> = AtomicPtr::new(ptr::null_mut());

thread_local! {
    /// One more than this thread's index among the workers, or zero.
    static RANK: Cell<u32> = const { Cell::new(0) };
    static WHEREABOUTS: Cell<Option<&'static Whereabouts>> = const { Cell::new(None) };
}

impl Pool {
    #[inline]
    fn get() -> &'static Pool {
        // SAFETY: a pool is never freed.
        unsafe { POOL.load(Acquire).as_ref() }.unwrap_or_else(Pool::create)
    }

    #[cold]
    fn create() -> &'static Pool {
        #[cfg(all(unix, not(target_family = "wasm")))]
        {
            extern "C" fn forget_parent() {
                POOL.store(ptr::null_mut(), Release);
                RANK.set(0);
                WHEREABOUTS.set(None);
            }
            // SAFETY: the handler only stores, which the child of a `fork` may do.
            unsafe { libc::pthread_atfork(None, None, Some(forget_parent)) };
        }
        let workers = (1..MOST_THREADS).map(|_| OnceLock::new()).collect();
        let new = Box::leak(Box::new(Pool { workers, size: AtomicU32::new(1) }));
        let _ = POOL.compare_exchange(ptr::null_mut(), new, AcqRel, Acquire);
        Pool::get()
    }

    #[inline]
    fn desk(&'static self, index: u32) -> DeskRef<'static> {
        let worker = self.workers[index as usize].get_or_init(|| Pool::hire(index));
        DeskRef(&worker.desk, Some(worker))
    }

    /// A worker that has yet to start counts as idle.
    #[inline]
    fn test(&self, index: u32, test: impl Fn(&Desk) -> bool) -> bool {
        index + 1 != RANK.get() && self.workers[index as usize].get().is_none_or(|worker| test(&worker.desk))
    }

    #[cold]
    fn hire(index: u32) -> &'static Worker {
        let worker: &'static Worker = Box::leak(Box::default());
        worker.desk.open();
        let thread = std::thread::Builder::new().name(format!("trimtab-{}", index + 1)).stack_size(STACK);
        let hirer_tag = cpu_tag();
        if thread.spawn(move || Pool::worker_main(index, worker, hirer_tag)).is_ok() {
            make_way();
        }
        worker
    }

    fn worker_main(index: u32, worker: &'static Worker, hirer_tag: u32) {
        RANK.set(index + 1);
        let whereabouts = worker.whereabouts.get_or_init(|| Whereabouts::of_this_thread(hirer_tag));
        WHEREABOUTS.set(Some(whereabouts));
        whereabouts.step_aside();
        let confinement = Cell::new(None);
        let wait = |ready: &dyn Fn() -> bool| {
            confinement.set(None);
            whereabouts.step_aside();
            stay_awake(ready) || {
                confinement.set(whereabouts.keep_away());
                false
            }
        };
        while let Some(word) = worker.desk.accept(wait) {
            confinement.set(None);
            // SAFETY: desks hold nothing but orders.
            unsafe { obey(word) };
        }
    }

    /// Where launches from this thread may begin, among `ring` workers. The order is fixed, so that a loop meets the
    /// same workers each time, with its data in their caches.
    #[inline]
    fn beginnings(ring: u32) -> impl Iterator<Item = u32> {
        let rank = RANK.get();
        (0..PROBES.min(ring)).map(move |probe| wrap(rank + probe * (ring / PROBES).max(1), ring))
    }
}

#[inline]
fn wrap(index: u32, ring: u32) -> u32 {
    if index < ring { index } else { index % ring }
}

/// A desk that an order may be placed at.
pub struct DeskRef<'a>(&'a Desk, Option<&'a Worker>);

impl<'a> DeskRef<'a> {
    pub fn of(desk: &'a Desk) -> DeskRef<'a> {
        DeskRef(desk, None)
    }

    pub fn get(&self) -> &Desk {
        self.0
    }

    /// Its owner is watching already.
    pub fn announce(&self) {}

    /// The caller is about to sleep until the owner has run its order.
    pub fn lend_core(&self, is_done: &dyn Fn() -> bool) {
        self.1
            .and_then(|worker| worker.whereabouts.get())
            .into_iter()
            .for_each(|helper| helper.draw_if_stalled(is_done));
    }
}

/// The threads that one launch may use. Seat 0 is the launcher's, and the others are consecutive workers'.
pub struct Seats<'a> {
    pool: &'static Pool,
    ring: u32,
    first: u32,
    /// Takes seat 1 in a worker's place: the thread that the launcher is itself helping.
    patron: Option<&'a Desk>,
}

impl<'a> Seats<'a> {
    /// # Safety
    /// The result is dropped before the caller returns.
    #[inline]
    pub unsafe fn find(threads: u32) -> Seats<'a> {
        let pool = Pool::get();
        let size = pool.size.load(Relaxed);
        let ring = (size.max(threads) - 1).max(1);
        // SAFETY: as the caller promises.
        let patrons = || unsafe { patrons() }.map(|order| &order.desk);
        let innermost = patrons().next();
        if innermost.is_none() && threads > ring {
            return Seats { pool, ring, first: 0, patron: None };
        }
        let idle = Pool::beginnings(ring).find(|&index| pool.test(index, Desk::is_idle));
        let patron = patrons().find(|desk| desk.is_idle()).or(innermost.filter(|_| idle.is_none()));
        Seats { pool, ring, first: idle.unwrap_or(wrap(RANK.get(), ring)), patron }
    }

    #[inline]
    fn if_worker(&self, seat: u32, test: impl Fn(&Desk) -> bool) -> Option<DeskRef<'a>> {
        let index = wrap(self.first + seat - 1, self.ring);
        match self.patron.filter(|_| seat == 1) {
            Some(desk) => test(desk).then_some(DeskRef::of(desk)),
            None => self.pool.test(index, test).then(|| self.pool.desk(index)),
        }
    }

    /// For a seat's first share.
    #[inline]
    pub fn desk(&self, seat: u32) -> Option<DeskRef<'a>> {
        self.if_worker(seat, |_| true)
    }

    #[inline]
    pub fn idle_desk(&self, seat: u32) -> Option<DeskRef<'a>> {
        self.if_worker(seat, Desk::is_idle)
    }

    /// Where the launcher may leave work for later.
    #[inline]
    pub fn tray(&self) -> Option<DeskRef<'a>> {
        self.if_worker(1, Desk::has_room)
    }
}

/// Where a launch's own thread is.
pub struct Post {
    /// Zero if there are more threads than cores. Only the launcher writes it, as a hint.
    cpu_tag: AtomicU32,
    rank: u32,
}

impl Post {
    #[inline]
    pub fn here(threads: u32) -> Post {
        let cpu_tag = if threads <= Pool::get().size.load(Relaxed) { cpu_tag() } else { 0 };
        Post { cpu_tag: AtomicU32::new(cpu_tag), rank: RANK.get() }
    }

    /// The launcher says where it is now, and a worker moves away from there.
    #[inline]
    pub fn keep_apart(&self) {
        let there = self.cpu_tag.load(Relaxed);
        if RANK.get() != self.rank {
            WHEREABOUTS.get().into_iter().for_each(|whereabouts| whereabouts.avoid(there));
        } else if there != 0 && there != cpu_tag() {
            self.cpu_tag.store(cpu_tag(), Relaxed);
        }
    }
}

/// Sets how many threads launches spread over, the caller included. A launch that asks for more still gets them.
pub fn set_size(threads: u32) {
    let (pool, threads) = (Pool::get(), threads.clamp(1, MOST_THREADS));
    if pool.size.load(Relaxed) != threads {
        pool.size.store(threads, Relaxed);
    }
}

/// A hint that a launch would not have to wake its first helper.
pub fn is_warm() -> bool {
    Pool::get().workers[0].get().is_some_and(|worker| !worker.desk.is_asleep())
}

/// The workers, for telling their load from that of others.
pub fn census() -> Census {
    let started = Pool::get().workers.iter().filter_map(OnceLock::get);
    let alive: Vec<_> = started.filter_map(|worker| Some((&worker.desk, worker.whereabouts.get()?))).collect();
    Census::Own {
        awake: alive.iter().filter(|(desk, _)| !desk.is_asleep()).count() as u32,
        ids: alive.iter().map(|(_, whereabouts)| whereabouts.id).collect(),
    }
}
