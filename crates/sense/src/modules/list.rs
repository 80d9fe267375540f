//! The loader's list of modules. Everything here takes the list's lock.

use std::ffi::{c_int, c_void};
use std::ops::ControlFlow;

/// How many modules have ever been loaded, and how many unloaded.
pub(super) type Generation = (u64, u64);

pub(super) fn generation() -> Generation {
    let mut counts = (0, 0);
    visit(|info| {
        counts = (info.dlpi_adds, info.dlpi_subs);
        ControlFlow::Break(())
    });
    counts
}

/// What `read` makes of each module, in load order. No module is unloaded meanwhile.
pub(super) fn map<T>(mut read: impl FnMut(&libc::dl_phdr_info) -> T) -> (Vec<T>, Generation) {
    let (mut all, mut counts) = (Vec::new(), (0, 0));
    visit(|info| {
        counts = (info.dlpi_adds, info.dlpi_subs);
        all.push(read(info));
        ControlFlow::Continue(())
    });
    (all, counts)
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
