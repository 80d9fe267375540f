//! Gets a loop compiled as well as a plain one, and once more for wider vectors.
//!
//! Nothing here affects results. Rust never fuses or reorders floating-point operations, whatever the instructions.

use std::ops::{ControlFlow, Range};

use crate::source::{Piece, Run, Source, runs};

/// Hides a pointer to an `#[inline(always)]` function until the optimiser has inlined all that the function calls.
///
/// A large closure is inlined only where it has one caller. Inlining that caller early would give it several, and
/// would also lose what the caller's `&mut` arguments say about aliasing.
#[inline(always)]
fn inlined<P: Copy>(pointer: P) -> P {
    #[inline]
    fn read<P: Copy>(pointer: &P) -> P {
        *pointer
    }
    (read as fn(&P) -> P)(&pointer)
}

/// Calls `then` where the optimiser knows that only the pointer that it is given reaches `slice`.
#[inline(always)]
pub fn alone<T, R>(slice: &mut [T], then: impl FnOnce(*mut [T]) -> R) -> R {
    #[inline(always)]
    fn with_argument<T, R>(slice: &mut [T], then: impl FnOnce(*mut [T]) -> R) -> R {
        then(slice)
    }
    inlined(with_argument as fn(_, _) -> _)(slice, then)
}

#[inline(always)]
fn invoke<A, B, C, R>(a: &A, b: &B, c: C, kernel: impl Fn(&A, &B, C) -> R) -> R {
    kernel(a, b, c)
}

#[inline(never)]
fn narrow<A, B, C, R>(a: &A, b: &B, c: C, kernel: impl Fn(&A, &B, C) -> R) -> R {
    inlined(invoke as fn(_, _, _, _) -> _)(a, b, c, kernel)
}

#[cfg(all(target_arch = "x86_64", not(target_feature = "avx2")))]
#[inline(never)]
#[target_feature(enable = "avx2,fma")]
fn wide<A, B, C, R>(a: &A, b: &B, c: C, kernel: impl Fn(&A, &B, C) -> R) -> R {
    inlined(invoke as fn(_, _, _, _) -> _)(a, b, c, kernel)
}

/// One load, where the standard test would put a dozen instructions at every loop.
#[cfg(all(target_arch = "x86_64", not(target_feature = "avx2")))]
#[inline(always)]
fn has_wide_vectors() -> bool {
    use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
    static IS_KNOWN_TO: AtomicBool = AtomicBool::new(false);
    #[cold]
    fn find_out() -> bool {
        let has_both = is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma");
        if has_both {
            IS_KNOWN_TO.store(true, Relaxed);
        }
        has_both
    }
    IS_KNOWN_TO.load(Relaxed) || find_out()
}

/// Calls `kernel` in the best form that this CPU can run. What it needs comes as arguments, since the optimiser knows
/// more about those than about what a closure captures.
#[inline(always)]
pub fn widest<A, B, C, R>(a: &A, b: &B, c: C, kernel: impl Fn(&A, &B, C) -> R) -> R {
    #[cfg(all(target_arch = "x86_64", not(target_feature = "avx2")))]
    if has_wide_vectors() {
        // SAFETY: the CPU has both.
        return unsafe { wide(a, b, c, kernel) };
    }
    narrow(a, b, c, kernel)
}

/// Calls `kernel` as part of the caller, where the optimiser can see what a body has captured.
#[inline(always)]
pub fn in_place<A, B, C, R>(a: &A, b: &B, c: C, kernel: impl Fn(&A, &B, C) -> R) -> R {
    inlined(invoke as fn(_, _, _, _) -> _)(a, b, c, kernel)
}

/// Tells loops apart by their code. Those that share an address have the same instructions.
#[inline(always)]
pub fn address_of<A, B, C, R, K: Fn(&A, &B, C) -> R>(_kernel: &K) -> usize {
    narrow as fn(&A, &B, C, K) -> R as usize
}

/// Gives `step` each position in `range` and its item, in order, until it breaks.
///
/// # Safety
/// `range` is within `source`, and no item has been made for any of its positions.
#[inline]
pub unsafe fn walk<S: Source, B>(
    source: &S,
    range: Range<usize>,
    mut step: impl FnMut(usize, S::Item) -> ControlFlow<B>,
) -> ControlFlow<B> {
    #[inline(always)]
    fn call<I, R>(step: &mut impl FnMut(usize, I) -> R, position: usize, item: I) -> R {
        step(position, item)
    }
    for Piece { run, start, len } in runs(source, range) {
        let through = |run: S::Run| -> ControlFlow<B> {
            let mut at = 0;
            // A body that checks indices might panic before it reads what it has captured, so the optimiser dares not
            // read that ahead until the body has run once. Four runs keep a slice of `f64` as aligned as it was.
            if S::GIVES_INDICES {
                loop {
                    // SAFETY: each `at` is within the run, and comes once.
                    inlined(call as fn(_, _, _) -> ControlFlow<B>)(&mut step, start + at, unsafe { run.item(at) })?;
                    at += 1;
                    if at == len.min(if S::IS_FLAT { 4 } else { 1 }) {
                        break;
                    }
                }
            }
            while at < len {
                // SAFETY: as above.
                inlined(call as fn(_, _, _) -> ControlFlow<B>)(&mut step, start + at, unsafe { run.item(at) })?;
                at += 1;
            }
            ControlFlow::Continue(())
        };
        // SAFETY: the items are made from the lent run.
        unsafe { run.lend(through) }?;
    }
    ControlFlow::Continue(())
}
