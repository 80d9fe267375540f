//! Keeps the runtime's own work and the program's thread state from affecting each other.

use std::ffi::c_int;
use std::hint::black_box;

use crate::arch::FloatEnv;

unsafe extern "C" {
    fn pthread_setcancelstate(state: c_int, old: *mut c_int) -> c_int;
}

/// Runs `action`, which must not change threads, and gives the program back its `errno`. A pending `pthread_cancel`
/// waits meanwhile: no OpenMP construct is a cancellation point.
// Never inlined: the caller may have been on another thread a moment ago.
#[inline(never)]
pub fn keeping_errno<R>(action: impl FnOnce() -> R) -> R {
    const CANCEL_DISABLE: c_int = 1;
    let mut cancel_state = 0;
    // SAFETY: this thread's own `errno` and cancel state, which are put back.
    unsafe {
        let errno = *libc::__errno_location();
        pthread_setcancelstate(CANCEL_DISABLE, &mut cancel_state);
        // The compiler must not move arithmetic across a caller's change of environment.
        let result = black_box(black_box(action)());
        pthread_setcancelstate(cancel_state, &mut cancel_state);
        *libc::__errno_location() = errno;
        result
    }
}

/// Like [`keeping_errno`], also with floating-point traps off and the program's flags put back.
#[inline]
pub fn undisturbed<R>(action: impl FnOnce() -> R) -> R {
    let own = FloatEnv::default().refreshed(false);
    // With the flags left standing, most programs need no write at all.
    own.tamed().install(own, false);
    let result = keeping_errno(action);
    own.install(own.refreshed(false), false);
    result
}
