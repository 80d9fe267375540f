//! The types that the built-in reductions know.

mod sealed {
    pub trait Arithmetic: Copy + PartialOrd + Send + Sync {
        const ZERO: Self;
        const ONE: Self;
        const LOWEST: Self;
        const HIGHEST: Self;
        /// A value that compares with none, if there is one.
        const UNORDERED: Option<Self>;

        fn plus(self, other: Self) -> Self;
        fn times(self, other: Self) -> Self;
    }
}

/// The primitive integers, `f32` and `f64`. For another type, use [`Combine`](crate::Combine).
pub trait Number: sealed::Arithmetic {}

macro_rules! numbers {
    ($lowest:ident $highest:ident $unordered:expr, $plus:path, $times:path: $($number:ty)*) => {$(
        impl Number for $number {}

        impl sealed::Arithmetic for $number {
            const ZERO: Self = 0 as Self;
            const ONE: Self = 1 as Self;
            const LOWEST: Self = Self::$lowest;
            const HIGHEST: Self = Self::$highest;
            const UNORDERED: Option<Self> = $unordered;

            #[inline]
            fn plus(self, other: Self) -> Self {
                $plus(self, other)
            }

            #[inline]
            fn times(self, other: Self) -> Self {
                $times(self, other)
            }
        }
    )*};
}

numbers!(MIN MAX None, Self::wrapping_add, Self::wrapping_mul: u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);
numbers!(NEG_INFINITY INFINITY Some(Self::NAN), std::ops::Add::add, std::ops::Mul::mul: f32 f64);
