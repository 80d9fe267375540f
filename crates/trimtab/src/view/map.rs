//! From indices to addresses: what both kinds of view are made of.

use std::marker::PhantomData;
use std::ops::Range;

use super::{Layout, order_of};
use crate::source::volume;

/// Every index within `shape` has an element. In a mutable view each has its own.
pub struct Map<T, const N: usize, L> {
    pub origin: *mut T,
    pub shape: [usize; N],
    /// In elements. That of the fastest axis is 1.
    pub strides: [usize; N],
    /// Invariant, since a subtype of `L` may have another order.
    pub layout: PhantomData<fn(L) -> L>,
}

impl<T, const N: usize, L> Clone for Map<T, N, L> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, const N: usize, L> Copy for Map<T, N, L> {}

#[cold]
#[track_caller]
fn outside(axis: usize, index: usize, extent: usize) -> ! {
    panic!("the index {index} is outside axis {axis} of a view, whose extent is {extent}")
}

impl<T, const N: usize, L: Layout<N>> Map<T, N, L> {
    #[inline]
    #[track_caller]
    pub fn new(elements: *mut [T], shape: [usize; N]) -> Self {
        let len = elements.len();
        assert!(volume(shape) == Some(len), "a view of shape {shape:?} cannot be made from {len} elements");
        let (mut strides, mut stride) = ([0; N], 1usize);
        for axis in order_of::<N, L>().into_iter().rev() {
            (strides[axis], stride) = (stride, stride.wrapping_mul(shape[axis]));
        }
        Map { origin: elements.cast(), shape, strides, layout: PhantomData }
    }

    /// The address that `index` would have.
    #[inline]
    pub fn address(&self, index: [usize; N]) -> *mut T {
        let fastest = order_of::<N, L>()[N - 1];
        let mut address = self.origin;
        for axis in order_of::<N, L>() {
            address = address.wrapping_add(if axis == fastest {
                index[axis]
            } else {
                index[axis].wrapping_mul(self.strides[axis])
            });
        }
        address
    }

    #[inline]
    pub fn get(&self, index: [usize; N]) -> Option<*mut T> {
        (0..N).all(|axis| index[axis] < self.shape[axis]).then(|| self.address(index))
    }

    #[inline]
    #[track_caller]
    pub fn at(&self, index: [usize; N]) -> *mut T {
        for axis in order_of::<N, L>() {
            if index[axis] >= self.shape[axis] {
                outside(axis, index[axis], self.shape[axis]);
            }
        }
        self.address(index)
    }

    /// A range that ends before it starts is empty, as in a `for` loop.
    #[inline]
    #[track_caller]
    pub fn check(&self, ranges: &[Range<usize>; N]) {
        for (axis, range) in ranges.iter().enumerate() {
            if !range.is_empty() && range.end > self.shape[axis] {
                outside(axis, range.end - 1, self.shape[axis]);
            }
        }
    }

    #[inline]
    pub fn whole(&self) -> [Range<usize>; N] {
        self.shape.map(|extent| 0..extent)
    }

    #[inline]
    #[track_caller]
    pub fn window(&self, ranges: [Range<usize>; N]) -> Self {
        self.check(&ranges);
        let shape = ranges.each_ref().map(Range::len);
        // An empty window's corner may be anywhere.
        let origin = if shape.contains(&0) { self.origin } else { self.address(ranges.map(|range| range.start)) };
        Map { origin, shape, ..*self }
    }
}
