//! Loops that give a value for each item, or stop at an error.

use std::convert::Infallible;
use std::mem::needs_drop;
use std::ops::{ControlFlow, Range};
use std::ptr;
use std::sync::{Mutex, PoisonError};

use crate::compile::{address_of, in_place, walk, widest};
use crate::launch::{Call, Launch};
use crate::source::{Exclusive, IntoSource, Source};

/// The value of `body` for each item, in the items' order.
///
/// ```
/// assert_eq!(trimtab::collect(1..=4, |i| i * i), [1, 4, 9, 16]);
/// ```
#[inline]
#[track_caller]
pub fn collect<S: IntoSource, T: Send>(source: S, body: impl Fn(S::Item) -> T + Sync) -> Vec<T> {
    let Ok::<_, Infallible>(values) = try_collect(source, move |item| Ok(body(item)));
    values
}

/// Like [`forall`](crate::forall), but stops at an error.
///
/// The error is that of the first item that has one, as in a serial loop, and every item before it has run. Some items
/// after it may have run too, and if one of those panics, so does the loop.
///
/// ```
/// let volumes = [1.0, -2.0, 3.0, -4.0];
/// let checked = trimtab::try_forall(trimtab::indexed(&volumes), |(cell, &volume)| match volume > 0.0 {
///     true => Ok(()),
///     false => Err(format!("cell {cell} is tangled")),
/// });
/// assert_eq!(checked.unwrap_err(), "cell 1 is tangled");
/// ```
#[inline]
#[track_caller]
pub fn try_forall<S: IntoSource, E: Send>(source: S, body: impl Fn(S::Item) -> Result<(), E> + Sync) -> Result<(), E> {
    try_collect(source, body).map(drop)
}

/// Like [`collect`], but stops at an error as [`try_forall`] does. The values that were made are then dropped.
///
/// ```
/// assert_eq!(trimtab::try_collect(&["1", "2"], |text| text.parse::<u8>()), Ok(vec![1, 2]));
/// assert!(trimtab::try_collect(&["1", "two"], |text| text.parse::<u8>()).is_err());
/// ```
#[inline]
#[track_caller]
pub fn try_collect<S, T, E, F>(source: S, body: F) -> Result<Vec<T>, E>
where
    S: IntoSource,
    T: Send,
    E: Send,
    F: Fn(S::Item) -> Result<T, E> + Sync,
{
    let source = source.into_source();
    let call = Call::new(address_of(&filler::<S::Source, T, E, F>()), source.len());
    let mut launch = None;
    let is_in_place = call.begin(&source, None, &mut launch);
    // SAFETY: each branch goes through the source once.
    let values = unsafe {
        fill(call.len, |slots| {
            if is_in_place {
                return in_place(&source, &body, (slots, 0..call.len), filler());
            }
            // As in `forall`.
            let (source, body) = (source, body);
            let span = |range| widest(&source, &body, (slots, range), filler());
            launch.as_mut().map_or_else(|| span(0..call.len), |launch| share_out(launch, call.len, &span))
        })
    };
    if let Some(launch) = &mut launch {
        launch.end();
    }
    values
}

/// The values of all the items of `source`, for a launch that is some other pattern's.
///
/// # Safety
/// No other item is ever made from `source`.
pub(super) unsafe fn collect_within<S: Source, T: Send>(
    launch: &mut Launch,
    source: &S,
    body: &(impl Fn(S::Item) -> T + Sync),
) -> Vec<T> {
    let (len, body) = (source.len(), |item| Ok(body(item)));
    // SAFETY: the launch goes through the source once.
    let Ok::<_, Infallible>(values) =
        unsafe { fill(len, |slots| share_out(launch, len, &|range| filler()(source, &body, (slots, range)))) };
    values
}

/// An error, and its item's position.
type Stop<E> = Option<(usize, E)>;

/// Gives the first error.
fn share_out<E: Send>(launch: &mut Launch, len: usize, span: &(dyn Fn(Range<usize>) -> Stop<E> + Sync)) -> Stop<E> {
    let first_error = Mutex::new(None::<(usize, E)>);
    launch.run(len, 1, &|range| {
        let Some(error) = span(range) else { return true };
        let mut first = first_error.lock().unwrap_or_else(PoisonError::into_inner);
        if first.as_ref().is_none_or(|first| error.0 < first.0) {
            *first = Some(error);
        }
        false
    });
    first_error.into_inner().unwrap_or_else(PoisonError::into_inner)
}

/// # Safety
/// `run` gives disjoint ranges that cover `0..len` to a [`filler`] for a source of that length, until one stops.
#[inline]
unsafe fn fill<T, E>(len: usize, run: impl FnOnce(&Slots<T>) -> Stop<E>) -> Result<Vec<T>, E> {
    let mut values: Vec<T> = Vec::with_capacity(len);
    let all = Exclusive::new(ptr::slice_from_raw_parts_mut(values.as_mut_ptr(), len));
    let slots = Slots { all, filled: Mutex::default() };
    let first_error = run(&slots);
    if let Some((_, error)) = first_error {
        return Err(error);
    }
    slots.keep();
    // SAFETY: no range stopped early, so every slot is filled.
    unsafe { values.set_len(len) };
    Ok(values)
}

/// The kernel, which stops at the first error in its range.
#[inline]
fn filler<S: Source, T, E, F: Fn(S::Item) -> Result<T, E>>() -> impl Fn(&S, &F, Share<T>) -> Stop<E> {
    |source, body, (slots, range)| {
        let (first, mut progress) = (slots.all.start(), Progress { slots, filled: range.start..range.start });
        let step = |position, item| match body(item) {
            Ok(value) => {
                // SAFETY: the slot is within the vector's capacity, and is this position's alone.
                unsafe { first.add(position).write(value) };
                progress.filled.end = position + 1;
                ControlFlow::Continue(())
            }
            Err(error) => ControlFlow::Break((position, error)),
        };
        // SAFETY: its callers give disjoint ranges within the source.
        unsafe { walk(source, range, step) }.break_value()
    }
}

type Share<'a, T> = (&'a Slots<'a, T>, Range<usize>);

/// A vector's spare capacity. It drops the values that were put there, unless it is kept.
struct Slots<'a, T> {
    all: Exclusive<'a, T>,
    filled: Mutex<Vec<Range<usize>>>,
}

impl<T> Slots<'_, T> {
    #[inline]
    fn keep(mut self) {
        self.filled.get_mut().unwrap_or_else(PoisonError::into_inner).clear();
    }
}

impl<T> Drop for Slots<'_, T> {
    #[inline]
    fn drop(&mut self) {
        for range in self.filled.get_mut().unwrap_or_else(PoisonError::into_inner).drain(..) {
            // SAFETY: these slots were filled, and nothing else owns their values.
            unsafe { ptr::slice_from_raw_parts_mut(self.all.start().add(range.start), range.len()).drop_in_place() };
        }
    }
}

/// Tells `slots` what one range has filled, however that ends.
struct Progress<'a, T> {
    slots: &'a Slots<'a, T>,
    filled: Range<usize>,
}

impl<T> Drop for Progress<'_, T> {
    #[inline]
    fn drop(&mut self) {
        if needs_drop::<T>() {
            self.slots.filled.lock().unwrap_or_else(PoisonError::into_inner).push(self.filled.clone());
        }
    }
}
