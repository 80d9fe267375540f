//! Tasks, taskloops, taskgroups and their reductions.

use std::ffi::c_void;
use std::ptr;

use super::entry_points;
use crate::member::Member;
use crate::task::taskloop::Division;
use crate::task::{self, Spawn, reduction};
use crate::team::Body;
use crate::workshare::Bounds;

type Copy = Option<unsafe extern "C" fn(*mut c_void, *mut c_void)>;

// Bits of the `flags` argument.
const FINAL: u32 = 1 << 1;
const DEPEND: u32 = 1 << 3;
const PRIORITY: u32 = 1 << 4;
const UP: u32 = 1 << 8;
const GRAINSIZE: u32 = 1 << 9;
const IF: u32 = 1 << 10;
const NOGROUP: u32 = 1 << 11;
const REDUCTION: u32 = 1 << 12;
const DETACH: u32 = 1 << 13;
const STRICT: u32 = 1 << 14;

unsafe fn taskloop(spawn: Spawn, flags: u32, number: u64, bounds: Bounds) {
    let division = match (flags & GRAINSIZE != 0, flags & STRICT != 0) {
        (false, _) => Division::Tasks(number),
        (true, false) => Division::Grain(number),
        (true, true) => Division::StrictGrain(number),
    };
    // SAFETY: the program's own loop.
    unsafe { Member::current().taskloop(&spawn, bounds, division, flags & NOGROUP == 0, flags & REDUCTION != 0) };
}

macro_rules! taskloops {
    ($($name:ident: $type:ty, $bounds:expr;)*) => {$(
        entry_points! {
            fn $name(
                body: Body, data: *mut c_void, copy: Copy, size: usize, align: usize, flags: u32,
                number: u64, priority: i32, from: $type, to: $type, step: $type,
            ) {
                let (deferrable, is_final) = (flags & IF != 0, flags & FINAL != 0);
                let spawn = Spawn { body, data, copy, size, align, deferrable, is_final, priority };
                taskloop(spawn, flags, number, $bounds(flags & UP != 0, from, to, step));
            }
        }
    )*};
}

taskloops! {
    GOMP_taskloop: i64, |_, from, to, step| Bounds::signed(from, to, step);
    GOMP_taskloop_ull: u64, Bounds::unsigned;
}

entry_points! {
    // Older compilers pass fewer arguments, so the last three count only where a flag says so.
    fn GOMP_task(
        body: Body, data: *mut c_void, copy: Copy, size: usize, align: usize, deferrable: bool, flags: u32,
        depend: *const *const c_void, priority: i32, event: *mut usize,
    ) {
        let priority = if flags & PRIORITY != 0 { priority } else { 0 };
        let spawn = Spawn { body, data, copy, size, align, deferrable, is_final: flags & FINAL != 0, priority };
        let depend = if flags & DEPEND != 0 { depend } else { ptr::null() };
        Member::current().spawn(&spawn, depend, if flags & DETACH != 0 { event } else { ptr::null_mut() });
    }
    fn GOMP_taskwait() {
        if let Some(member) = Member::existing() {
            member.wait_for_children();
        }
    }
    fn GOMP_taskwait_depend(depend: *const *const c_void) {
        extern "C" fn nothing(_: *mut c_void) {}
        GOMP_task(nothing, ptr::null_mut(), None, 0, 1, false, DEPEND, depend, 0, ptr::null_mut());
    }
    fn GOMP_taskyield() {}

    fn GOMP_taskgroup_start() {
        Member::current().begin_group(false);
    }
    fn GOMP_taskgroup_end() {
        Member::current().end_group();
    }
    fn GOMP_taskgroup_reduction_register(list: *mut usize) {
        Member::current().register_reductions(list);
    }
    fn GOMP_taskgroup_reduction_unregister(list: *mut usize) {
        reduction::unregister(list);
    }
    // The first `originals` variables also get their own addresses, after the `count` private ones.
    fn GOMP_task_reduction_remap(count: usize, originals: usize, addresses: *mut *mut c_void) {
        for index in 0..count {
            let (private, original) = Member::current().private_copy(*addresses.add(index) as usize);
            *addresses.add(index) = private;
            if index < originals {
                *addresses.add(count + index) = original;
            }
        }
    }

    fn omp_fulfill_event(event: usize) {
        task::fulfil(event);
    }
    fn omp_fulfill_event_(event: usize) {
        task::fulfil(event);
    }
}
