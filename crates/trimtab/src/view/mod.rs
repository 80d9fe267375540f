//! Slices seen as arrays of several dimensions.

mod elements;
mod layout;
mod map;
#[cfg(feature = "ndarray")]
mod ndarray;
mod windows;

use std::fmt;
use std::marker::PhantomData;
use std::ops::{Index, IndexMut, Range};
use std::ptr;

pub use elements::Elements;
pub(crate) use layout::order_of;
pub use layout::{ColumnMajor, Layout, Permuted, RowMajor};
use map::Map;
#[cfg(feature = "ndarray")]
pub use ndarray::LayoutError;
pub use windows::Windows;

use crate::source::{Indexed, indexed};

/// A slice seen as an array of `N` dimensions in [layout](Layout) `L`. Every index is checked.
///
/// ```
/// use trimtab::{ColumnMajor, MaxLoc, View, reduce};
///
/// let data = [1, 2, 9, 4, 5, 6];
/// assert_eq!(View::new(&data, [2, 3])[[1, 0]], 4);
///
/// let by_columns = View::with_layout(&data, [2, 3], ColumnMajor);
/// assert_eq!(reduce(by_columns, MaxLoc, |&x| x), Some((9, [0, 1])));
/// ```
///
/// As a source it gives its elements in the layout's order.
pub struct View<'a, T, const N: usize, L = RowMajor> {
    map: Map<T, N, L>,
    borrow: PhantomData<&'a T>,
}

/// The mutable form of [`View`].
///
/// ```
/// use trimtab::{View, ViewMut, forall};
///
/// let (old, mut new) = (vec![1.0; 16], vec![0.0; 16]);
/// let (u, mut v) = (View::new(&old, [4, 4]), ViewMut::new(&mut new, [4, 4]));
/// forall(v.cells([1..3, 1..3]), |([i, j], v)| {
///     *v = u[[i - 1, j]] + u[[i + 1, j]] + u[[i, j - 1]] + u[[i, j + 1]];
/// });
/// assert_eq!((v[[0, 0]], v[[1, 2]]), (0.0, 4.0));
/// ```
pub struct ViewMut<'a, T, const N: usize, L = RowMajor> {
    map: Map<T, N, L>,
    borrow: PhantomData<&'a mut T>,
}

// SAFETY: it stands for a `&[T]`.
unsafe impl<T: Sync, const N: usize, L> Send for View<'_, T, N, L> {}
// SAFETY: as above.
unsafe impl<T: Sync, const N: usize, L> Sync for View<'_, T, N, L> {}
// SAFETY: it stands for a `&mut [T]`.
unsafe impl<T: Send, const N: usize, L> Send for ViewMut<'_, T, N, L> {}
// SAFETY: as above.
unsafe impl<T: Sync, const N: usize, L> Sync for ViewMut<'_, T, N, L> {}

impl<T, const N: usize, L> Clone for View<'_, T, N, L> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, const N: usize, L> Copy for View<'_, T, N, L> {}

impl<'a, T, const N: usize> View<'a, T, N> {
    /// A row-major view.
    ///
    /// # Panics
    /// If `shape` does not have exactly the elements of `slice`.
    #[inline]
    #[track_caller]
    pub fn new(slice: &'a [T], shape: [usize; N]) -> Self {
        View::with_layout(slice, shape, RowMajor)
    }
}

impl<'a, T, const N: usize, L: Layout<N>> View<'a, T, N, L> {
    /// Like [`View::new`], in any layout.
    #[inline]
    #[track_caller]
    pub fn with_layout(slice: &'a [T], shape: [usize; N], _layout: L) -> Self {
        View { map: Map::new(ptr::from_ref(slice).cast_mut(), shape), borrow: PhantomData }
    }

    /// The extent of each axis.
    #[inline]
    pub fn shape(&self) -> [usize; N] {
        self.map.shape
    }

    /// The element at `index`, if there is one.
    #[inline]
    pub fn get(&self, index: [usize; N]) -> Option<&'a T> {
        // SAFETY: it is within the view.
        self.map.get(index).map(|element| unsafe { &*element })
    }

    /// The part within `ranges`, with indices that count from its own corner.
    ///
    /// # Panics
    /// If a range reaches outside the view.
    #[inline]
    #[track_caller]
    pub fn window(&self, ranges: [Range<usize>; N]) -> Self {
        View { map: self.map.window(ranges), borrow: PhantomData }
    }

    /// A source of every window of extents `size`, each with the index of its corner. In a stencil their indices
    /// are constants, so none is checked inside the loop. That matters where rows are short.
    ///
    /// ```
    /// use trimtab::{View, ViewMut, forall};
    ///
    /// let (old, mut new) = (vec![1.0; 20], vec![0.0; 20]);
    /// let (u, mut v) = (View::new(&old, [4, 5]), ViewMut::new(&mut new, [4, 5]));
    /// forall((v.window([1..3, 1..4]), u.windows([3, 3])), |(v, u)| {
    ///     *v = u[[0, 1]] + u[[2, 1]] + u[[1, 0]] + u[[1, 2]];
    /// });
    /// assert_eq!(new.iter().sum::<f64>(), 24.0);
    /// ```
    ///
    /// # Panics
    /// If an extent of `size` is zero.
    #[inline]
    #[track_caller]
    pub fn windows(&self, size: [usize; N]) -> Windows<'a, T, N, L> {
        Windows::new(*self, size)
    }

    /// A source of `(index, &element)` within `ranges`, with this view's indices.
    ///
    /// # Panics
    /// If a range reaches outside the view.
    #[inline]
    #[track_caller]
    pub fn cells(&self, ranges: [Range<usize>; N]) -> Indexed<Elements<T, &'a T, N, L>>
    where
        T: Sync,
    {
        indexed(Elements::<T, &T, N, L>::new(self.map, ranges))
    }
}

impl<'a, T, const N: usize> ViewMut<'a, T, N> {
    /// A row-major view.
    ///
    /// # Panics
    /// If `shape` does not have exactly the elements of `slice`.
    #[inline]
    #[track_caller]
    pub fn new(slice: &'a mut [T], shape: [usize; N]) -> Self {
        ViewMut::with_layout(slice, shape, RowMajor)
    }
}

impl<'a, T, const N: usize, L: Layout<N>> ViewMut<'a, T, N, L> {
    /// Like [`ViewMut::new`], in any layout.
    #[inline]
    #[track_caller]
    pub fn with_layout(slice: &'a mut [T], shape: [usize; N], _layout: L) -> Self {
        ViewMut { map: Map::new(slice, shape), borrow: PhantomData }
    }

    /// The extent of each axis.
    #[inline]
    pub fn shape(&self) -> [usize; N] {
        self.map.shape
    }

    /// The same elements, to be read.
    #[inline]
    pub fn view(&self) -> View<'_, T, N, L> {
        View { map: self.map, borrow: PhantomData }
    }

    /// The element at `index`, if there is one.
    #[inline]
    pub fn get_mut(&mut self, index: [usize; N]) -> Option<&mut T> {
        // SAFETY: it is within the view, which is borrowed.
        self.map.get(index).map(|element| unsafe { &mut *element })
    }

    /// The mutable form of [`View::window`].
    #[inline]
    #[track_caller]
    pub fn window(&mut self, ranges: [Range<usize>; N]) -> ViewMut<'_, T, N, L> {
        ViewMut { map: self.map.window(ranges), borrow: PhantomData }
    }

    /// The mutable form of [`View::cells`].
    #[inline]
    #[track_caller]
    pub fn cells(&mut self, ranges: [Range<usize>; N]) -> Indexed<Elements<T, &mut T, N, L>>
    where
        T: Send,
    {
        indexed(Elements::<T, &mut T, N, L>::new(self.map, ranges))
    }
}

macro_rules! readable {
    ($($view:ident)*) => {$(
        impl<T, const N: usize, L: Layout<N>> Index<[usize; N]> for $view<'_, T, N, L> {
            type Output = T;

            #[inline]
            #[track_caller]
            fn index(&self, index: [usize; N]) -> &T {
                // SAFETY: it is within the view.
                unsafe { &*self.map.at(index) }
            }
        }

        impl<T, const N: usize, L> fmt::Debug for $view<'_, T, N, L> {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                let Map { shape, strides, .. } = &self.map;
                f.debug_struct(stringify!($view)).field("shape", shape).field("strides", strides).finish_non_exhaustive()
            }
        }
    )*};
}

readable!(View ViewMut);

impl<T, const N: usize, L: Layout<N>> IndexMut<[usize; N]> for ViewMut<'_, T, N, L> {
    #[inline]
    #[track_caller]
    fn index_mut(&mut self, index: [usize; N]) -> &mut T {
        // SAFETY: it is within the view, which is borrowed.
        unsafe { &mut *self.map.at(index) }
    }
}
