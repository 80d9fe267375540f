//! Writing through a list of indices, safely.

use std::error::Error;
use std::fmt;
use std::marker::PhantomData;

use super::index_set::Stretch;
use super::{Exclusive, IndexSet, Run, Source};
use crate::forall;

/// Indices that are known to differ, so that a loop may write to the elements that they name. They are checked once,
/// and serve for any number of loops.
///
/// ```
/// use trimtab::{Distinct, forall};
///
/// let boundary = Distinct::new(vec![4, 0])?;
/// let mut velocity = [1.0; 5];
/// forall((boundary.select(&mut velocity), &[-1.0, 0.0]), |(v, imposed)| *v = *imposed);
/// assert_eq!(velocity, [0.0, 1.0, 1.0, 1.0, -1.0]);
///
/// assert_eq!(Distinct::new(vec![3, 1, 3]).unwrap_err().index, 3);
/// # Ok::<(), trimtab::Repeated>(())
/// ```
#[derive(Clone, Debug)]
pub struct Distinct {
    indices: IndexSet,
    largest: Option<usize>,
}

/// The error of [`Distinct::new`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Repeated {
    /// The smallest index that occurs more than once.
    pub index: usize,
}

impl fmt::Display for Repeated {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "the index {} occurs more than once; `Scatter` allows that", self.index)
    }
}

impl Error for Repeated {}

impl Distinct {
    /// Checks that no index occurs twice, by sorting a copy of them unless they are in order.
    pub fn new(indices: impl Into<IndexSet>) -> Result<Distinct, Repeated> {
        let indices = indices.into();
        if !indices.iter().is_sorted_by(|a, b| a < b) {
            let mut sorted: Vec<usize> = indices.iter().collect();
            sorted.sort_unstable();
            if let Some(pair) = sorted.windows(2).find(|pair| pair[0] == pair[1]) {
                return Err(Repeated { index: pair[0] });
            }
        }
        Ok(Distinct { largest: indices.iter().max(), indices })
    }

    /// The indices.
    pub fn indices(&self) -> &IndexSet {
        &self.indices
    }

    /// A source of the elements of `slice` that the indices name, in their order.
    ///
    /// # Panics
    /// If an index is outside `slice`.
    #[inline]
    #[track_caller]
    pub fn select<'a, T>(&'a self, slice: &'a mut [T]) -> Selection<'a, T> {
        if let Some(largest) = self.largest {
            assert!(largest < slice.len(), "the index {largest} is outside a slice of {} elements", slice.len());
        }
        Selection { indices: &self.indices, slice: Exclusive::new(slice) }
    }
}

/// Some elements of a mutable slice. See [`Distinct::select`].
pub struct Selection<'a, T> {
    indices: &'a IndexSet,
    slice: Exclusive<'a, T>,
}

pub struct Selected<'a, T>(Stretch<'a>, *mut T, PhantomData<&'a mut T>);

impl<T> Clone for Selected<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Selected<'_, T> {}

// SAFETY: the indices differ, so each position has an element of its own, which is `Send`.
unsafe impl<'a, T: Send> Source for Selection<'a, T> {
    type Item = &'a mut T;
    type Index = usize;
    type Cursor = (usize, usize);
    const IS_FLAT: bool = false;
    type Run = Selected<'a, T>;

    #[inline]
    fn len(&self) -> usize {
        self.indices.len()
    }

    #[inline]
    fn seek(&self, position: usize) -> Self::Cursor {
        self.indices.seek(position)
    }

    #[inline]
    fn reach(&self, cursor: &Self::Cursor) -> usize {
        self.indices.reach(cursor)
    }

    #[inline]
    fn take(&self, cursor: &mut Self::Cursor, len: usize) -> Self::Run {
        Selected(self.indices.take(cursor, len), self.slice.start(), PhantomData)
    }
}

impl<'a, T> Run for Selected<'a, T> {
    type Item = &'a mut T;
    type Index = usize;

    #[inline]
    unsafe fn item(self, at: usize) -> &'a mut T {
        // SAFETY: every index is within the slice, and is given out once.
        unsafe { &mut *self.1.add(self.0.item(at)) }
    }

    #[inline]
    unsafe fn index(self, at: usize) -> usize {
        // SAFETY: it is within the run.
        unsafe { self.0.index(at) }
    }
}

/// A list of indices that may repeat, arranged so that a loop may update the elements that they name. Each element
/// gets its updates in the list's order, so floating-point sums are those of the serial loop.
///
/// ```
/// let node_of_corner = [0, 1, 1, 2];
/// let corner_mass = [1.0, 2.0, 4.0, 8.0];
///
/// let to_nodes = trimtab::Scatter::new(node_of_corner);
/// let mut node_mass = [0.0; 3];
/// to_nodes.update(&mut node_mass, |mass, corner| *mass += corner_mass[corner]);
/// assert_eq!(node_mass, [1.0, 6.0, 8.0]);
/// ```
#[derive(Clone, Debug)]
pub struct Scatter {
    targets: Distinct,
    /// Where each target's positions begin, and at the end their number.
    starts: Vec<usize>,
    positions: Vec<usize>,
}

impl Scatter {
    /// Sorts the list. The result serves for any number of loops.
    pub fn new(indices: impl IntoIterator<Item = usize>) -> Scatter {
        let mut pairs: Vec<(usize, usize)> = indices.into_iter().zip(0..).collect();
        pairs.sort_unstable();
        let groups = || pairs.chunk_by(|a, b| a.0 == b.0);
        let ends = groups().scan(0, |end, group| {
            *end += group.len();
            Some(*end)
        });
        Scatter {
            targets: Distinct {
                indices: groups().map(|group| group[0].0).collect(),
                largest: pairs.last().map(|pair| pair.0),
            },
            starts: [0].into_iter().chain(ends).collect(),
            positions: pairs.iter().map(|pair| pair.1).collect(),
        }
    }

    /// Calls `body(&mut slice[indices[position]], position)` for each position in the list.
    ///
    /// # Panics
    /// If an index is outside `slice`.
    #[inline]
    #[track_caller]
    pub fn update<T: Send>(&self, slice: &mut [T], body: impl Fn(&mut T, usize) + Sync) {
        let (starts, ends, positions) = (&self.starts[..self.starts.len() - 1], &self.starts[1..], &self.positions[..]);
        forall((self.targets.select(slice), starts, ends), move |(element, &start, &end)| {
            positions[start..end].iter().for_each(|&position| body(element, position));
        });
    }
}
