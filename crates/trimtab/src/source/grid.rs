//! Boxes of indices, of any rank.

use std::fmt;
use std::marker::PhantomData;
use std::ops::Range;

use super::{IntoSource, Run, Source};
use crate::view::{Layout, RowMajor, order_of};

/// The highest rank.
const MOST_AXES: usize = 8;

/// The extents of a source, and the order in which it goes through them.
#[derive(Clone, Copy)]
pub struct Shape {
    extents: [usize; MOST_AXES],
    order: &'static [usize],
}

impl Shape {
    #[inline(always)]
    pub(crate) fn matches(&self, other: &Shape) -> bool {
        let agree = |at: usize| self.order[at] == other.order[at] && self.extents[at] == other.extents[at];
        self.order.len() == other.order.len() && (0..self.order.len()).all(agree)
    }

    /// The extents of the three axes that vary fastest, the fastest last. The first takes in any slower ones.
    #[inline]
    pub(crate) fn folded(&self) -> [usize; 3] {
        let mut extents = self.order.iter().rev().map(|&axis| self.extents[axis]);
        let (columns, rows) = (extents.next().unwrap_or(1), extents.next().unwrap_or(1));
        [extents.fold(1, usize::saturating_mul), rows, columns]
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:?} with its axes in the order {:?}", &self.extents[..self.order.len()], self.order)
    }
}

/// The indices of a box, in the order of layout `L`.
#[derive(Clone, Copy)]
pub struct Grid<const N: usize, L> {
    starts: [usize; N],
    extents: [usize; N],
    len: usize,
    layout: PhantomData<fn(L) -> L>,
}

/// Indices that differ only along the fastest axis.
#[derive(Clone, Copy)]
pub struct Line<const N: usize, L> {
    pub(crate) first: [usize; N],
    layout: PhantomData<fn(L) -> L>,
}

/// The number of indices in a box, unless it overflows.
#[inline]
pub(crate) fn volume<const N: usize>(extents: [usize; N]) -> Option<usize> {
    if extents.contains(&0) { Some(0) } else { extents.into_iter().try_fold(1, usize::checked_mul) }
}

impl<const N: usize, L: Layout<N>> Grid<N, L> {
    #[inline]
    #[track_caller]
    pub(crate) fn new(ranges: [Range<usize>; N]) -> Self {
        const { assert!(N <= MOST_AXES, "a loop has at most 8 axes") };
        let extents = ranges.each_ref().map(Range::len);
        let len = volume(extents).expect("a loop cannot have more than usize::MAX items");
        Grid { starts: ranges.map(|range| range.start), extents, len, layout: PhantomData }
    }
}

impl<const N: usize> IntoSource for [Range<usize>; N] {
    type Item = [usize; N];
    type Index = [usize; N];
    type Source = Grid<N, RowMajor>;

    #[inline]
    #[track_caller]
    fn into_source(self) -> Self::Source {
        Grid::new(self)
    }
}

// SAFETY: the items are numbers.
unsafe impl<const N: usize, L: Layout<N>> Source for Grid<N, L> {
    type Item = [usize; N];
    type Index = [usize; N];
    /// Counted from the box's corner.
    type Cursor = [usize; N];
    const IS_FLAT: bool = false;
    const GIVES_INDICES: bool = true;
    type Run = Line<N, L>;

    #[inline]
    fn len(&self) -> usize {
        self.len
    }

    #[inline]
    fn seek(&self, mut position: usize) -> [usize; N] {
        let mut cursor = [0; N];
        if position > 0 {
            let order = order_of::<N, L>();
            for &axis in order[1..].iter().rev() {
                (position, cursor[axis]) = (position / self.extents[axis], position % self.extents[axis]);
            }
            cursor[order[0]] = position;
        }
        cursor
    }

    #[inline]
    fn reach(&self, cursor: &[usize; N]) -> usize {
        let fastest = order_of::<N, L>()[N - 1];
        self.extents[fastest] - cursor[fastest]
    }

    #[inline]
    fn take(&self, cursor: &mut [usize; N], len: usize) -> Line<N, L> {
        let first = std::array::from_fn(|axis| self.starts[axis] + cursor[axis]);
        let mut steps = len;
        for (at, axis) in order_of::<N, L>().into_iter().enumerate().rev() {
            cursor[axis] += steps;
            if at == 0 || cursor[axis] < self.extents[axis] {
                break;
            }
            (cursor[axis], steps) = (0, 1);
        }
        Line { first, layout: PhantomData }
    }

    #[inline]
    fn shape(&self) -> Option<Shape> {
        let mut extents = [0; MOST_AXES];
        extents[..N].copy_from_slice(&self.extents);
        Some(Shape { extents, order: const { &L::ORDER } })
    }
}

impl<const N: usize, L: Layout<N>> Run for Line<N, L> {
    type Item = [usize; N];
    type Index = [usize; N];

    #[inline]
    unsafe fn item(mut self, at: usize) -> [usize; N] {
        self.first[order_of::<N, L>()[N - 1]] += at;
        self.first
    }

    #[inline]
    unsafe fn index(self, at: usize) -> [usize; N] {
        // SAFETY: an item is a number.
        unsafe { self.item(at) }
    }
}
