//! Gets a loop compiled as well as a plain one, and once more for wider vectors.
//!
//! Nothing here affects results. Rust never fuses or reorders floating-point operations, whatever the instructions.

use std::ops::{ControlFlow, Range};

use crate::source::{Run, Source, runs};

/// Items that are run one by one before a loop's vector part. Four keep a slice of `f64` as aligned as it was.
const HEAD: usize = 4;

/// Hides a pointer to an `#[inline(always)]` function until the optimiser has inlined all that the function calls.
///
/// A large closure is inlined only where it has one caller. Inlining that caller early would give it several, and
/// would also lose what the caller's `&mut` arguments say about aliasing.
#[inline(always)]
pub fn inlined<P: Copy>(pointer: P) -> P {
    #[inline]
    fn read<P: Copy>(pointer: &P) -> P {
        *pointer
    }
    (read as fn(&P) -> P)(&pointer)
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

/// Calls `kernel` in the best form that this CPU can run. What it needs comes as arguments, since the optimiser knows
/// more about those than about what a closure captures.
#[inline(always)]
pub fn widest<A, B, C, R>(a: &A, b: &B, c: C, kernel: impl Fn(&A, &B, C) -> R) -> R {
    #[cfg(all(target_arch = "x86_64", not(target_feature = "avx2")))]
    if is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma") {
        // SAFETY: the CPU has both.
        return unsafe { wide(a, b, c, kernel) };
    }
    narrow(a, b, c, kernel)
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
    for (run, positions) in runs(source, range) {
        let (start, len) = (positions.start, positions.len());
        let through = |run: S::Run| -> ControlFlow<B> {
            // SAFETY: each `at` below is within the run, and comes once.
            let item = |at| unsafe { run.item(at) };
            let mut visit =
                |at| -> ControlFlow<B> { inlined(call as fn(_, _, _) -> _)(&mut step, start + at, item(at)) };
            // Once the body has run, the optimiser knows that what it reads through references can be read ahead.
            let mut at = 0;
            loop {
                visit(at)?;
                at += 1;
                if at == len.min(HEAD) {
                    break;
                }
            }
            (at..len).try_for_each(visit)
        };
        // SAFETY: the items are made from the lent run.
        unsafe { run.lend(len, through) }?;
    }
    ControlFlow::Continue(())
}
