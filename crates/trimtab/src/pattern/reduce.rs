//! Combining values in an order that depends on the source alone.
//!
//! Items are cut into blocks, whose size follows from their number. Within a block, each run of the source is dealt
//! round a fixed number of lanes, which are then gathered, and its last few values are added one by one. The blocks'
//! results are combined from left to right. Threads take whole blocks, so they cannot change any of this.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use super::collect::collect_within;
use super::{BLOCKS_PER_THREAD, block_at};
use crate::compile::{address_of, widest};
use crate::launch::{Call, Launch};
use crate::ops::{LANES, Reduction};
use crate::source::{IntoSource, Piece, Run, Source, runs};

/// The most room that values may take while they wait to be combined.
const MOST_HELD_BYTES: usize = 32 << 20;

/// Combines the value of `body` for each item, to the same bits however the loop is run.
///
/// `how` is [`Sum`](crate::Sum), [`Product`](crate::Product), [`Min`](crate::Min), [`Max`](crate::Max),
/// [`MinLoc`](crate::MinLoc), [`MaxLoc`](crate::MaxLoc), a [`Combine`](crate::Combine) or a [`Fold`](crate::Fold) of your
/// own, or a tuple of them for a tuple of values.
///
/// ```
/// use trimtab::{MinLoc, Sum, reduce};
///
/// let (x, y) = ([1.0, 2.0, 3.0], [6.0, 2.0, 4.0]);
/// assert_eq!(reduce((&x, &y), Sum, |(x, y)| x * y), 22.0);
///
/// let (total, least) = reduce(&y, (Sum, MinLoc), |&y| (y, y));
/// assert_eq!((total, least), (12.0, Some((2.0, 1))));
/// ```
///
/// The order of a floating-point sum depends only on the source: its length and, if it has them, its segments or
/// rows. It is not that of [`Iterator::sum`], so the two may differ by rounding. A tuple that has a `Fold`
/// takes that fold's order. Which NaN a sum of several gives is left open, as everywhere in Rust.
#[inline]
#[track_caller]
pub fn reduce<S, T, R, F>(source: S, how: R, body: F) -> R::Output<S::Index>
where
    S: IntoSource,
    T: Send,
    R: Reduction<T>,
    F: Fn(S::Item) -> T + Sync,
{
    let source = source.into_source();
    let kernel = |source: &S::Source, body: &F, (how, range): (&R, Range<usize>)| {
        // SAFETY: below, the blocks are disjoint and within the source, and each is folded once.
        fold_block(source, range, how, |run, at| body(unsafe { run.item(at) }))
    };
    let call = Call::new(address_of(&kernel), source.len());
    let block = |range| widest(&source, &body, (&how, range), kernel);
    let total = match call.is_serial(&source) {
        true => in_order(&how, call.len, block),
        // SAFETY: the source is used for nothing else.
        false => unsafe { share_out(call, &source, &how, &body, &block) },
    };
    // SAFETY: a reduction names only positions that it was given.
    how.finish(total, &|position| unsafe { source.take(&mut source.seek(position), 1).index(0) })
}

#[inline]
fn fold_block<S: Source, T, R: Reduction<T>>(
    source: &S,
    range: Range<usize>,
    how: &R,
    mut value: impl FnMut(S::Run, usize) -> T,
) -> R::Partial {
    let mut partial = how.identity();
    for Piece { run, start, len } in runs(source, range) {
        let rounds = if R::WANTS_LANES { len / LANES } else { 0 };
        if rounds > 0 {
            let mut lanes = how.spread(start);
            for round in 0..rounds {
                for lane in 0..LANES {
                    how.deal(&mut partial, &mut lanes, lane, start + round * LANES, value(run, round * LANES + lane));
                }
            }
            how.gather(&mut partial, lanes);
        }
        for at in rounds * LANES..len {
            how.push(&mut partial, start + at, value(run, at));
        }
    }
    partial
}

#[inline]
fn in_order<T, R: Reduction<T>>(how: &R, len: usize, mut fold: impl FnMut(Range<usize>) -> R::Partial) -> R::Partial {
    let block = how.block(len);
    let mut total = fold(0..len.min(block));
    let mut start = block;
    while start < len {
        let end = start.saturating_add(block).min(len);
        how.combine(&mut total, fold(start..end));
        start = end;
    }
    total
}

/// # Safety
/// No item is made from `source` but by this call.
#[inline(never)]
unsafe fn share_out<S: Source, T: Send, R: Reduction<T>>(
    call: Call,
    source: &S,
    how: &R,
    body: &(impl Fn(S::Item) -> T + Sync),
    fold: &(dyn Fn(Range<usize>) -> R::Partial + Sync),
) -> R::Partial {
    let (mut launch, len) = (call.launch(source.policy()), call.len);
    let has_few_blocks = len.div_ceil(how.block(len)) < BLOCKS_PER_THREAD * launch.threads();
    let total = if launch.threads() == 1 || len == 0 {
        in_order(how, len, fold)
    } else if R::IS_CHEAP && has_few_blocks && len <= MOST_HELD_BYTES / size_of::<T>().max(1) {
        // SAFETY: as the caller promises.
        let mut values = unsafe { collect_within(&mut launch, source, body) }.into_iter();
        in_order(how, len, |range| fold_block(source, range, how, |_, _| values.next().expect("one for each item")))
    } else {
        let mut partials = by_blocks(&mut launch, len, how.block(len), fold);
        in_order(how, len, |_| partials.next().expect("one for each block"))
    };
    launch.end();
    total
}

fn by_blocks<P: Send>(
    launch: &mut Launch,
    len: usize,
    block: usize,
    fold: &(dyn Fn(Range<usize>) -> P + Sync),
) -> impl Iterator<Item = P> + use<P> {
    let partials: Vec<Mutex<Option<P>>> = (0..len.div_ceil(block)).map(|_| Mutex::new(None)).collect();
    let slots = &partials[..];
    launch.run(slots.len(), block, &move |numbers| {
        for number in numbers {
            let partial = fold(block_at(number, block, len));
            *slots[number].lock().unwrap_or_else(PoisonError::into_inner) = Some(partial);
        }
        true
    });
    partials.into_iter().filter_map(|slot| slot.into_inner().unwrap_or_else(PoisonError::into_inner))
}
