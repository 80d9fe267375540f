//! Working space for each thread.

use std::cell::RefCell;
use std::fmt;

use thread_local::ThreadLocal;

/// Working space that loop bodies borrow, so that they need not allocate. Each thread makes its own when it first needs
/// one, and keeps it from item to item and from loop to loop.
///
/// ```
/// use trimtab::{Scratch, chunks, collect};
///
/// let sorted = Scratch::new(Vec::new);
/// let medians = collect(chunks(&[3, 1, 2, 9, 7, 8], 3), |window| {
///     sorted.with(|sorted| {
///         window.clone_into(sorted);
///         sorted.sort();
///         sorted[1]
///     })
/// });
/// assert_eq!(medians, [2, 8]);
/// ```
///
/// As a field it is a `Scratch<T>`, made by `Default` or from a plain function.
///
/// Which items share a value changes from run to run. For a result that must not, use [`Fold`](crate::Fold).
pub struct Scratch<T: Send, F = fn() -> T> {
    spare: ThreadLocal<Padded<Spare<T>>>,
    make: F,
}

/// A thread has several values if its calls nest. They are boxed, so that taking one out is cheap.
type Spare<T> = RefCell<Vec<Box<Padded<T>>>>;

/// Keeps threads off each other's cache lines.
#[derive(Default)]
#[repr(align(128))]
struct Padded<T>(T);

impl<T: Send, F: Fn() -> T> Scratch<T, F> {
    /// `make` makes one thread's value.
    pub const fn new(make: F) -> Self {
        Scratch { spare: ThreadLocal::new(), make }
    }

    /// Lends `action` a value that nothing else is using. If `action` panics, the value is dropped.
    ///
    /// # Panics
    /// It may in a thread-local's destructor, as [`std::thread::LocalKey::with`] may.
    #[inline]
    pub fn with<R>(&self, action: impl FnOnce(&mut T) -> R) -> R {
        let spare = &self.spare.get_or_default().0;
        let taken = spare.borrow_mut().pop();
        let mut value = taken.unwrap_or_else(|| Box::new(Padded((self.make)())));
        let result = action(&mut value.0);
        spare.borrow_mut().push(value);
        result
    }

    /// Every value that was made, in no order.
    pub fn into_values(self) -> impl Iterator<Item = T> {
        self.spare.into_iter().flat_map(|spare| spare.0.into_inner()).map(|value| value.0)
    }
}

impl<T: Send + Default> Default for Scratch<T> {
    fn default() -> Self {
        Scratch::new(T::default)
    }
}

/// The copy has no values yet.
impl<T: Send, F: Fn() -> T + Clone> Clone for Scratch<T, F> {
    fn clone(&self) -> Self {
        Scratch::new(self.make.clone())
    }
}

impl<T: Send, F> fmt::Debug for Scratch<T, F> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Scratch").finish_non_exhaustive()
    }
}
