//! Watches modules come and go, and decides for each whether we serve it.
//!
//! The start-up code of every module calls `__gmon_start__` if anyone defines it: after the module is relocated, and
//! before its constructors run. We define it. That is early enough to read the CPU set before libgomp's constructor
//! narrows it, and to point a module's imports elsewhere before it has used one.
//!
//! Only that hook and `dlclose` read the loader's list. Launches use the snapshot that those two keep, because the
//! list's lock may be held by a thread that waits for the opener, or that a `fork` has left behind.

pub mod domain;
mod hiding;
mod registry;
pub mod relay;
mod scene;

use std::ffi::{c_char, c_int, c_void};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::*};

use trimtab_pool::{Guarded, undisturbed};
use trimtab_sense::modules::{Module, Snapshot};

use self::domain::Domain;
use self::registry::Registry;
use crate::process::EPOCH;

/// Launches take this lock, so its holder must never wait for one of the loader's.
pub static REGISTRY: Guarded<Registry> = Guarded::new(Registry::new());

/// The loader's lock is held, or the program is still starting, so every listed module is relocated.
pub extern "C" fn module_starts(caller: usize) {
    undisturbed(|| {
        let renewed = snapshot().renewed();
        // A survey may bind symbols and so take the loader's lock, but then this thread holds that already.
        let is_displaced = REGISTRY.with(|registry| {
            if let Some(renewed) = renewed {
                registry.survey(renewed);
            }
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

/// The modules that the hook has seen, less those known to be gone.
pub fn snapshot() -> Arc<Snapshot> {
    REGISTRY.with(|registry| Arc::clone(registry.snapshot()))
}

/// [`Module::redirect`], in turn with the registry's own calls.
///
/// # Safety
/// The module must be relocated and stay loaded, and `target` must suit every use that it makes of the slot.
pub unsafe fn redirect(module: &Module, slot: usize, target: usize) -> std::io::Result<()> {
    // SAFETY: by the caller's promise, and every call is made under this lock.
    REGISTRY.with(|_| unsafe { module.redirect(slot, target) })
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
    undisturbed(forget_unloaded);
    result
}

fn forget_unloaded() {
    loop {
        let before = snapshot();
        let Some(pruned) = before.pruned() else { return };
        // Another thread may have added modules meanwhile, which `pruned` lacks.
        let adopt = |registry: &mut Registry| Arc::ptr_eq(registry.snapshot(), &before).then(|| registry.adopt(pruned));
        if REGISTRY.with(adopt).is_some() {
            return;
        }
    }
}

static UNLOADS: AtomicU64 = AtomicU64::new(0);

/// The latest snapshot's count of unloaded modules.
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
