//! The ways to combine values.

mod arithmetic;
mod custom;
mod located;
mod number;
mod tuples;

pub use arithmetic::{Max, Min, Product, Sum};
pub use custom::{Combine, Fold};
pub use located::{MaxLoc, MinLoc};
pub use number::Number;

/// Values that are dealt round this many lanes do not wait for each other, and fill any CPU's vectors. It is part of
/// the order of a sum, so it is the same on every CPU.
pub(crate) const LANES: usize = 16;

/// What [`reduce`](crate::reduce) can combine values of type `T` with. Use [`Combine`] or [`Fold`] for one of your own.
pub trait Reduction<T>: Steps<T> {
    /// The result, for a source whose index is `I`.
    type Output<I>;

    /// Makes the result. `index` turns a position in the source into an index.
    #[doc(hidden)]
    fn finish<I>(&self, total: Self::Partial, index: &impl Fn(usize) -> I) -> Self::Output<I>;
}

/// What [`scan`](crate::scan) can combine values with. It must be associative, and need not be commutative.
pub trait Operator<T>: Sync {
    /// The value that changes nothing.
    fn identity(&self) -> T;

    /// `earlier` and then `later`.
    fn apply(&self, earlier: T, later: T) -> T;
}

pub(crate) use sealed::Steps;

mod sealed {
    /// The steps that `pattern::reduce` takes.
    pub trait Steps<T>: Sync {
        /// Whether a step takes far less time than any body that is worth a thread.
        const IS_CHEAP: bool = true;
        /// Whether dealing is faster than pushing. The two must give the same result if not.
        const WANTS_LANES: bool;
        type Partial: Send;
        type Lanes;

        /// The items in a block: enough to make light of its start and end, and in at most 4,096 blocks.
        #[inline]
        fn block(&self, len: usize) -> usize {
            (len >> 12).saturating_add(1).next_power_of_two().max(1024)
        }

        fn identity(&self) -> Self::Partial;
        fn push(&self, partial: &mut Self::Partial, position: usize, value: T);
        fn combine(&self, earlier: &mut Self::Partial, later: Self::Partial);
        /// Lanes for at least one round from `position`.
        fn spread(&self, position: usize) -> Self::Lanes;
        /// Lanes are dealt in order. `round` is the position of lane 0's value.
        fn deal(&self, partial: &mut Self::Partial, lanes: &mut Self::Lanes, lane: usize, round: usize, value: T);
        fn gather(&self, partial: &mut Self::Partial, lanes: Self::Lanes);
    }
}

/// Combines lanes by halves, as vector instructions do.
#[inline]
fn halve<T: Copy>(lanes: [T; LANES], combine: impl Fn(T, T) -> T) -> T {
    let eight: [T; 8] = std::array::from_fn(|lane| combine(lanes[lane], lanes[lane + 8]));
    // Seeing the halves stored, the compiler makes vectors as wide as it can, and not as narrow as the last step.
    let eight = std::hint::black_box(eight);
    let four: [T; 4] = std::array::from_fn(|lane| combine(eight[lane], eight[lane + 4]));
    combine(combine(four[0], four[2]), combine(four[1], four[3]))
}
