//! Ranges of whole numbers, with or without a stride.

use std::ops::{Range, RangeInclusive};

use super::{IntoSource, Run, Source, advance};

mod sealed {
    pub trait Steps: Copy + Ord + Send + Sync {
        /// Wraps, so that it spans the whole type.
        fn forward(self, steps: usize, stride: u64) -> Self;
        fn distance_to(self, end: Self) -> u64;
    }
}

/// The types that ranges may have: the primitive integers of up to 64 bits.
pub trait Integer: sealed::Steps {}

macro_rules! integers {
    ($($integer:ty)*) => {$(
        impl Integer for $integer {}

        impl sealed::Steps for $integer {
            #[inline]
            fn forward(self, steps: usize, stride: u64) -> Self {
                self.wrapping_add((steps as Self).wrapping_mul(stride as Self))
            }

            #[inline]
            fn distance_to(self, end: Self) -> u64 {
                if self < end { end.abs_diff(self) as u64 } else { 0 }
            }
        }
    )*};
}

integers!(u8 u16 u32 u64 usize i8 i16 i32 i64 isize);

#[inline]
#[track_caller]
fn countable(count: Option<u64>) -> usize {
    count.and_then(|count| count.try_into().ok()).expect("a loop cannot have more than usize::MAX items")
}

/// Numbers at equal steps. See [`strided`].
#[derive(Clone, Copy, Debug)]
pub struct Strided<T, const UNIT: bool = false> {
    pub(super) start: T,
    pub(super) stride: u64,
    pub(super) len: usize,
}

/// Every `stride`th number of `range`, from its start, like [`Iterator::step_by`].
///
/// ```
/// assert_eq!(trimtab::collect(trimtab::strided(-4..5, 3), |i| i), [-4, -1, 2]);
/// ```
///
/// # Panics
/// If `stride` is zero.
#[inline]
#[track_caller]
pub fn strided<T: Integer>(range: Range<T>, stride: usize) -> Strided<T> {
    assert!(stride > 0, "a stride must be at least 1");
    let len = countable(Some(range.start.distance_to(range.end).div_ceil(stride as u64)));
    Strided { start: range.start, stride: stride as u64, len }
}

impl<T: Integer> IntoSource for Range<T> {
    type Item = T;
    type Index = T;
    type Source = Strided<T, true>;

    #[inline]
    #[track_caller]
    fn into_source(self) -> Self::Source {
        Strided { start: self.start, stride: 1, len: countable(Some(self.start.distance_to(self.end))) }
    }
}

impl<T: Integer> IntoSource for RangeInclusive<T> {
    type Item = T;
    type Index = T;
    type Source = Strided<T, true>;

    #[inline]
    #[track_caller]
    fn into_source(self) -> Self::Source {
        let len = if self.is_empty() { 0 } else { countable(self.start().distance_to(*self.end()).checked_add(1)) };
        Strided { start: *self.start(), stride: 1, len }
    }
}

impl<T: Integer, const UNIT: bool> Strided<T, UNIT> {
    #[inline]
    fn nth(self, at: usize) -> T {
        self.start.forward(at, if UNIT { 1 } else { self.stride })
    }
}

// SAFETY: the items are numbers.
unsafe impl<T: Integer, const UNIT: bool> Source for Strided<T, UNIT> {
    type Item = T;
    type Index = T;
    type Cursor = usize;
    type Run = Self;
    const GIVES_INDICES: bool = true;

    #[inline]
    fn len(&self) -> usize {
        self.len
    }

    #[inline]
    fn seek(&self, position: usize) -> usize {
        position
    }

    #[inline]
    fn take(&self, cursor: &mut usize, len: usize) -> Self {
        Strided { start: self.nth(advance(cursor, len)), len, ..*self }
    }
}

impl<T: Integer, const UNIT: bool> Run for Strided<T, UNIT> {
    type Item = T;
    type Index = T;

    #[inline]
    unsafe fn item(self, at: usize) -> T {
        self.nth(at)
    }

    #[inline]
    unsafe fn index(self, at: usize) -> T {
        self.nth(at)
    }
}
