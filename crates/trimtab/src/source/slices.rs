//! Slices, by the element.

use std::marker::PhantomData;
use std::ptr;

use super::{IntoSource, Run, Source, advance};
use crate::compile::alone;

/// Elements of a slice, and where in it they begin.
pub struct Shared<'a, T> {
    elements: *const [T],
    first: usize,
    borrow: PhantomData<&'a [T]>,
}

/// The same for a mutable slice. Its own copies stay inside this crate, so each element is given out once.
pub struct Exclusive<'a, T>(Part<'a, T>);

pub struct Part<'a, T> {
    elements: *mut [T],
    first: usize,
    borrow: PhantomData<&'a mut [T]>,
}

macro_rules! copies {
    ($($name:ident)*) => {$(
        impl<T> Clone for $name<'_, T> {
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<T> Copy for $name<'_, T> {}
    )*};
}

copies!(Shared Part);

// SAFETY: it stands for a `&[T]`.
unsafe impl<T: Sync> Sync for Shared<'_, T> {}
// SAFETY: each element goes to one thread.
unsafe impl<T: Send> Sync for Exclusive<'_, T> {}

impl<'a, T> Shared<'a, T> {
    #[inline]
    pub(crate) fn new(elements: *const [T]) -> Self {
        Shared { elements, first: 0, borrow: PhantomData }
    }
}

impl<'a, T> Exclusive<'a, T> {
    #[inline]
    pub(crate) fn new(elements: *mut [T]) -> Self {
        Exclusive(Part { elements, first: 0, borrow: PhantomData })
    }

    #[inline]
    pub(crate) fn start(&self) -> *mut T {
        self.0.elements.cast()
    }
}

// SAFETY: the items are shared references to what is `Sync`.
unsafe impl<'a, T: Sync> Source for Shared<'a, T> {
    type Item = &'a T;
    type Index = usize;
    type Cursor = usize;
    type Run = Self;

    #[inline]
    fn len(&self) -> usize {
        self.elements.len()
    }

    #[inline]
    fn seek(&self, position: usize) -> usize {
        position
    }

    #[inline]
    fn take(&self, cursor: &mut usize, len: usize) -> Self {
        let first = advance(cursor, len);
        Shared {
            elements: ptr::slice_from_raw_parts(self.elements.cast::<T>().wrapping_add(first), len),
            first,
            ..*self
        }
    }
}

impl<'a, T> Run for Shared<'a, T> {
    type Item = &'a T;
    type Index = usize;

    #[inline]
    unsafe fn item(self, at: usize) -> &'a T {
        // SAFETY: it is within the slice.
        unsafe { &*self.elements.cast::<T>().add(at) }
    }

    #[inline]
    unsafe fn index(self, at: usize) -> usize {
        self.first + at
    }
}

// SAFETY: each position has an element of its own, which is `Send`.
unsafe impl<'a, T: Send> Source for Exclusive<'a, T> {
    type Item = &'a mut T;
    type Index = usize;
    type Cursor = usize;
    type Run = Part<'a, T>;

    #[inline]
    fn len(&self) -> usize {
        self.0.elements.len()
    }

    #[inline]
    fn seek(&self, position: usize) -> usize {
        position
    }

    #[inline]
    fn take(&self, cursor: &mut usize, len: usize) -> Part<'a, T> {
        let first = advance(cursor, len);
        Part { elements: ptr::slice_from_raw_parts_mut(self.start().wrapping_add(first), len), first, ..self.0 }
    }
}

impl<'a, T> Run for Part<'a, T> {
    type Item = &'a mut T;
    type Index = usize;

    #[inline]
    unsafe fn item(self, at: usize) -> &'a mut T {
        // SAFETY: it is within the slice, and is given out once.
        unsafe { &mut *self.elements.cast::<T>().add(at) }
    }

    #[inline]
    unsafe fn index(self, at: usize) -> usize {
        self.first + at
    }

    #[inline]
    unsafe fn lend<R>(self, then: impl FnOnce(Self) -> R) -> R {
        // SAFETY: the run's elements are this caller's alone.
        alone(unsafe { &mut *self.elements }, |elements| then(Part { elements, ..self }))
    }
}

macro_rules! slice_like {
    ($([$($generics:tt)*] $owner:ty,)*) => {$(
        impl<'a, T: Sync, $($generics)*> IntoSource for &'a $owner {
            type Item = &'a T;
            type Index = usize;
            type Source = Shared<'a, T>;

            #[inline]
            fn into_source(self) -> Shared<'a, T> {
                Shared::new(&self[..])
            }
        }

        impl<'a, T: Send, $($generics)*> IntoSource for &'a mut $owner {
            type Item = &'a mut T;
            type Index = usize;
            type Source = Exclusive<'a, T>;

            #[inline]
            fn into_source(self) -> Exclusive<'a, T> {
                Exclusive::new(&mut self[..])
            }
        }
    )*};
}

slice_like! {
    [] [T],
    [] Vec<T>,
    [] Box<[T]>,
    [] &mut [T],
    [const N: usize] [T; N],
}

impl<'a, T: Sync> IntoSource for &'a &[T] {
    type Item = &'a T;
    type Index = usize;
    type Source = Shared<'a, T>;

    #[inline]
    fn into_source(self) -> Shared<'a, T> {
        Shared::new(*self)
    }
}
