//! Our own workers. Each starts when it is first wanted, and then serves one desk for as long as the process lives.

use std::cell::Cell;
use std::ptr;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicI32, AtomicPtr, AtomicU32, Ordering::*};

use super::order::{obey, patrons, stay_awake};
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
    /// The kernel's name for it, where there is one. The worker writes it once.
    id: AtomicI32,
    /// The worker sets it once. A thread that could not be started never does, and its orders are taken back.
    is_alive: OnceLock<()>,
}

struct Pool {
    workers: Box<[OnceLock<&'static Worker>]>,
    /// How many threads launches spread over, the caller included.
    size: AtomicU32,
    /// The CPU of the latest launcher that is no worker, or zero where workers have to share it.
    #[cfg_attr(not(target_os = "linux"), allow(dead_code))]
    keep_off: AtomicU32,
}

static POOL: AtomicPtr<Pool> = AtomicPtr::new(ptr::null_mut());

thread_local! {
    /// One more than this thread's index among the workers, or zero.
    static RANK: Cell<u32> = const { Cell::new(0) };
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
            }
            // SAFETY: the handler only stores, which the child of a `fork` may do.
            unsafe { libc::pthread_atfork(None, None, Some(forget_parent)) };
        }
        let workers = (1..MOST_THREADS).map(|_| OnceLock::new()).collect();
        let new = Box::leak(Box::new(Pool { workers, size: AtomicU32::new(1), keep_off: AtomicU32::new(0) }));
        let _ = POOL.compare_exchange(ptr::null_mut(), new, AcqRel, Acquire);
        Pool::get()
    }

    #[inline]
    fn desk(&'static self, index: u32) -> DeskRef<'static> {
        let worker = self.workers[index as usize].get_or_init(|| self.hire(index));
        DeskRef(&worker.desk, Some(worker))
    }

    /// A worker that has yet to start counts as idle.
    #[inline]
    fn test(&self, index: u32, test: impl Fn(&Desk) -> bool) -> bool {
        index + 1 != RANK.get() && self.workers[index as usize].get().is_none_or(|worker| test(&worker.desk))
    }

    #[cold]
    fn hire(&'static self, index: u32) -> &'static Worker {
        let worker: &Worker = Box::leak(Box::default());
        worker.desk.open();
        let thread = std::thread::Builder::new().name(format!("trimtab-{}", index + 1)).stack_size(STACK);
        let _ = thread.spawn(move || self.worker_main(index, worker));
        worker
    }

    fn worker_main(&self, index: u32, worker: &Worker) {
        RANK.set(index + 1);
        #[cfg(target_os = "linux")]
        let mover = {
            worker.id.store(trimtab_sense::machine::thread_id(), Relaxed);
            std::cell::RefCell::new(crate::placement::Mover::default())
        };
        worker.is_alive.get_or_init(|| ());
        let step_aside = || {
            #[cfg(target_os = "linux")]
            mover.borrow_mut().take_place(trimtab_space::Placement::Spread, self.keep_off.load(Relaxed));
        };
        while let Some(word) = worker.desk.accept(|ready| {
            step_aside();
            stay_awake(ready)
        }) {
            step_aside();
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
    pub fn lend_core(&self) {
        #[cfg(target_os = "linux")]
        if let Some(worker) = self.1 {
            crate::placement::pull_if_stalled(worker.id.load(Relaxed));
        }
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
        if innermost.is_none() {
            #[cfg(target_os = "linux")]
            {
                let keep_off = if threads <= size { crate::placement::cpu_tag() } else { 0 };
                if pool.keep_off.load(Relaxed) != keep_off {
                    pool.keep_off.store(keep_off, Relaxed);
                }
            }
            if threads > ring {
                return Seats { pool, ring, first: 0, patron: None };
            }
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
    let alive: Vec<_> = started.filter(|worker| worker.is_alive.get().is_some()).collect();
    Census::Own {
        awake: alive.iter().filter(|worker| !worker.desk.is_asleep()).count() as u32,
        ids: alive.iter().map(|worker| worker.id.load(Relaxed)).collect(),
    }
}
