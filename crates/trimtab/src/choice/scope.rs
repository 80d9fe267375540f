//! The guard that measures one use of a choice.

use super::Error;
use super::tuner::{Outcome, Trial, Tuner};
use std::{fmt, ops::Deref};

/// One use of a choice. It holds what was chosen, and its cost is the time until it is dropped.
///
/// It is not counted if it is [cancelled](Scope::cancel) or dropped by a panic. An early return does count, so cancel a
/// scope that did not do its work. It may end on another thread than the one that began it.
///
/// ```
/// use trimtab::choice::Choice;
///
/// static CHUNK: Choice<usize> = Choice::ordered("chunk", &[64, 256, 1024]);
///
/// let data = [1u64; 5000];
/// let scope = CHUNK.begin(&[]);
/// let total: u64 = data.chunks(*scope.value()).map(|chunk| chunk.iter().sum::<u64>()).sum();
/// drop(scope);
/// assert_eq!(total, 5000);
/// ```
#[must_use = "a scope is timed until it is dropped"]
pub struct Scope<'a, T> {
    value: T,
    tuner: &'a Tuner,
    trial: Option<Trial>,
    work: f64,
}

impl<'a, T> Scope<'a, T> {
    #[inline]
    pub(super) fn new(value: T, tuner: &'a Tuner, trial: Option<Trial>) -> Scope<'a, T> {
        Scope { value, tuner, trial, work: 1.0 }
    }

    /// What was chosen. It may outlive the scope.
    ///
    /// ```
    /// # use trimtab::choice::Choice;
    /// let solver = Choice::among("solver", &["cg", "gmres"]);
    /// assert_eq!(*solver.begin(&[]).value(), "cg");
    /// ```
    #[inline]
    pub fn value(&self) -> T
    where
        T: Copy,
    {
        self.value
    }

    /// Divides the cost by an amount of work, so that scopes of different sizes can be compared.
    ///
    /// # Errors
    /// If `amount` is negative, infinite or NaN. The scope is then not counted, nor is one of no work.
    ///
    /// ```
    /// # use trimtab::choice::Choice;
    /// # let (batch, rows) = (Choice::ordered("batch", &[8, 64]), [0; 100]);
    /// let mut scope = batch.begin(&[]);
    /// scope.set_work(rows.len() as f64)?;
    /// # Ok::<(), trimtab::choice::Error>(())
    /// ```
    #[inline]
    pub fn set_work(&mut self, amount: f64) -> Result<(), Error> {
        if amount > 0.0 && amount.is_finite() {
            self.work = amount;
            return Ok(());
        }
        self.end(Outcome::Abandoned);
        if amount == 0.0 { Ok(()) } else { Err(self.refuse("work must be finite and not negative", amount)) }
    }

    /// Ends the scope with a cost of the program's own in place of its time, such as iterations or a GPU's time.
    /// Less is better, and infinity marks values that cannot be used. Use one unit for all scopes of a choice.
    ///
    /// # Errors
    /// If `cost` is negative or NaN. The scope is then not counted.
    ///
    /// ```
    /// # use trimtab::choice::Choice;
    /// let omega = Choice::ordered("omega", &[1.0, 1.5, 1.9]);
    /// for _ in 0..30 {
    ///     let scope = omega.begin(&[]);
    ///     let iterations = if *scope.value() == 1.5 { 40.0 } else { 90.0 };
    ///     scope.report(iterations)?;
    /// }
    /// assert_eq!(*omega.best(&[]), 1.5);
    /// # Ok::<(), trimtab::choice::Error>(())
    /// ```
    #[inline]
    pub fn report(mut self, cost: f64) -> Result<(), Error> {
        if cost >= 0.0 {
            self.end(Outcome::Reported { cost: cost / self.work });
            return Ok(());
        }
        self.end(Outcome::Abandoned);
        Err(self.refuse("a cost must be zero or more", cost))
    }

    /// Ends the scope without counting it. Values whose scopes are cancelled 16 times in a row are avoided.
    ///
    /// ```
    /// # use trimtab::choice::Choice;
    /// # let (reader, is_cached) = (Choice::among("reader", &["mmap", "read"]), true);
    /// let scope = reader.begin(&[]);
    /// if is_cached {
    ///     scope.cancel();
    /// }
    /// ```
    #[inline]
    pub fn cancel(mut self) {
        self.end(Outcome::Abandoned);
    }

    #[inline]
    fn end(&mut self, outcome: Outcome) {
        if let Some(trial) = self.trial.take() {
            self.tuner.end(trial, outcome);
        }
    }

    fn refuse(&self, rule: &str, number: f64) -> Error {
        Error::new(&self.tuner.name, format_args!("{rule}, but is {number}"))
    }
}

impl<T> Deref for Scope<'_, T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T> Drop for Scope<'_, T> {
    #[inline]
    fn drop(&mut self) {
        if self.trial.is_some() {
            self.end(if std::thread::panicking() { Outcome::Abandoned } else { Outcome::Timed { work: self.work } });
        }
    }
}

impl<T: fmt::Debug> fmt::Debug for Scope<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Scope").field("choice", &self.tuner.name).field("value", &self.value).finish_non_exhaustive()
    }
}
