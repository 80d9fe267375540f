//! Lists of indices, and sets that mix them with ranges.

use std::ops::Range;

use super::{Run, Source, Strided};

/// A list is made into ranges where this many indices follow one another.
const LONG_RUN: usize = 64;

#[derive(Clone, Debug)]
enum Segment {
    Steps { start: usize, stride: usize },
    List(Box<[usize]>),
}

/// Indices in segments: ranges, strided ranges and lists. A loop over `&set` gets them in the order that they were
/// added, and runs each range as fast as a loop over that range alone. An index may occur more than once.
///
/// ```
/// use trimtab::{IndexSet, collect, strided};
///
/// let set = IndexSet::new().with(0..3).with(strided(10..15, 2)).with(vec![7, 4]);
/// assert_eq!(collect(&set, |i| i), [0, 1, 2, 10, 12, 14, 7, 4]);
/// ```
///
/// To write to the elements that it names, see [`Distinct`](crate::Distinct) and [`Scatter`](crate::Scatter).
#[derive(Clone, Debug, Default)]
pub struct IndexSet {
    /// None is empty. Each comes with the positions that it has.
    segments: Vec<(Range<usize>, Segment)>,
}

impl IndexSet {
    /// An empty set.
    pub fn new() -> IndexSet {
        IndexSet::default()
    }

    /// Adds a range, a [`strided`](crate::strided) range, a list or another set at the end.
    ///
    /// # Panics
    /// If that makes more than `usize::MAX` indices.
    pub fn push(&mut self, indices: impl Into<IndexSet>) {
        for (positions, segment) in indices.into().segments {
            self.add(positions.len(), segment);
        }
    }

    /// [`push`](Self::push), for chains of calls.
    #[must_use]
    pub fn with(mut self, indices: impl Into<IndexSet>) -> IndexSet {
        self.push(indices);
        self
    }

    /// The number of indices.
    #[inline]
    pub fn len(&self) -> usize {
        self.segments.last().map_or(0, |(positions, _)| positions.end)
    }

    /// Whether it has none.
    pub fn is_empty(&self) -> bool {
        self.segments.is_empty()
    }

    /// The indices, in order.
    pub fn iter(&self) -> impl Iterator<Item = usize> {
        self.segments.iter().flat_map(|(positions, segment)| {
            (0..positions.len()).map(move |at| match segment {
                Segment::Steps { start, stride } => start + at * stride,
                Segment::List(list) => list[at],
            })
        })
    }

    fn add(&mut self, len: usize, segment: Segment) {
        let end = self.len().checked_add(len).expect("an index set cannot have more than usize::MAX indices");
        if len > 0 {
            self.segments.push((self.len()..end, segment));
        }
    }
}

impl From<Range<usize>> for IndexSet {
    fn from(range: Range<usize>) -> IndexSet {
        super::strided(range, 1).into()
    }
}

impl From<Strided<usize>> for IndexSet {
    fn from(range: Strided<usize>) -> IndexSet {
        let mut set = IndexSet::new();
        set.add(range.len, Segment::Steps { start: range.start, stride: range.stride as usize });
        set
    }
}

/// Long stretches of consecutive indices become ranges, which loops can vectorise.
impl From<&[usize]> for IndexSet {
    fn from(list: &[usize]) -> IndexSet {
        let mut set = IndexSet::new();
        let mut end = 0;
        for stretch in list.chunk_by(|a, b| a.checked_add(1) == Some(*b)) {
            if stretch.len() >= LONG_RUN {
                set.add(end - set.len(), Segment::List(list[set.len()..end].into()));
                set.add(stretch.len(), Segment::Steps { start: stretch[0], stride: 1 });
            }
            end += stretch.len();
        }
        set.add(end - set.len(), Segment::List(list[set.len()..].into()));
        set
    }
}

impl From<Vec<usize>> for IndexSet {
    fn from(list: Vec<usize>) -> IndexSet {
        list[..].into()
    }
}

impl<const N: usize> From<[usize; N]> for IndexSet {
    fn from(list: [usize; N]) -> IndexSet {
        list[..].into()
    }
}

impl FromIterator<usize> for IndexSet {
    fn from_iter<I: IntoIterator<Item = usize>>(indices: I) -> IndexSet {
        Vec::from_iter(indices).into()
    }
}

/// Part of one segment.
#[derive(Clone, Copy)]
pub enum Stretch<'a> {
    Consecutive(usize),
    Steps(usize, usize),
    List(&'a [usize]),
}

// SAFETY: the items are numbers.
unsafe impl<'a> Source for &'a IndexSet {
    type Item = usize;
    type Index = usize;
    /// A segment's number, and a position in the set.
    type Cursor = (usize, usize);
    const IS_FLAT: bool = false;
    const GIVES_INDICES: bool = true;
    type Run = Stretch<'a>;

    #[inline]
    fn len(&self) -> usize {
        IndexSet::len(self)
    }

    #[inline]
    fn seek(&self, position: usize) -> (usize, usize) {
        (self.segments.partition_point(|(positions, _)| positions.end <= position), position)
    }

    #[inline]
    fn reach(&self, &(segment, position): &(usize, usize)) -> usize {
        self.segments[segment].0.end - position
    }

    #[inline]
    fn take(&self, cursor: &mut (usize, usize), len: usize) -> Stretch<'a> {
        let (positions, segment) = &self.segments[cursor.0];
        let at = cursor.1 - positions.start;
        *cursor = (cursor.0 + usize::from(cursor.1 + len == positions.end), cursor.1 + len);
        match segment {
            Segment::Steps { start, stride: 1 } => Stretch::Consecutive(start + at),
            Segment::Steps { start, stride } => Stretch::Steps(start + at * stride, *stride),
            Segment::List(list) => Stretch::List(&list[at..at + len]),
        }
    }
}

impl Run for Stretch<'_> {
    type Item = usize;
    type Index = usize;

    #[inline]
    unsafe fn item(self, at: usize) -> usize {
        match self {
            Stretch::Consecutive(start) => start + at,
            Stretch::Steps(start, stride) => start + at * stride,
            // SAFETY: it is within the run.
            Stretch::List(list) => unsafe { *list.get_unchecked(at) },
        }
    }

    #[inline]
    unsafe fn index(self, at: usize) -> usize {
        // SAFETY: an item is a number.
        unsafe { self.item(at) }
    }
}
