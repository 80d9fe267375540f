//! Watches modules come and go, and decides for each whether we serve it.
//!
//! The start-up code of every module calls `__gmon_start__` if anyone defines it: after the module is relocated, and
//! before its constructors run. We define it. That is early enough to read the CPU set before libgomp's constructor
//! narrows it, and to point a module's imports elsewhere before it has used one.

pub mod domain;
mod hiding;
mod registry;
pub mod relay;
mod scene;

use std::ffi::{c_char, c_int, c_void};
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::*};

use trimtab_pool::{Guarded, undisturbed};

use self::domain::Domain;
use self::registry::Registry;
use crate::process::EPOCH;

pub static REGISTRY: Guarded<Registry> = Guarded::new(Registry::new());

/// The loader's lock is held, or the program is still starting, so every listed module is relocated.
pub extern "C" fn module_starts(caller: usize) {
    undisturbed(|| {
        // A survey may bind symbols and so take the loader's lock, but then this thread holds that already.
        let is_displaced = REGISTRY.with(|registry| {
            registry.survey();
            registry.is_displaced(caller)
        });
        hiding::restore();
        if is_displaced {
            hiding::hide_bad_values();
        }
    });
}

/// For programs that define `__gmon_start__` themselves, as profiled ones do.
#[used]
#[unsafe(link_section = ".init_array")]
static AT_START: extern "C" fn() = {
    extern "C" fn start() {
        module_starts(0);
    }
    start
};

/// The domain of the code at `address`.
pub fn domain_at(address: usize) -> Domain {
    REGISTRY.with(|registry| registry.domain_at(address))
}

/// Another module may later lie where this one was.
#[unsafe(no_mangle)]
unsafe extern "C" fn dlclose(handle: *mut c_void) -> c_int {
    static REAL: AtomicUsize = AtomicUsize::new(0);
    // SAFETY: the C library defines `dlclose`, with this signature.
    let result = unsafe {
        if REAL.load(Relaxed) == 0 {
            REAL.store(libc::dlsym(libc::RTLD_NEXT, c"dlclose".as_ptr()) as usize, Relaxed);
        }
        trimtab_pool::go_home();
        std::mem::transmute::<usize, unsafe extern "C" fn(*mut c_void) -> c_int>(REAL.load(Relaxed))(handle)
    };
    undisturbed(|| REGISTRY.with(Registry::forget_unloaded));
    result
}

static UNLOADS: AtomicU64 = AtomicU64::new(0);

/// How many modules have been unloaded. Unlike asking the loader, this takes no lock.
pub fn unloads() -> u64 {
    UNLOADS.load(Acquire)
}

fn note_unloads(unloads: u64) {
    UNLOADS.store(unloads, Release);
    EPOCH.fetch_add(1, Release);
}

/// AddressSanitizer otherwise refuses to run behind a preloaded library.
#[unsafe(no_mangle)]
extern "C" fn __asan_default_options() -> *const c_char {
    c"verify_asan_link_order=0".as_ptr()
}
