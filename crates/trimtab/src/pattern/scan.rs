//! Running totals, in an order that depends on the source alone.
//!
//! A result is `blocks + (groups + items)`: the total of the earlier blocks, that of the block's earlier groups, and
//! that of the group's items so far. Each total is carried on exactly as it was last written, so a sum of values that
//! are not negative never falls. Threads scan whole blocks from nothing, and add the first term while it is in cache.

use std::ops::{ControlFlow, Range};

use super::{BLOCKS_PER_THREAD, block_at};
use crate::compile::{address_of, walk, widest};
use crate::launch::{Call, Launch};
use crate::ops::Operator;
use crate::source::{Exclusive, IntoSource, Piece, Run, Source, runs};

const BLOCK: usize = 1024;
/// Groups do not wait for each other's additions.
const GROUP: usize = 8;
/// Each thread scans this much of the output before the offsets are added.
const STRIPE_BYTES: usize = 256 << 10;

/// Sets each element of `out` to the combination of `body`'s values up to and including its own, and returns the total.
/// The bits are the same however the loop is run.
///
/// ```
/// let mut reached = [0.0; 3];
/// let total = trimtab::scan(&[1.0, 2.0, 3.0], &mut reached, trimtab::Sum, |step| step * 10.0);
/// assert_eq!((reached, total), ([10.0, 30.0, 60.0], 60.0));
/// ```
///
/// # Panics
/// If `out` and `source` differ in length.
#[inline]
#[track_caller]
pub fn scan<S: IntoSource, T: Copy + Send + Sync>(
    source: S,
    out: &mut [T],
    how: impl Operator<T>,
    body: impl Fn(S::Item) -> T + Sync,
) -> T {
    run::<true, _, _, _, _>(source.into_source(), out, how, move |item, _| body(item))
}

/// Like [`scan`], but each element leaves its own value out, so the first is the identity.
///
/// ```
/// let rows = [vec![1, 2], vec![], vec![3]];
/// let mut starts = [0; 3];
/// let entries = trimtab::exclusive_scan(&rows, &mut starts, trimtab::Sum, |row| row.len());
/// assert_eq!((starts, entries), ([0, 2, 2], 3));
/// ```
#[inline]
#[track_caller]
pub fn exclusive_scan<S: IntoSource, T: Copy + Send + Sync>(
    source: S,
    out: &mut [T],
    how: impl Operator<T>,
    body: impl Fn(S::Item) -> T + Sync,
) -> T {
    run::<false, _, _, _, _>(source.into_source(), out, how, move |item, _| body(item))
}

/// [`scan`] of `values` into themselves.
///
/// ```
/// let mut highest = [3, 1, 4, 1];
/// trimtab::scan_in_place(&mut highest, trimtab::Max);
/// assert_eq!(highest, [3, 3, 4, 4]);
/// ```
#[inline]
#[track_caller]
pub fn scan_in_place<T: Copy + Send + Sync>(values: &mut [T], how: impl Operator<T>) -> T {
    run::<true, _, _, _, _>((0..values.len()).into_source(), values, how, |_, value| value)
}

/// [`exclusive_scan`] of `values` into themselves.
#[inline]
#[track_caller]
pub fn exclusive_scan_in_place<T: Copy + Send + Sync>(values: &mut [T], how: impl Operator<T>) -> T {
    run::<false, _, _, _, _>((0..values.len()).into_source(), values, how, |_, value| value)
}

/// One block's positions and output, and the total of the blocks before it if that is known.
struct Block<'a, T, O> {
    how: &'a O,
    range: Range<usize>,
    out: &'a mut [T],
    offset: Option<T>,
}

type Scanner<'a, T, O> = dyn Fn(Block<T, O>) -> T + Sync + 'a;

/// `body` is also given what the item's element of `out` holds.
#[inline]
#[track_caller]
fn run<const INCLUSIVE: bool, S: Source, T: Copy + Send + Sync, O: Operator<T>, F: Fn(S::Item, T) -> T + Sync>(
    source: S,
    out: &mut [T],
    how: O,
    body: F,
) -> T {
    let len = source.len();
    assert!(out.len() == len, "a scan of {len} items needs an output of the same length, not {}", out.len());
    let kernel = |source: &S, body: &F, block: Block<T, O>| {
        // SAFETY: below, the blocks are disjoint and within the source, and each is scanned once.
        scan_block::<INCLUSIVE, _, _, _>(source, block, |run, at, held| body(unsafe { run.item(at) }, held))
    };
    let call = Call::new(address_of(&kernel), len);
    let scanner = |block: Block<T, O>| widest(&source, &body, block, kernel);
    if call.is_serial(&source) {
        return in_order(&how, out, scanner);
    }
    let mut launch = call.launch(source.policy());
    let total = if launch.threads() == 1 {
        in_order(&how, out, scanner)
    } else if len.div_ceil(BLOCK) < BLOCKS_PER_THREAD * launch.threads() {
        let slots = Exclusive::new(out);
        launch.run(len, 1, &|range| {
            // SAFETY: the ranges are disjoint and within both the source and the output.
            let flow: ControlFlow<()> = unsafe {
                walk(&source, range, |position, item| {
                    let slot = slots.start().add(position);
                    *slot = body(item, *slot);
                    ControlFlow::Continue(())
                })
            };
            flow.is_continue()
        });
        in_order(&how, out, |block| scan_block::<INCLUSIVE, _, _, _>(&source, block, |_, _, held| held))
    } else {
        by_stripes(&mut launch, &how, out, &scanner)
    };
    launch.end();
    total
}

/// Returns the total of the block alone.
#[inline]
fn scan_block<const INCLUSIVE: bool, S: Source, T: Copy, O: Operator<T>>(
    source: &S,
    Block { how, range, out, offset }: Block<T, O>,
    value: impl Fn(S::Run, usize, T) -> T,
) -> T {
    let mut earlier = how.identity();
    for Piece { run, start, len } in runs(source, range.clone()) {
        let mut scan_group = |first: usize, slots: &mut [T]| {
            let (mut items, mut total) = (how.identity(), earlier);
            for (at, slot) in slots.iter_mut().enumerate() {
                let value = value(run, first + at, *slot);
                items = how.apply(items, value);
                let before = std::mem::replace(&mut total, how.apply(earlier, items));
                let within = if INCLUSIVE { total } else { before };
                *slot = offset.map_or(within, |offset| how.apply(offset, within));
            }
            earlier = total;
        };
        let (groups, rest) = out[start - range.start..][..len].as_chunks_mut::<GROUP>();
        let grouped = groups.len() * GROUP;
        groups.iter_mut().enumerate().for_each(|(number, group)| scan_group(number * GROUP, group));
        scan_group(grouped, rest);
    }
    earlier
}

#[inline]
fn in_order<T: Copy, O: Operator<T>>(how: &O, out: &mut [T], scanner: impl Fn(Block<T, O>) -> T) -> T {
    out.chunks_mut(BLOCK).enumerate().fold(how.identity(), |offset, (number, out)| {
        let range = number * BLOCK..number * BLOCK + out.len();
        how.apply(offset, scanner(Block { how, range, out, offset: Some(offset) }))
    })
}

fn by_stripes<T: Copy + Send + Sync, O: Operator<T>>(
    launch: &mut Launch,
    how: &O,
    out: &mut [T],
    scanner: &Scanner<T, O>,
) -> T {
    let (len, out) = (out.len(), &Exclusive::new(out));
    // SAFETY: each pass gives each block of the output to one thread.
    let part =
        |range: &Range<usize>| unsafe { std::slice::from_raw_parts_mut(out.start().add(range.start), range.len()) };
    let (mut total, mut first, mut totals) = (how.identity(), 0, Vec::new());
    while first < len.div_ceil(BLOCK) {
        let each = (STRIPE_BYTES / BLOCK / size_of::<T>().max(1)).max(BLOCKS_PER_THREAD);
        let count = (each * launch.threads()).min(len.div_ceil(BLOCK) - first);
        totals.resize(count, how.identity());
        let slots = &Exclusive::new(&mut totals[..]);
        launch.run(count, BLOCK, &move |numbers| {
            for number in numbers {
                let range = block_at(first + number, BLOCK, len);
                let total = scanner(Block { how, out: part(&range), range, offset: None });
                // SAFETY: this block's slot is its alone.
                unsafe { slots.start().add(number).write(total) };
            }
            true
        });
        for slot in &mut totals {
            (*slot, total) = (total, how.apply(total, *slot));
        }
        let offsets = &totals[..];
        launch.run(count, BLOCK, &move |numbers| {
            for number in numbers {
                let out = part(&block_at(first + number, BLOCK, len));
                widest(how, &offsets[number], out, |how, &offset, out| {
                    out.iter_mut().for_each(|slot| *slot = how.apply(offset, *slot));
                });
            }
            true
        });
        first += count;
    }
    total
}
