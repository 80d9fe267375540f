//! Sources that wrap another.

use super::{IntoSource, Run, Shape, Source};
use crate::Policy;

/// Items with their indices. See [`indexed`].
#[derive(Clone, Copy, Debug)]
pub struct Indexed<S>(S);

/// Gives each item with its index, as `(index, item)`. [`IntoSource`] lists the index of each source.
///
/// ```
/// let mut squares = [0; 4];
/// trimtab::forall(trimtab::indexed(&mut squares), |(i, square)| *square = i * i);
/// assert_eq!(squares, [0, 1, 4, 9]);
/// ```
#[inline]
#[track_caller]
pub fn indexed<S: IntoSource>(source: S) -> Indexed<S::Source> {
    Indexed(source.into_source())
}

/// A source whose loop has a fixed policy. See [`Policy::on`].
#[derive(Clone, Copy, Debug)]
pub struct Pinned<S>(pub(crate) S, pub(crate) Policy);

macro_rules! walks_like_its_source {
    () => {
        type Index = S::Index;
        type Cursor = S::Cursor;
        const IS_FLAT: bool = S::IS_FLAT;

        #[inline]
        fn len(&self) -> usize {
            self.0.len()
        }

        #[inline]
        fn seek(&self, position: usize) -> S::Cursor {
            self.0.seek(position)
        }

        #[inline]
        fn reach(&self, cursor: &S::Cursor) -> usize {
            self.0.reach(cursor)
        }

        #[inline]
        fn shape(&self) -> Option<Shape> {
            self.0.shape()
        }
    };
}

// SAFETY: the items are those of a source, with plain numbers.
unsafe impl<S: Source> Source for Indexed<S> {
    type Item = (S::Index, S::Item);
    type Run = Indexed<S::Run>;
    const GIVES_INDICES: bool = true;

    walks_like_its_source!();

    #[inline]
    fn take(&self, cursor: &mut S::Cursor, len: usize) -> Self::Run {
        Indexed(self.0.take(cursor, len))
    }

    #[inline]
    fn policy(&self) -> Option<Policy> {
        self.0.policy()
    }
}

impl<R: Run> Run for Indexed<R> {
    type Item = (R::Index, R::Item);
    type Index = R::Index;

    #[inline]
    unsafe fn item(self, at: usize) -> Self::Item {
        // SAFETY: the caller's promise holds for the inner run.
        unsafe { (self.0.index(at), self.0.item(at)) }
    }

    #[inline]
    unsafe fn index(self, at: usize) -> R::Index {
        // SAFETY: as above.
        unsafe { self.0.index(at) }
    }

    #[inline]
    unsafe fn lend<T>(self, then: impl FnOnce(Self) -> T) -> T {
        // SAFETY: as above.
        unsafe { self.0.lend(|run| then(Indexed(run))) }
    }
}

// SAFETY: the items are those of a source.
unsafe impl<S: Source> Source for Pinned<S> {
    type Item = S::Item;
    type Run = S::Run;
    const GIVES_INDICES: bool = S::GIVES_INDICES;

    walks_like_its_source!();

    #[inline]
    fn take(&self, cursor: &mut S::Cursor, len: usize) -> S::Run {
        self.0.take(cursor, len)
    }

    #[inline]
    fn policy(&self) -> Option<Policy> {
        Some(self.1)
    }
}
