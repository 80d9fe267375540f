//! Every window of one size in a view.

use std::marker::PhantomData;

use super::map::Map;
use super::{Layout, View};
use crate::source::{Grid, Line, Run, Shape, Source};

/// Overlapping windows as a source. See [`View::windows`].
pub struct Windows<'a, T, const N: usize, L> {
    /// The window at the view's corner. It has no elements unless there are corners.
    first: View<'a, T, N, L>,
    corners: Grid<N, L>,
}

impl<'a, T, const N: usize, L: Layout<N>> Windows<'a, T, N, L> {
    #[inline]
    #[track_caller]
    pub(super) fn new(view: View<'a, T, N, L>, size: [usize; N]) -> Self {
        assert!(!size.contains(&0), "a window must have at least 1 element");
        let corners = Grid::new(std::array::from_fn(|axis| 0..view.map.shape[axis].saturating_sub(size[axis] - 1)));
        Windows { first: View { map: Map { shape: size, ..view.map }, borrow: PhantomData }, corners }
    }
}

/// Windows one after another along the fastest axis.
pub struct Sliding<'a, T, const N: usize, L>(View<'a, T, N, L>, Line<N, L>);

impl<T, const N: usize, L: Copy> Clone for Sliding<'_, T, N, L> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, const N: usize, L: Copy> Copy for Sliding<'_, T, N, L> {}

// SAFETY: the items only read what is `Sync`.
unsafe impl<'a, T: Sync, const N: usize, L: Layout<N>> Source for Windows<'a, T, N, L> {
    type Item = View<'a, T, N, L>;
    type Index = [usize; N];
    type Cursor = [usize; N];
    type Run = Sliding<'a, T, N, L>;
    const IS_FLAT: bool = false;

    #[inline]
    fn len(&self) -> usize {
        self.corners.len()
    }

    #[inline]
    fn seek(&self, position: usize) -> [usize; N] {
        self.corners.seek(position)
    }

    #[inline]
    fn reach(&self, cursor: &[usize; N]) -> usize {
        self.corners.reach(cursor)
    }

    #[inline]
    fn take(&self, cursor: &mut [usize; N], len: usize) -> Self::Run {
        let (line, mut window) = (self.corners.take(cursor, len), self.first);
        window.map.origin = window.map.address(line.first);
        Sliding(window, line)
    }

    #[inline]
    fn shape(&self) -> Option<Shape> {
        self.corners.shape()
    }
}

impl<'a, T, const N: usize, L: Layout<N>> Run for Sliding<'a, T, N, L> {
    type Item = View<'a, T, N, L>;
    type Index = [usize; N];

    #[inline]
    unsafe fn item(mut self, at: usize) -> Self::Item {
        self.0.map.origin = self.0.map.origin.wrapping_add(at);
        self.0
    }

    #[inline]
    unsafe fn index(self, at: usize) -> [usize; N] {
        // SAFETY: it is within the run.
        unsafe { self.1.index(at) }
    }
}
