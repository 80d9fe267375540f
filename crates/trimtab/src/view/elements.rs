//! Views as sources.

use std::marker::PhantomData;
use std::ops::Range;
use std::ptr;

use super::map::Map;
use super::{Layout, View, ViewMut};
use crate::source::{Exclusive, Grid, IntoSource, Line, Run, Shape, Shared, Source};

/// A box of a view's elements as a source, each given out as an `I`: a shared or a mutable reference.
pub struct Elements<T, I, const N: usize, L> {
    map: Map<T, N, L>,
    grid: Grid<N, L>,
    item: PhantomData<I>,
}

impl<T, I, const N: usize, L: Layout<N>> Elements<T, I, N, L> {
    #[inline]
    #[track_caller]
    pub(super) fn new(map: Map<T, N, L>, ranges: [Range<usize>; N]) -> Self {
        map.check(&ranges);
        Elements { map, grid: Grid::new(ranges), item: PhantomData }
    }
}

// SAFETY: all that a thread can get from it is an `I`.
unsafe impl<T, I: Send, const N: usize, L: Sync> Sync for Elements<T, I, N, L> {}

/// Contiguous elements, and their indices in the view.
#[derive(Clone, Copy)]
pub struct Row<R, const N: usize, L>(R, Line<N, L>);

macro_rules! elements {
    ($slice:ident, $bound:ident, $($mut:ident)?) => {
        // SAFETY: each position is an index of its own within the view.
        unsafe impl<'a, T: $bound, const N: usize, L: Layout<N>> Source for Elements<T, &'a $($mut)? T, N, L> {
            type Item = &'a $($mut)? T;
            type Index = [usize; N];
            type Cursor = [usize; N];
            const IS_FLAT: bool = false;
            type Run = Row<<$slice<'a, T> as Source>::Run, N, L>;

            #[inline]
            fn len(&self) -> usize {
                self.grid.len()
            }

            #[inline]
            fn seek(&self, position: usize) -> [usize; N] {
                self.grid.seek(position)
            }

            #[inline]
            fn reach(&self, cursor: &[usize; N]) -> usize {
                self.grid.reach(cursor)
            }

            #[inline]
            fn take(&self, cursor: &mut [usize; N], len: usize) -> Self::Run {
                let line = self.grid.take(cursor, len);
                let row = $slice::new(ptr::slice_from_raw_parts_mut(self.map.address(line.first), len));
                Row(row.take(&mut 0, len), line)
            }

            #[inline]
            fn shape(&self) -> Option<Shape> {
                self.grid.shape()
            }
        }
    };
}

elements!(Shared, Sync,);
elements!(Exclusive, Send, mut);

impl<R: Run, const N: usize, L: Layout<N>> Run for Row<R, N, L> {
    type Item = R::Item;
    type Index = [usize; N];

    #[inline]
    unsafe fn item(self, at: usize) -> R::Item {
        // SAFETY: the caller's promise holds for the row's slice.
        unsafe { self.0.item(at) }
    }

    #[inline]
    unsafe fn index(self, at: usize) -> [usize; N] {
        // SAFETY: as above.
        unsafe { self.1.index(at) }
    }

    #[inline]
    unsafe fn lend<T>(self, then: impl FnOnce(Self) -> T) -> T {
        // SAFETY: as above.
        unsafe { self.0.lend(|run| then(Row(run, self.1))) }
    }
}

macro_rules! view_sources {
    ($($view:ty: $bound:ident, $item:ty;)*) => {$(
        impl<'a, T: $bound, const N: usize, L: Layout<N>> IntoSource for $view {
            type Item = $item;
            type Index = [usize; N];
            type Source = Elements<T, $item, N, L>;

            #[inline]
            fn into_source(self) -> Self::Source {
                Elements::new(self.map, self.map.whole())
            }
        }
    )*};
}

view_sources! {
    View<'a, T, N, L>: Sync, &'a T;
    &View<'a, T, N, L>: Sync, &'a T;
    &'a ViewMut<'_, T, N, L>: Sync, &'a T;
    ViewMut<'a, T, N, L>: Send, &'a mut T;
    &'a mut ViewMut<'_, T, N, L>: Send, &'a mut T;
}
