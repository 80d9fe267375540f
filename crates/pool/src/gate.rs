//! Gates: stand-ins for functions that a member may only call on its own thread.
//!
//! A gate sends a carried member home and then jumps to the real function. For every other caller it only jumps.

use std::ffi::{c_int, c_void};
use std::sync::atomic::{AtomicUsize, Ordering::*};

use crate::{arch, fiber};

pub(crate) const CAPACITY: usize = 4096;

/// The function behind each thunk. An entry is written once, before its thunk is handed out.
pub(crate) static TARGETS: [AtomicUsize; CAPACITY] = [const { AtomicUsize::new(0) }; CAPACITY];

fn first_thunk() -> usize {
    (arch::thunks as *const () as usize).next_multiple_of(arch::THUNK_SIZE)
}

/// The address of a gate to the function at `target`, unless there is none left.
pub fn to(target: usize) -> Option<usize> {
    let serves = |entry: &AtomicUsize| match entry.load(Acquire) {
        0 => entry.compare_exchange(0, target, AcqRel, Acquire).map_or_else(|other| other == target, |_| true),
        held => held == target,
    };
    arch::thunks_work().then(|| TARGETS.iter().position(serves))?.map(|index| first_thunk() + index * arch::THUNK_SIZE)
}

/// The function behind `address`, if that is a gate.
pub fn target_of(address: usize) -> Option<usize> {
    TARGETS.get(address.checked_sub(first_thunk())? / arch::THUNK_SIZE).map(|target| target.load(Acquire))
}

/// A movable member, or a signal handler that interrupted one, has called a gate.
pub(crate) extern "C" fn trip() {
    // The unwinder may itself call through gates.
    let fiber = arch::movable();
    let guest = fiber::is_guest();
    arch::set_movable(std::ptr::null_mut());
    // A handler belongs to the thread that took the signal, and must return there.
    let stays = guest && in_signal_handler();
    arch::set_movable(fiber);
    if !stays {
        fiber::go_home();
    }
}

unsafe extern "C" {
    fn _Unwind_Backtrace(visit: extern "C" fn(*mut c_void, &mut bool) -> c_int, found: &mut bool) -> c_int;
    fn _Unwind_GetIPInfo(frame: *mut c_void, interrupted: &mut c_int) -> usize;
}

/// Whether a signal frame is on the caller's stack.
pub fn in_signal_handler() -> bool {
    const GO_ON: c_int = 0;
    const STOP: c_int = 4;
    extern "C" fn visit(frame: *mut c_void, found: &mut bool) -> c_int {
        let mut interrupted = 0;
        // SAFETY: the unwinder passes a live frame.
        unsafe { _Unwind_GetIPInfo(frame, &mut interrupted) };
        *found = interrupted != 0;
        if *found { STOP } else { GO_ON }
    }
    let mut found = false;
    // SAFETY: only reads the stack, with this library's own copy of the unwinder.
    unsafe { _Unwind_Backtrace(visit, &mut found) };
    found
}
