//! Worksharing loops, `ordered`, `sections` and `scope`.

use std::ffi::c_void;
use std::ptr;

use super::entry_points;
use crate::doacross::Doacross;
use crate::member::Member;
use crate::task::reduction;
use crate::workshare::{Bounds, Clause, Line, Loop};

/// A chunk size is `long` or `unsigned long long`; a negative one counts as none.
pub fn static_(chunk: impl TryInto<u64>) -> Clause {
    Clause::Static(chunk.try_into().unwrap_or(0))
}

pub fn dynamic(chunk: impl TryInto<u64>) -> Clause {
    Clause::Dynamic { chunk: chunk.try_into().unwrap_or(0), monotonic: true }
}

pub fn nonmonotonic(chunk: impl TryInto<u64>) -> Clause {
    Clause::Dynamic { chunk: chunk.try_into().unwrap_or(0), monotonic: false }
}

pub fn guided(chunk: impl TryInto<u64>) -> Clause {
    Clause::Guided(chunk.try_into().unwrap_or(0))
}

const RUNTIME: Clause = Clause::Runtime { monotonic: true };
const OPEN_RUNTIME: Clause = Clause::Runtime { monotonic: false };

/// The schedule as the OpenMP 5 entry points encode it.
fn encoded(kind: i64, chunk: impl TryInto<u64>, sequenced: bool) -> Clause {
    const MONOTONIC: i64 = 1 << 31;
    let monotonic = sequenced || kind & MONOTONIC != 0;
    match kind & (MONOTONIC - 1) {
        1 => static_(chunk),
        2 if monotonic => dynamic(chunk),
        2 => nonmonotonic(chunk),
        3 => guided(chunk),
        _ => Clause::Runtime { monotonic },
    }
}

/// What the OpenMP 5 entry points may ask for beside the loop. Either may be null.
#[derive(Clone, Copy)]
struct Extras {
    reductions: *mut usize,
    /// Holds a size, and gets the address of that many zeroed bytes that the team shares.
    scratch: *mut *mut c_void,
}

const NO_EXTRAS: Extras = Extras { reductions: ptr::null_mut(), scratch: ptr::null_mut() };

unsafe fn enter(work: Loop, inner: Option<&[u64]>, Extras { reductions, scratch }: Extras) -> &'static Member {
    let member = Member::current();
    let members = member.members.get();
    // SAFETY: the program's own pointers.
    unsafe {
        member.enter(&work, |share| {
            share.doacross = inner.filter(|_| members > 1).map(|inner| Doacross::new(&mut share.deal, members, inner));
            if !scratch.is_null() {
                share.scratch = vec![Line([0; 64]); (*scratch as usize).div_ceil(size_of::<Line>())];
            }
            if !reductions.is_null() {
                share.reductions = reduction::allocate(reductions, members, members);
            }
        });
        if !scratch.is_null() {
            *scratch = member.workshare().scratch.as_ptr().cast_mut().cast();
        }
        if !reductions.is_null() {
            member.join_reductions(reductions);
        }
    }
    member
}

#[inline(always)]
unsafe fn next(member: &Member, first: *mut u64, limit: *mut u64) -> bool {
    // SAFETY: the program's own variables.
    member.next_chunk().map(|values| unsafe { (*first, *limit) = values }).is_some()
}

/// `first` is null where the compiler divides the loop itself.
unsafe fn begin(
    bounds: Bounds,
    clause: Clause,
    ordered: bool,
    first: *mut u64,
    limit: *mut u64,
    extras: Extras,
) -> bool {
    // SAFETY: passed on from the caller.
    unsafe {
        let member = enter(Loop { bounds, clause, ordered }, None, extras);
        first.is_null() || next(member, first, limit)
    }
}

unsafe fn begin_doacross(
    depth: u32,
    counts: *const u64,
    clause: Clause,
    first: *mut u64,
    limit: *mut u64,
    extras: Extras,
) -> bool {
    // SAFETY: the program passes one count for each loop of the nest.
    unsafe {
        let bounds = Bounds::unsigned(true, 0, *counts, 1);
        let inner = std::slice::from_raw_parts(counts.add(1), depth as usize - 1);
        next(enter(Loop { bounds, clause, ordered: false }, Some(inner), extras), first, limit)
    }
}

macro_rules! loops {
    ($($start:ident $next:ident $wide_start:ident $wide_next:ident: ($($chunk:ident)?) => $clause:expr, $ordered:literal;)*) => {$(
        entry_points! {
            fn $start(from: i64, to: i64, step: i64, $($chunk: i64,)? first: *mut u64, limit: *mut u64) -> bool {
                begin(Bounds::signed(from, to, step), $clause, $ordered, first, limit, NO_EXTRAS)
            }
            fn $wide_start(up: bool, from: u64, to: u64, step: u64, $($chunk: u64,)? first: *mut u64, limit: *mut u64) -> bool {
                begin(Bounds::unsigned(up, from, to, step), $clause, $ordered, first, limit, NO_EXTRAS)
            }
            fn $next(first: *mut u64, limit: *mut u64) -> bool {
                next(Member::current(), first, limit)
            }
            fn $wide_next(first: *mut u64, limit: *mut u64) -> bool {
                next(Member::current(), first, limit)
            }
        }
    )*};
}

loops! {
    GOMP_loop_static_start GOMP_loop_static_next
    GOMP_loop_ull_static_start GOMP_loop_ull_static_next: (chunk) => static_(chunk), false;
    GOMP_loop_dynamic_start GOMP_loop_dynamic_next
    GOMP_loop_ull_dynamic_start GOMP_loop_ull_dynamic_next: (chunk) => dynamic(chunk), false;
    GOMP_loop_guided_start GOMP_loop_guided_next
    GOMP_loop_ull_guided_start GOMP_loop_ull_guided_next: (chunk) => guided(chunk), false;
    GOMP_loop_runtime_start GOMP_loop_runtime_next
    GOMP_loop_ull_runtime_start GOMP_loop_ull_runtime_next: () => RUNTIME, false;
    GOMP_loop_nonmonotonic_dynamic_start GOMP_loop_nonmonotonic_dynamic_next
    GOMP_loop_ull_nonmonotonic_dynamic_start GOMP_loop_ull_nonmonotonic_dynamic_next: (chunk) => nonmonotonic(chunk), false;
    GOMP_loop_nonmonotonic_guided_start GOMP_loop_nonmonotonic_guided_next
    GOMP_loop_ull_nonmonotonic_guided_start GOMP_loop_ull_nonmonotonic_guided_next: (chunk) => guided(chunk), false;
    GOMP_loop_nonmonotonic_runtime_start GOMP_loop_nonmonotonic_runtime_next
    GOMP_loop_ull_nonmonotonic_runtime_start GOMP_loop_ull_nonmonotonic_runtime_next: () => OPEN_RUNTIME, false;
    GOMP_loop_maybe_nonmonotonic_runtime_start GOMP_loop_maybe_nonmonotonic_runtime_next
    GOMP_loop_ull_maybe_nonmonotonic_runtime_start GOMP_loop_ull_maybe_nonmonotonic_runtime_next: () => OPEN_RUNTIME, false;
    GOMP_loop_ordered_static_start GOMP_loop_ordered_static_next
    GOMP_loop_ull_ordered_static_start GOMP_loop_ull_ordered_static_next: (chunk) => static_(chunk), true;
    GOMP_loop_ordered_dynamic_start GOMP_loop_ordered_dynamic_next
    GOMP_loop_ull_ordered_dynamic_start GOMP_loop_ull_ordered_dynamic_next: (chunk) => dynamic(chunk), true;
    GOMP_loop_ordered_guided_start GOMP_loop_ordered_guided_next
    GOMP_loop_ull_ordered_guided_start GOMP_loop_ull_ordered_guided_next: (chunk) => guided(chunk), true;
    GOMP_loop_ordered_runtime_start GOMP_loop_ordered_runtime_next
    GOMP_loop_ull_ordered_runtime_start GOMP_loop_ull_ordered_runtime_next: () => RUNTIME, true;
}

macro_rules! doacross_loops {
    ($($name:ident: ($($chunk:ident)?) => $clause:expr;)*) => {$(
        entry_points! {
            fn $name(depth: u32, counts: *const u64, $($chunk: u64,)? first: *mut u64, limit: *mut u64) -> bool {
                begin_doacross(depth, counts, $clause, first, limit, NO_EXTRAS)
            }
        }
    )*};
}

doacross_loops! {
    GOMP_loop_doacross_static_start: (chunk) => static_(chunk);
    GOMP_loop_doacross_dynamic_start: (chunk) => dynamic(chunk);
    GOMP_loop_doacross_guided_start: (chunk) => guided(chunk);
    GOMP_loop_doacross_runtime_start: () => RUNTIME;
    GOMP_loop_ull_doacross_static_start: (chunk) => static_(chunk);
    GOMP_loop_ull_doacross_dynamic_start: (chunk) => dynamic(chunk);
    GOMP_loop_ull_doacross_guided_start: (chunk) => guided(chunk);
    GOMP_loop_ull_doacross_runtime_start: () => RUNTIME;
}

macro_rules! loops_with_extras {
    ($($name:ident $wide:ident: $ordered:literal;)*) => {$(
        entry_points! {
            fn $name(
                from: i64, to: i64, step: i64, kind: i64, chunk: i64,
                first: *mut u64, limit: *mut u64, reductions: *mut usize, scratch: *mut *mut c_void,
            ) -> bool {
                let clause = encoded(kind, chunk, $ordered);
                begin(Bounds::signed(from, to, step), clause, $ordered, first, limit, Extras { reductions, scratch })
            }
            fn $wide(
                up: bool, from: u64, to: u64, step: u64, kind: i64, chunk: u64,
                first: *mut u64, limit: *mut u64, reductions: *mut usize, scratch: *mut *mut c_void,
            ) -> bool {
                let clause = encoded(kind, chunk, $ordered);
                begin(Bounds::unsigned(up, from, to, step), clause, $ordered, first, limit, Extras { reductions, scratch })
            }
        }
    )*};
}

loops_with_extras! {
    GOMP_loop_start GOMP_loop_ull_start: false;
    GOMP_loop_ordered_start GOMP_loop_ull_ordered_start: true;
}

/// The body of the variadic `GOMP_doacross_wait`, whose arguments lie in two runs.
pub unsafe extern "C" fn doacross_wait(in_registers: &[u64; crate::arch::REGISTER_ARGUMENTS], on_stack: *const u64) {
    let member = Member::current();
    if let Some(doacross) = &member.workshare().doacross {
        // SAFETY: the program passes one index for each loop of the nest.
        let argument = |index: usize| unsafe {
            *in_registers.get(index).unwrap_or_else(|| &*on_stack.add(index - in_registers.len()))
        };
        doacross.wait(member, member.held(), argument(0), (1..doacross.depth()).map(argument));
    }
}

fn next_section(member: &Member) -> u32 {
    member.next_iterations().map_or(0, |section| section.start as u32 + 1)
}

entry_points! {
    fn GOMP_loop_doacross_start(
        depth: u32, counts: *const u64, kind: i64, chunk: u64,
        first: *mut u64, limit: *mut u64, reductions: *mut usize, scratch: *mut *mut c_void,
    ) -> bool {
        begin_doacross(depth, counts, encoded(kind, chunk, true), first, limit, Extras { reductions, scratch })
    }
    fn GOMP_loop_ull_doacross_start(
        depth: u32, counts: *const u64, kind: i64, chunk: u64,
        first: *mut u64, limit: *mut u64, reductions: *mut usize, scratch: *mut *mut c_void,
    ) -> bool {
        GOMP_loop_doacross_start(depth, counts, kind, chunk, first, limit, reductions, scratch)
    }
    fn GOMP_doacross_post(point: *const u64) {
        let member = Member::current();
        if let Some(doacross) = &member.workshare().doacross {
            doacross.post(member, *point, (1..doacross.depth()).map(|index| *point.add(index)));
        }
    }
    fn GOMP_doacross_ull_post(point: *const u64) {
        GOMP_doacross_post(point);
    }
    fn GOMP_ordered_start() {
        Member::current().await_turn();
    }
    fn GOMP_ordered_end() {
        Member::current().end_turn();
    }

    fn GOMP_loop_end_nowait() {
        Member::current().leave();
    }
    fn GOMP_loop_end() {
        let member = Member::current();
        member.leave();
        member.barrier();
    }
    fn GOMP_loop_end_cancel() -> bool {
        GOMP_loop_end();
        Member::current().team().is_cancelled()
    }

    fn GOMP_sections_start(count: u32) -> u32 {
        next_section(enter(Loop::sections(count), None, NO_EXTRAS))
    }
    fn GOMP_sections2_start(count: u32, reductions: *mut usize, scratch: *mut *mut c_void) -> u32 {
        next_section(enter(Loop::sections(count), None, Extras { reductions, scratch }))
    }
    fn GOMP_sections_next() -> u32 {
        next_section(Member::current())
    }
    fn GOMP_sections_end_nowait() {}
    fn GOMP_sections_end() {
        Member::current().barrier();
    }
    fn GOMP_sections_end_cancel() -> bool {
        GOMP_loop_end_cancel()
    }

    fn GOMP_scope_start(reductions: *mut usize) {
        enter(Loop::sections(0), None, Extras { reductions, ..NO_EXTRAS });
    }
    fn GOMP_workshare_task_reduction_unregister(cancelled: bool) {
        let member = Member::current();
        member.leave_reductions();
        if !cancelled {
            member.barrier();
        }
    }
}
