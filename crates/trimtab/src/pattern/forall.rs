//! The loop that returns nothing.

use std::convert::Infallible;
use std::ops::ControlFlow;

use trimtab_engine::loops::Body;

use crate::compile::{address_of, in_place, walk, widest};
use crate::launch::{Call, Launch};
use crate::source::{IntoSource, Source};

/// Calls `body` once for each item of [`source`](IntoSource), in any order and on any threads.
///
/// ```
/// let (b, c) = (vec![1.0; 1000], vec![2.0; 1000]);
/// let mut a = vec![0.0; 1000];
/// trimtab::forall((&mut a, &b, &c), |(a, b, c)| *a = b + 3.0 * c);
/// assert_eq!(a, [7.0; 1000]);
/// ```
///
/// A source with a shape, such as `[0..rows, 0..columns]` or a view's [`cells`](crate::ViewMut::cells), is run in tiles
/// where that is faster.
///
/// The body may write only to its item, so a data race does not compile:
///
/// ```compile_fail,E0596
/// let mut a = vec![0; 10];
/// trimtab::forall(0..10, |i| a[i / 2] += 1);
/// ```
///
/// # Panics
/// If `body` does. Items that have not begun may then be left out, and the panic goes on in the caller once every
/// thread has finished.
#[inline]
#[track_caller]
pub fn forall<S: IntoSource, F: Fn(S::Item) + Sync>(source: S, body: F) {
    let source = source.into_source();
    let kernel = |source: &S::Source, body: &F, range| {
        // SAFETY: below, the ranges are disjoint and within the source.
        let ControlFlow::<Infallible>::Continue(()) = unsafe {
            walk(source, range, |_, item| {
                body(item);
                ControlFlow::Continue(())
            })
        };
    };
    let call = Call::new(address_of(&kernel), source.len());
    let mut launch = None;
    let is_in_place = call.begin(&source, source.shape(), &mut launch);
    if is_in_place {
        in_place(&source, &body, 0..call.len, kernel);
    } else {
        // Only the copies in here have their addresses taken, so the loop in place can keep the originals in registers.
        let span = move |range| {
            widest(&source, &body, range, kernel);
            true
        };
        match &mut launch {
            None => _ = span(0..call.len),
            Some(launch) => share_out(launch, call.len, &span),
        }
    }
    if let Some(launch) = &mut launch {
        launch.end();
    }
}

fn share_out(launch: &mut Launch, len: usize, span: &Body<'_>) {
    let Some(tiling) = launch.tiling else { return launch.run(len, 1, span) };
    launch.run(tiling.count(), tiling.weight(), &move |tiles| {
        tiles.for_each(|tile| tiling.visit(tile, |range| _ = span(range)));
        true
    });
}
