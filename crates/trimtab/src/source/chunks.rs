//! Slices by the chunk.

use std::marker::PhantomData;
use std::ptr;

use super::{Run, Source, advance};
use crate::compile::alone;

/// A slice in pieces. See [`chunks`].
pub struct Chunks<'a, T>(Pieces<T, &'a [T]>);

/// A mutable slice in pieces. See [`chunks_mut`].
pub struct ChunksMut<'a, T>(Pieces<T, &'a mut [T]>);

/// `slice` in pieces of `size` elements. The last may be shorter.
///
/// ```
/// let sums = trimtab::collect(trimtab::chunks(&[1, 2, 3, 4, 5], 2), |pair| pair.iter().sum::<i32>());
/// assert_eq!(sums, [3, 7, 5]);
/// ```
///
/// # Panics
/// If `size` is zero.
#[inline]
#[track_caller]
pub fn chunks<T>(slice: &[T], size: usize) -> Chunks<'_, T> {
    Chunks(Pieces::new(ptr::from_ref(slice).cast_mut(), size))
}

/// `slice` in mutable pieces of `size` elements. The last may be shorter.
///
/// ```
/// use trimtab::{chunks_mut, forall, indexed};
///
/// let mut image = [0; 6];
/// forall(indexed(chunks_mut(&mut image, 3)), |(y, row)| row.fill(y));
/// assert_eq!(image, [0, 0, 0, 1, 1, 1]);
/// ```
///
/// # Panics
/// If `size` is zero.
#[inline]
#[track_caller]
pub fn chunks_mut<T>(slice: &mut [T], size: usize) -> ChunksMut<'_, T> {
    ChunksMut(Pieces::new(slice, size))
}

/// The pieces of `slice`, which are numbered from `first`. Each is given out as an `I`.
pub struct Pieces<T, I> {
    slice: *mut [T],
    size: usize,
    first: usize,
    item: PhantomData<I>,
}

impl<T, I> Clone for Pieces<T, I> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, I> Copy for Pieces<T, I> {}

impl<T, I> Pieces<T, I> {
    #[inline]
    #[track_caller]
    fn new(slice: *mut [T], size: usize) -> Self {
        assert!(size > 0, "a chunk must have at least 1 element");
        Pieces { slice, size, first: 0, item: PhantomData }
    }

    #[inline]
    fn piece(self, at: usize) -> *mut [T] {
        let start = at * self.size;
        ptr::slice_from_raw_parts_mut(
            self.slice.cast::<T>().wrapping_add(start),
            self.size.min(self.slice.len() - start),
        )
    }
}

macro_rules! chunk_source {
    ($name:ident, $bound:ident, $($mut:ident)?) => {
        // SAFETY: threads get pieces that are disjoint, or that they may share.
        unsafe impl<T: $bound> Sync for $name<'_, T> {}

        // SAFETY: as above.
        unsafe impl<'a, T: $bound> Source for $name<'a, T> {
            type Item = &'a $($mut)? [T];
            type Index = usize;
            type Cursor = usize;
            type Run = Pieces<T, Self::Item>;

            #[inline]
            fn len(&self) -> usize {
                self.0.slice.len().div_ceil(self.0.size)
            }

            #[inline]
            fn seek(&self, position: usize) -> usize {
                position
            }

            #[inline]
            fn take(&self, cursor: &mut usize, len: usize) -> Self::Run {
                let (first, Pieces { slice, size, .. }) = (advance(cursor, len), self.0);
                let elements = len.saturating_mul(size).min(slice.len() - first * size);
                let slice = ptr::slice_from_raw_parts_mut(slice.cast::<T>().wrapping_add(first * size), elements);
                Pieces { slice, first, ..self.0 }
            }
        }

        impl<'a, T> Run for Pieces<T, &'a $($mut)? [T]> {
            type Item = &'a $($mut)? [T];
            type Index = usize;

            #[inline]
            unsafe fn item(self, at: usize) -> Self::Item {
                // SAFETY: the piece is within the slice, and is given out once.
                unsafe { &$($mut)? *self.piece(at) }
            }

            #[inline]
            unsafe fn index(self, at: usize) -> usize {
                self.first + at
            }

            $(
                #[inline]
                unsafe fn lend<R>(self, then: impl FnOnce(Self) -> R) -> R {
                    // SAFETY: the run's elements are this caller's alone.
                    alone(unsafe { &$mut *self.slice }, |slice| then(Pieces { slice, ..self }))
                }
            )?
        }
    };
}

chunk_source!(Chunks, Sync,);
chunk_source!(ChunksMut, Send, mut);
