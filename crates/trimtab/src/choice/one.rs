//! A choice from one typed list.

use super::{Error, Scope, tuner::Tuner};
use crate::Feature;
use std::{fmt, sync::OnceLock};
use trimtab_decide::lattice::{Axis, Shape};

/// Picks the fastest of a list of values or code variants, for each context. It may be a `static` or a local.
///
/// ```
/// use trimtab::choice::Choice;
///
/// enum Search { Linear, Binary }
/// static SEARCH: Choice<Search> = Choice::among("search", &[Search::Linear, Search::Binary]);
///
/// let sorted = [2, 3, 5, 7];
/// let found = SEARCH.run(&[sorted.len().into()], |search| match search {
///     Search::Linear => sorted.contains(&5),
///     Search::Binary => sorted.binary_search(&5).is_ok(),
/// });
/// assert!(found);
/// ```
pub struct Choice<'a, T> {
    name: &'a str,
    values: &'a [T],
    ordered: bool,
    tuner: OnceLock<Tuner>,
}

impl<'a, T> Choice<'a, T> {
    /// A choice among values that have no order. Each is tried, beginning with the first.
    ///
    /// # Panics
    /// If there are no values. For a `static`, that is a compile error.
    ///
    /// ```compile_fail,E0080
    /// static NONE: trimtab::choice::Choice<u8> = trimtab::choice::Choice::among("none", &[]);
    /// ```
    pub const fn among(name: &'a str, values: &'a [T]) -> Choice<'a, T> {
        Choice::new(name, values, false)
    }

    /// A choice among values whose neighbours cost about the same. A long list is searched without trying all of it.
    ///
    /// # Panics
    /// If there are no values. For a `static`, that is a compile error.
    ///
    /// ```
    /// # use trimtab::choice::Choice;
    /// let sizes: Vec<usize> = (1..=500).map(|lines| 64 * lines).collect();
    /// let buffer = Choice::ordered("buffer", &sizes);
    /// assert_eq!(*buffer.best(&[]), 64);
    /// ```
    pub const fn ordered(name: &'a str, values: &'a [T]) -> Choice<'a, T> {
        Choice::new(name, values, true)
    }

    const fn new(name: &'a str, values: &'a [T], ordered: bool) -> Choice<'a, T> {
        assert!(!values.is_empty(), "a choice needs at least one value");
        Choice { name, values, ordered, tuner: OnceLock::new() }
    }

    /// Calls `body` with a value, and times it.
    ///
    /// ```
    /// # use trimtab::choice::Choice;
    /// let chunk = Choice::ordered("chunk", &[2, 4]);
    /// assert_eq!(chunk.run(&["ones".into()], |&chunk| [1; 8].chunks(chunk).flatten().count()), 8);
    /// ```
    #[inline]
    pub fn run<R>(&self, features: &[Feature], body: impl FnOnce(&'a T) -> R) -> R {
        let scope = self.begin(features);
        body(scope.value())
    }

    /// Picks a value, and times the [`Scope`] that holds it.
    ///
    /// ```
    /// # use trimtab::choice::Choice;
    /// let layout = Choice::among("layout", &["rows", "columns"]);
    /// let scope = layout.begin(&[1000.into(), "dense".into()]);
    /// println!("by {}", scope.value());
    /// ```
    #[inline]
    pub fn begin(&self, features: &[Feature]) -> Scope<'_, &'a T> {
        let tuner = self.tuner();
        let (point, trial) = tuner.begin(features);
        Scope::new(&self.values[point.0 as usize], tuner, trial)
    }

    /// The best value so far. For a context that has not run, it is that of the most similar one.
    ///
    /// ```
    /// # use trimtab::choice::Choice;
    /// assert_eq!(*Choice::among("layout", &["rows", "columns"]).best(&[]), "rows");
    /// ```
    pub fn best(&self, features: &[Feature]) -> &'a T {
        &self.values[self.tuner().best(features).0 as usize]
    }

    /// Gives every later scope the value at `index`, for a run that can be reproduced.
    ///
    /// # Errors
    /// If there is no such value.
    ///
    /// ```
    /// # use trimtab::choice::Choice;
    /// let layout = Choice::among("layout", &["rows", "columns"]);
    /// layout.pin(1)?;
    /// assert_eq!(*layout.begin(&[]).value(), "columns");
    /// # Ok::<(), trimtab::choice::Error>(())
    /// ```
    pub fn pin(&self, index: usize) -> Result<(), Error> {
        let len = self.values.len();
        if index >= len {
            return Err(Error::new(self.name, format_args!("cannot pin index {index} of {len} values")));
        }
        self.tuner().pin([(0, Some(index as u64))]);
        Ok(())
    }

    /// Undoes [`pin`](Choice::pin), and searches again.
    ///
    /// ```
    /// # use trimtab::choice::Choice;
    /// let layout = Choice::among("layout", &["rows", "columns"]);
    /// layout.pin(1)?;
    /// layout.unpin();
    /// assert!((0..9).any(|_| *layout.begin(&[]).value() == "rows"));
    /// # Ok::<(), trimtab::choice::Error>(())
    /// ```
    pub fn unpin(&self) {
        self.tuner().pin([(0, None)]);
    }

    #[inline]
    fn tuner(&self) -> &Tuner {
        self.tuner.get_or_init(|| {
            let shape = Shape::new(&[Axis { len: self.values.len() as u64, ordered: self.ordered }]);
            Tuner::new(self.name, shape.expect("there are values"), trimtab_pool::now_ns)
        })
    }
}

impl<T: fmt::Debug> fmt::Debug for Choice<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Choice").field("name", &self.name).field("values", &self.values).finish_non_exhaustive()
    }
}
