//! A domain stands for one loaded copy of libgomp, and for the modules that would have called it.

use std::sync::atomic::{AtomicBool, AtomicU32, AtomicUsize, Ordering::*};

use trimtab_sense::modules::Module;

/// Further copies are left to run their own modules.
pub const COUNT: usize = 12;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Domain(u8);

/// The loader writes these. Null functions mean that the domain has no copy.
struct Displaced {
    set_threads: AtomicUsize,
    max_threads: AtomicUsize,
    /// We hold state for the domain, so it is too late to hand it back.
    used: AtomicBool,
}

static DISPLACED: [Displaced; COUNT] = [const {
    Displaced { set_threads: AtomicUsize::new(0), max_threads: AtomicUsize::new(0), used: AtomicBool::new(false) }
}; COUNT];

static THREAD_CAP: AtomicU32 = AtomicU32::new(u32::MAX);

/// The default team size may not be above this, once threads have run out.
#[inline]
pub fn thread_cap() -> u32 {
    THREAD_CAP.load(Relaxed)
}

/// Says whether this is the first time.
pub fn cap_threads(cap: u32) -> bool {
    THREAD_CAP.fetch_min(cap, Relaxed) == u32::MAX
}

impl Domain {
    /// For callers that link no copy.
    pub const ANY: Domain = Domain(0);

    pub const fn at(index: usize) -> Domain {
        Domain(index as u8)
    }

    pub const fn index(self) -> usize {
        self.0 as usize
    }

    fn displaced(self) -> &'static Displaced {
        &DISPLACED[self.index()]
    }

    fn has_copy(self) -> bool {
        self.displaced().max_threads.load(Acquire) != 0
    }

    pub fn all() -> impl Iterator<Item = Domain> {
        (0..COUNT).map(Domain::at).filter(|&domain| domain == Domain::ANY || domain.has_copy())
    }

    /// Gives `runtime` a domain, if one is free.
    pub fn assign(runtime: &Module) -> Option<Domain> {
        let (set, get) = (runtime.defines(c"omp_set_num_threads")?, runtime.defines(c"omp_get_max_threads")?);
        let domain = (1..COUNT).map(Domain::at).find(|domain| !domain.has_copy())?;
        domain.displaced().used.store(false, Relaxed);
        domain.displaced().set_threads.store(set, Release);
        domain.displaced().max_threads.store(get, Release);
        Some(domain)
    }

    /// The copy is gone, or runs its modules itself.
    pub fn release(self) {
        self.displaced().max_threads.store(0, Release);
        self.displaced().set_threads.store(0, Release);
    }

    pub fn mark_used(self) {
        self.displaced().used.store(true, Relaxed);
    }

    pub fn is_used(self) -> bool {
        self.displaced().used.load(Relaxed)
    }

    /// The calling thread's default team size, as the displaced copy has it.
    #[inline]
    pub fn max_threads(self) -> Option<u32> {
        // SAFETY: the word is null or the copy's `omp_get_max_threads`.
        let get: Option<extern "C" fn() -> i32> =
            unsafe { std::mem::transmute(self.displaced().max_threads.load(Acquire)) };
        get.map(|get| get().max(1) as u32)
    }

    pub fn set_max_threads(self, threads: u32) {
        // SAFETY: the word is null or the copy's `omp_set_num_threads`.
        let set: Option<extern "C" fn(i32)> =
            unsafe { std::mem::transmute(self.displaced().set_threads.load(Acquire)) };
        if let Some(set) = set {
            set(threads as i32);
        }
    }
}
