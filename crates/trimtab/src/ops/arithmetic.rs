//! Sums, products, minima and maxima. They commute, so their values are dealt round lanes.

use super::{LANES, Number, Operator, Reduction, Steps, halve};

macro_rules! operators {
    ($($(#[$doc:meta])* $name:ident, $identity:ident, |$earlier:ident, $later:ident| $apply:expr;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default)]
        pub struct $name;

        impl<T: Number> Operator<T> for $name {
            #[inline]
            fn identity(&self) -> T {
                T::$identity
            }

            #[inline]
            fn apply(&self, $earlier: T, $later: T) -> T {
                $apply
            }
        }

        impl<T: Number> Reduction<T> for $name {
            type Output<I> = T;

            #[inline]
            fn finish<I>(&self, total: T, _: &impl Fn(usize) -> I) -> T {
                total
            }
        }

        impl<T: Number> Steps<T> for $name {
            /// The compiler reorders integers by itself.
            const WANTS_LANES: bool = T::UNORDERED.is_some();
            type Partial = T;
            type Lanes = [T; LANES];

            #[inline]
            fn identity(&self) -> T {
                T::$identity
            }

            #[inline]
            fn push(&self, partial: &mut T, _: usize, value: T) {
                *partial = self.apply(*partial, value);
            }

            #[inline]
            fn combine(&self, earlier: &mut T, later: T) {
                *earlier = self.apply(*earlier, later);
            }

            #[inline]
            fn spread(&self, _: usize) -> [T; LANES] {
                [T::$identity; LANES]
            }

            #[inline]
            fn deal(&self, _: &mut T, lanes: &mut [T; LANES], lane: usize, _: usize, value: T) {
                lanes[lane] = self.apply(lanes[lane], value);
            }

            #[inline]
            fn gather(&self, partial: &mut T, lanes: [T; LANES]) {
                *partial = self.apply(*partial, halve(lanes, |a, b| self.apply(a, b)));
            }
        }
    )*};
}

operators! {
    /// The sum, or zero of nothing. Integers wrap, so the result is right whenever it fits, whatever the order.
    Sum, ZERO, |earlier, later| earlier.plus(later);
    /// The product, or one of nothing. Integers wrap.
    Product, ONE, |earlier, later| earlier.times(later);
    /// The least value. NaN is passed over, as by [`f64::min`]. That of nothing is infinity, or the type's `MAX`.
    Min, HIGHEST, |earlier, later| if later < earlier { later } else { earlier };
    /// The greatest value. NaN is passed over, as by [`f64::max`]. That of nothing is minus infinity, or `MIN`.
    Max, LOWEST, |earlier, later| if later > earlier { later } else { earlier };
}
