//! Reductions that a program defines. They keep their values in order, so they need not commute.

use super::{Operator, Reduction, Steps};

/// An associative operation of your own on small values, for [`reduce`](crate::reduce) and [`scan`](crate::scan).
///
/// ```
/// use trimtab::{Combine, reduce};
///
/// let vector_sum = Combine::new([0.0; 2], |a: [f64; 2], b| [a[0] + b[0], a[1] + b[1]]);
/// let momentum = reduce(&[(2.0, [1.0, 0.0]), (3.0, [1.0, 1.0])], vector_sum, |&(mass, v)| v.map(|v| mass * v));
/// assert_eq!(momentum, [5.0, 3.0]);
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Combine<T, F> {
    identity: T,
    apply: F,
}

impl<T: Copy, F: Fn(T, T) -> T> Combine<T, F> {
    /// `apply(earlier, later)` combines two values, and `identity` is the one that changes nothing.
    pub fn new(identity: T, apply: F) -> Self {
        Combine { identity, apply }
    }
}

impl<T: Copy + Sync, F: Fn(T, T) -> T + Sync> Operator<T> for Combine<T, F> {
    #[inline]
    fn identity(&self) -> T {
        self.identity
    }

    #[inline]
    fn apply(&self, earlier: T, later: T) -> T {
        (self.apply)(earlier, later)
    }
}

/// A reduction into a value of any type, such as a histogram or a filtered list.
///
/// The items are cut into between 8 and 129 blocks, or fewer if there are fewer items. Each block is folded from a
/// fresh start, and the results are merged from left to right. All of them may exist at once.
///
/// ```
/// use trimtab::{Fold, reduce};
///
/// let gather = Fold::new(Vec::new, |kept, found: Option<u32>| kept.extend(found), |kept, later| kept.extend(later));
/// let sevens = reduce(1..30, gather, |i| (i % 7 == 0).then_some(i));
/// assert_eq!(sevens, [7, 14, 21, 28]);
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Fold<S, P, M> {
    start: S,
    push: P,
    merge: M,
}

impl<S, P, M> Fold<S, P, M> {
    /// `start()` is the result for no items, `push(&mut result, value)` adds one, and `merge(&mut result, later)` adds
    /// the result of the next block.
    pub fn new<A, T>(start: S, push: P, merge: M) -> Self
    where
        S: Fn() -> A,
        P: Fn(&mut A, T),
        M: Fn(&mut A, A),
    {
        Fold { start, push, merge }
    }
}

macro_rules! one_lane {
    ($value:ty) => {
        const WANTS_LANES: bool = false;
        type Lanes = ();

        #[inline]
        fn spread(&self, _: usize) {}

        #[inline]
        fn deal(&self, partial: &mut Self::Partial, _: &mut (), lane: usize, round: usize, value: $value) {
            self.push(partial, round + lane, value);
        }

        #[inline]
        fn gather(&self, _: &mut Self::Partial, _: ()) {}
    };
}

impl<T: Copy + Send + Sync, F: Fn(T, T) -> T + Sync> Steps<T> for Combine<T, F> {
    type Partial = T;

    one_lane!(T);

    #[inline]
    fn identity(&self) -> T {
        self.identity
    }

    #[inline]
    fn push(&self, partial: &mut T, _: usize, value: T) {
        *partial = self.apply(*partial, value);
    }

    #[inline]
    fn combine(&self, earlier: &mut T, later: T) {
        *earlier = self.apply(*earlier, later);
    }
}

impl<T: Copy + Send + Sync, F: Fn(T, T) -> T + Sync> Reduction<T> for Combine<T, F> {
    type Output<I> = T;

    #[inline]
    fn finish<I>(&self, total: T, _: &impl Fn(usize) -> I) -> T {
        total
    }
}

impl<T, A: Send, S, P, M> Steps<T> for Fold<S, P, M>
where
    S: Fn() -> A + Sync,
    P: Fn(&mut A, T) + Sync,
    M: Fn(&mut A, A) + Sync,
{
    const IS_CHEAP: bool = false;
    type Partial = A;

    one_lane!(T);

    /// Starting and merging may be dear, so blocks grow faster than their number.
    #[inline]
    fn block(&self, len: usize) -> usize {
        (len / (len.isqrt() / 8).clamp(8, 128)).max(1)
    }

    #[inline]
    fn identity(&self) -> A {
        (self.start)()
    }

    #[inline]
    fn push(&self, partial: &mut A, _: usize, value: T) {
        (self.push)(partial, value);
    }

    #[inline]
    fn combine(&self, earlier: &mut A, later: A) {
        (self.merge)(earlier, later);
    }
}

impl<T, A: Send, S, P, M> Reduction<T> for Fold<S, P, M>
where
    S: Fn() -> A + Sync,
    P: Fn(&mut A, T) + Sync,
    M: Fn(&mut A, A) + Sync,
{
    type Output<I> = A;

    #[inline]
    fn finish<I>(&self, total: A, _: &impl Fn(usize) -> I) -> A {
        total
    }
}
