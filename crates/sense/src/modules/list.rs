//! The loader's list of modules.

use std::ffi::{c_int, c_void};
use std::ops::ControlFlow;

use super::Module;

/// The loaded modules in load order, the executable first.
pub fn loaded() -> Vec<Module> {
    let mut modules = Vec::new();
    visit(|info| {
        if modules.is_empty() {
            modules.reserve(info.dlpi_adds.saturating_sub(info.dlpi_subs).min(4096) as usize);
        }
        modules.push(Module::new(info));
        ControlFlow::Continue(())
    });
    modules
}

/// Runs `read` on the loaded modules while no other thread can unload one.
///
/// `read` holds up every `dlopen` and `dlclose`, so it must not wait for another thread or call [`Module::bind`].
/// If it panics, the process aborts.
pub fn with_loaded<T>(read: impl FnOnce(&[Module]) -> T) -> T {
    pinned(|| read(&loaded()))
}

/// How many modules have ever been loaded, and how many unloaded.
pub fn generation() -> (u64, u64) {
    let mut counts = (0, 0);
    visit(|info| {
        counts = (info.dlpi_adds, info.dlpi_subs);
        ControlFlow::Break(())
    });
    counts
}

/// The module with a segment at `address`.
pub fn containing(address: usize) -> Option<Module> {
    let mut found = None;
    visit(|info| {
        found = Some(Module::new(info)).filter(|module| module.contains(address));
        if found.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    found
}

/// Runs `work` under the list's lock, which is recursive and which the loader takes to unmap a module.
pub(super) fn pinned<T>(work: impl FnOnce() -> T) -> T {
    let (mut work, mut result) = (Some(work), None);
    visit(|_| {
        result = work.take().map(|work| work());
        ControlFlow::Break(())
    });
    result.expect("the list always holds the executable")
}

fn visit<F: FnMut(&libc::dl_phdr_info) -> ControlFlow<()>>(mut visitor: F) {
    unsafe extern "C" fn call<F: FnMut(&libc::dl_phdr_info) -> ControlFlow<()>>(
        info: *mut libc::dl_phdr_info,
        _size: usize,
        visitor: *mut c_void,
    ) -> c_int {
        // SAFETY: the loader passes a valid record and the pointer to `F` that `visit` gave it.
        let (visitor, info) = unsafe { (&mut *visitor.cast::<F>(), &*info) };
        visitor(info).is_break().into()
    }
    // SAFETY: `visitor` outlives the call and has the type that `call` expects.
    unsafe { libc::dl_iterate_phdr(Some(call::<F>), (&raw mut visitor).cast()) };
}
