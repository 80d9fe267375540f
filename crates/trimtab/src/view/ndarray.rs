//! Views from and to those of `ndarray`, without copying.

use std::error::Error;
use std::fmt;
use std::marker::PhantomData;

use ndarray::{ArrayView, ArrayViewMut, Dim, Dimension, ShapeBuilder, StrideShape};

use super::map::Map;
use super::{Layout, View, ViewMut, order_of};

/// An `ndarray` view does not fit the layout that it was to be converted to.
///
/// The layout's fastest axis must be contiguous, and no axis may run backwards.
///
/// ```
/// use trimtab::{ColumnMajor, View, ViewMut, forall, indexed};
///
/// let mut array = ndarray::Array2::<usize>::zeros((2, 3));
/// let view: ViewMut<_, 2> = array.view_mut().try_into()?;
/// forall(indexed(view), |([i, j], x)| *x = 10 * i + j);
///
/// assert!(View::<_, 2>::try_from(array.t()).is_err());
/// let transposed: View<_, 2, ColumnMajor> = array.t().try_into()?;
/// assert_eq!(ndarray::ArrayView2::from(transposed)[[2, 1]], 12);
/// # Ok::<(), trimtab::LayoutError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LayoutError {
    /// The axis that does not fit.
    pub axis: usize,
    /// Its stride, in elements.
    pub stride: isize,
}

impl fmt::Display for LayoutError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let need = if self.stride < 0 { "no axis may run backwards" } else { "this layout needs it to be 1" };
        write!(f, "axis {} has a stride of {}, and {need}", self.axis, self.stride)
    }
}

impl Error for LayoutError {}

fn map_of<T, const N: usize, L: Layout<N>>(
    origin: *mut T,
    shape: &[usize],
    strides: &[isize],
) -> Result<Map<T, N, L>, LayoutError> {
    let fastest = order_of::<N, L>()[N - 1];
    let mut map = Map { origin, shape: std::array::from_fn(|axis| shape[axis]), strides: [1; N], layout: PhantomData };
    // An axis that is never stepped along may have any stride.
    for (axis, &stride) in strides.iter().enumerate().filter(|&(axis, _)| shape[axis] > 1 && !shape.contains(&0)) {
        if stride < 0 || axis == fastest && stride != 1 {
            return Err(LayoutError { axis, stride });
        }
        map.strides[axis] = stride as usize;
    }
    Ok(map)
}

fn shape_of<T, D: Dimension, const N: usize, L>(map: &Map<T, N, L>) -> StrideShape<D> {
    let dimension = |values: [usize; N]| {
        let mut dimension = D::zeros(N);
        dimension.slice_mut().copy_from_slice(&values);
        dimension
    };
    let size = map.shape.into_iter().try_fold(1usize, |size, extent| size.checked_mul(extent.max(1)));
    assert!(size.is_some_and(|size| size <= isize::MAX as usize), "ndarray cannot hold the shape {:?}", map.shape);
    // `ndarray` may step along the other axes of an empty array, where we have no elements.
    if map.shape.contains(&0) {
        dimension(map.shape).into()
    } else {
        dimension(map.shape).strides(dimension(map.strides))
    }
}

macro_rules! conversions {
    ($view:ident, $array:ident, $pointer:ident) => {
        impl<'a, T, const N: usize, L: Layout<N>> TryFrom<$array<'a, T, Dim<[usize; N]>>> for $view<'a, T, N, L>
        where
            Dim<[usize; N]>: Dimension,
        {
            type Error = LayoutError;

            #[allow(unused_mut, reason = "only the mutable view needs it")]
            fn try_from(mut array: $array<'a, T, Dim<[usize; N]>>) -> Result<Self, LayoutError> {
                let origin = array.$pointer() as *mut T;
                Ok($view { map: map_of(origin, array.shape(), array.strides())?, borrow: PhantomData })
            }
        }

        impl<'a, T, const N: usize, L> From<$view<'a, T, N, L>> for $array<'a, T, Dim<[usize; N]>>
        where
            Dim<[usize; N]>: Dimension,
        {
            fn from(view: $view<'a, T, N, L>) -> Self {
                // SAFETY: the view's borrow passes to the array, whose strides are not negative and reach the same
                // elements.
                unsafe { $array::from_shape_ptr(shape_of(&view.map), view.map.origin) }
            }
        }
    };
}

conversions!(View, ArrayView, as_ptr);
conversions!(ViewMut, ArrayViewMut, as_mut_ptr);
