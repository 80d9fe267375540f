//! The context for loops. Whichever timed launch finds it stale reads it again.

use std::cell::Cell;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};

use trimtab_decide::pace::Surroundings;
use trimtab_pool::Patience;
use trimtab_pool::loops::{self, MOST_THREADS};
use trimtab_space::Context;

use crate::conditions::Conditions;

const TICK_NS: u64 = 5_000_000;
/// A look takes about a hundredth of this, so a thread waits until it has spent this long in loops.
const PAID_BY_NS: u64 = 3_000_000;
/// The first look and the first helper take about half of this, which threads could save in this much work.
const FIRST_PAID_BY_NS: u64 = 800_000;
/// No cold start makes a brief launch last this long.
const SURELY_LONG_NS: u64 = 200_000;
/// Readings older than this say nothing of the present.
const STALE_NS: u64 = 250_000_000;
/// A few times what it costs to wake a thread, so that neither waiting nor waking loses much.
const AWAKE_NS: u64 = 200_000;
/// On contended cores, waiting awake is paid for.
const BRIEFLY_AWAKE_NS: u64 = 30_000;

static CONDITIONS: Conditions = Conditions::new();
static NEXT_LOOK: AtomicU64 = AtomicU64::new(0);
/// Zero unless the program has set one.
static CAP: AtomicU32 = AtomicU32::new(0);

thread_local! {
    static EARNED_NS: Cell<u64> = const { Cell::new(0) };
}

/// Limits the threads of every loop that is not pinned. Zero lifts the limit.
pub fn set_max_threads(threads: u32) {
    CAP.store(threads, Relaxed);
    NEXT_LOOK.store(0, Relaxed);
}

/// The most threads that a tuned loop may get now.
pub fn max_threads() -> u32 {
    surroundings(trimtab_pool::now_ns()).context.cores
}

/// Threads may race to find the value. A lock could be left held by a `fork`.
fn remembered(slot: &AtomicU32, find: impl FnOnce() -> u32) -> u32 {
    if slot.load(Relaxed) == 0 {
        slot.store(find(), Relaxed);
    }
    slot.load(Relaxed)
}

fn cap() -> u32 {
    static FROM_VARIABLE: AtomicU32 = AtomicU32::new(0);
    let from_variable = || std::env::var("TRIMTAB_THREADS").ok()?.trim().parse().ok().filter(|&cap| cap > 0);
    match CAP.load(Relaxed) {
        0 => remembered(&FROM_VARIABLE, || from_variable().unwrap_or(MOST_THREADS)),
        cap => cap,
    }
    .min(MOST_THREADS)
}

pub fn look_once() {
    if CONDITIONS.read() == Default::default() {
        surroundings(trimtab_pool::now_ns());
    }
}

/// The caller has spent `ns` in loops, which pays towards a look.
pub fn earn(ns: u64) {
    EARNED_NS.set(EARNED_NS.get().saturating_add(ns));
}

/// Whether a launch that has run for `ns`, and has as long to go, should know its surroundings. A process with few and
/// brief loops never does.
pub fn is_worth_a_look(ns: u64) -> bool {
    CONDITIONS.read() != Default::default() || EARNED_NS.get() >= FIRST_PAID_BY_NS || ns >= SURELY_LONG_NS
}

pub fn surroundings(now: u64) -> Surroundings {
    let due = NEXT_LOOK.load(Relaxed);
    let is_due = due == 0 || now >= due + if EARNED_NS.get() >= PAID_BY_NS { 0 } else { STALE_NS };
    // Until there is a first reading, each thread takes its own.
    let is_blank = CONDITIONS.read() == Default::default();
    if is_due && NEXT_LOOK.compare_exchange(due, now + TICK_NS, Relaxed, Relaxed).is_ok() || is_blank {
        EARNED_NS.set(0);
        look(now, due);
    }
    Surroundings { context: CONDITIONS.read().context(), is_warm: loops::is_warm() }
}

fn idle(cores: u32) -> Context {
    Context { cores, free: cores, contended: false, starved: false }
}

#[cold]
fn look(now: u64, due: u64) {
    let context = match loops::census() {
        loops::Census::Lent { threads } => idle(threads),
        loops::Census::Own { awake, ids } => machine::sense(now, now.saturating_sub(due), awake, ids),
    };
    let cores = context.cores.min(cap());
    let context = Context {
        cores,
        free: context.free.min(cores),
        contended: context.contended && context.free < cores,
        ..context
    };
    let awake_ns = if context.contended || context.starved { BRIEFLY_AWAKE_NS } else { AWAKE_NS };
    loops::set_patience(Patience { awake_ns, yields: false });
    loops::set_size(cores);
    CONDITIONS.publish(context);
}

/// Only the cores are known, and trials must find out about the load.
fn unsensed() -> Context {
    static CORES: AtomicU32 = AtomicU32::new(0);
    idle(remembered(&CORES, || std::thread::available_parallelism().map_or(1, |cores| cores.get() as u32)))
}

#[cfg(not(target_os = "linux"))]
mod machine {
    pub fn sense(_now: u64, _late_ns: u64, _awake: u32, _ids: Vec<i32>) -> trimtab_space::Context {
        super::unsensed()
    }
}

#[cfg(target_os = "linux")]
mod machine {
    use std::sync::Mutex;

    use trimtab_sense::machine::{ThreadId, thread_id};
    use trimtab_space::Context;

    use crate::senses::{Ours, Senses};

    /// The workers and one launcher. The program's other threads are load like any other.
    struct Crowd {
        launcher: ThreadId,
        workers: Vec<ThreadId>,
        awake: u32,
    }

    impl Ours for Crowd {
        fn launchers(&self) -> Vec<ThreadId> {
            vec![self.launcher, std::process::id() as ThreadId]
        }

        fn threads(&self) -> Vec<ThreadId> {
            self.workers.iter().copied().chain([self.launcher]).collect()
        }

        fn running(&self) -> u32 {
            self.awake + 1
        }

        fn rivals(&self, _now: u64) -> u32 {
            1
        }
    }

    pub fn sense(now: u64, late_ns: u64, awake: u32, workers: Vec<ThreadId>) -> Context {
        static STATE: Mutex<Option<(Senses, ThreadId)>> = Mutex::new(None);
        // Nobody waits for this lock, whose holder a `fork` may have left behind.
        let Ok(mut state) = STATE.try_lock() else { return super::unsensed() };
        let (senses, launcher) = state.get_or_insert_with(|| (Senses::new(None), thread_id()));
        let is_new_launcher = !workers.contains(&thread_id()) && std::mem::replace(launcher, thread_id()) != *launcher;
        if is_new_launcher || late_ns >= super::STALE_NS {
            senses.start_afresh();
        }
        senses.sense(now, &Crowd { launcher: *launcher, workers, awake }, 0)
    }
}
