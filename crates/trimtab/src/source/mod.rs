//! What loops run over.

mod adapters;
mod chunks;
mod grid;
mod index_set;
mod ranges;
mod scatter;
mod slices;
mod zip;

pub use adapters::{Indexed, Pinned, indexed};
pub use chunks::{Chunks, ChunksMut, chunks, chunks_mut};
pub(crate) use grid::{Grid, Line, Shape, volume};
pub use index_set::IndexSet;
pub use ranges::{Integer, Strided, strided};
pub use scatter::{Distinct, Repeated, Scatter, Selection};
pub(crate) use slices::{Exclusive, Shared};

use crate::Policy;

/// Something that a loop can run over. Each item has an *index*, which [`indexed`] and [`MinLoc`](crate::MinLoc) give.
///
/// | Source | Item | Index |
/// | --- | --- | --- |
/// | `a..b`, `a..=b`, [`strided`] | the number | the number |
/// | `&[T]`, `&Vec<T>`, `&[T; N]`, `&Box<[T]>` | `&T` | its position |
/// | the same with `&mut` | `&mut T` | its position |
/// | [`chunks`], [`chunks_mut`] | `&[T]`, `&mut [T]` | the chunk's number |
/// | `&`[`IndexSet`] | `usize` | the same |
/// | [`Distinct::select`] | `&mut T` | its position in the slice |
/// | `[a..b, c..d]`, of any rank | `[usize; N]` | the same |
/// | [`View`](crate::View), `&mut` [`ViewMut`](crate::ViewMut) | `&T`, `&mut T` | `[usize; N]` |
/// | [`View::windows`](crate::View::windows) | a `View` | its corner |
/// | a tuple of up to 12 sources | a tuple of their items | the first one's |
///
/// The members of a tuple must have the same length, and those that have a shape the same shape and layout.
/// Otherwise the loop panics before it begins.
pub trait IntoSource {
    /// What the loop's body is given.
    type Item;
    /// What names an item.
    type Index;
    /// The form that loops use. To make a type of your own a source, name the one of the source that it wraps.
    type Source: Source<Item = Self::Item, Index = Self::Index>;

    /// Makes it ready for one loop.
    fn into_source(self) -> Self::Source;
}

impl<S: Source> IntoSource for S {
    type Item = S::Item;
    type Index = S::Index;
    type Source = S;

    #[inline]
    fn into_source(self) -> S {
        self
    }
}

pub(crate) use sealed::{Run, Source};

mod sealed {
    use super::{Policy, Shape};

    /// Items at the positions `0..len`, in runs that a plain loop can go through.
    ///
    /// # Safety
    /// Items at different positions may be made and used on different threads at once.
    #[allow(clippy::len_without_is_empty, reason = "only loops use it")]
    pub unsafe trait Source: Sync {
        type Item;
        type Index;
        type Cursor;
        /// Whether it is all one run.
        const IS_FLAT: bool = true;
        /// Whether its items hold numbers that a body is likely to index with.
        const GIVES_INDICES: bool = false;
        type Run: Run<Item = Self::Item, Index = Self::Index>;

        fn len(&self) -> usize;

        /// `position` is below `len`.
        fn seek(&self, position: usize) -> Self::Cursor;

        /// The most items that a run from `cursor` can have. Where runs end depends on the source alone.
        #[inline]
        fn reach(&self, _cursor: &Self::Cursor) -> usize {
            usize::MAX
        }

        /// The next `len` items, which exist and are within reach.
        fn take(&self, cursor: &mut Self::Cursor, len: usize) -> Self::Run;

        #[inline]
        fn shape(&self) -> Option<Shape> {
            None
        }

        #[inline]
        fn policy(&self) -> Option<Policy> {
            None
        }
    }

    /// Consecutive items of a source.
    pub trait Run: Copy {
        type Item;
        type Index;

        /// # Safety
        /// `at` is within the run, and no other item has been made for its position in the source.
        unsafe fn item(self, at: usize) -> Self::Item;

        /// # Safety
        /// `at` is within the run.
        unsafe fn index(self, at: usize) -> Self::Index;

        /// Tells the compiler that nothing else reaches what the items may write, while `then` runs. It could not
        /// otherwise keep what the body has captured in registers, or vectorise it.
        ///
        /// # Safety
        /// The run's items are made only from the copy that `then` is given.
        #[inline]
        unsafe fn lend<R>(self, then: impl FnOnce(Self) -> R) -> R {
            then(self)
        }
    }
}

/// Consecutive items, of which there is at least one.
pub(crate) struct Piece<R> {
    pub run: R,
    /// The first one's position in the source.
    pub start: usize,
    pub len: usize,
}

/// The runs of `source` that make up `range`.
#[inline]
pub(crate) fn runs<S: Source>(source: &S, range: std::ops::Range<usize>) -> impl Iterator<Item = Piece<S::Run>> {
    let (mut cursor, mut left) = ((!range.is_empty()).then(|| source.seek(range.start)), range.len());
    std::iter::from_fn(move || {
        let cursor = cursor.as_mut().filter(|_| left > 0)?;
        let (start, len) = (range.end - left, source.reach(cursor).min(left));
        left -= len;
        Some(Piece { run: source.take(cursor, len), start, len })
    })
}

/// Moves the cursor of a source that is one run, and says where it was.
#[inline]
fn advance(cursor: &mut usize, len: usize) -> usize {
    std::mem::replace(cursor, *cursor + len)
}
