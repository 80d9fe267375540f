//! The least or greatest value, and where it is.

use super::{LANES, Number, Reduction, Steps, halve};

/// The position of no value.
const NOWHERE: usize = usize::MAX;

/// Each lane's best value, and the round in which it came.
pub struct Lanes<T> {
    values: [T; LANES],
    rounds: [usize; LANES],
}

#[inline]
fn is_ordered<T: Number>(value: T) -> bool {
    value.partial_cmp(&value).is_some()
}

macro_rules! located {
    ($($(#[$doc:meta])* $name:ident, $worst:ident, $beats:tt, $holds_against:tt;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default)]
        pub struct $name;

        impl<T: Number> Reduction<T> for $name {
            type Output<I> = Option<(T, I)>;

            #[inline]
            fn finish<I>(&self, (value, position): (T, usize), index: &impl Fn(usize) -> I) -> Option<(T, I)> {
                (position != NOWHERE).then(|| (value, index(position)))
            }
        }

        impl<T: Number> Steps<T> for $name {
            const WANTS_LANES: bool = true;
            type Partial = (T, usize);
            type Lanes = Lanes<T>;

            #[inline]
            fn identity(&self) -> (T, usize) {
                (T::$worst, NOWHERE)
            }

            #[inline]
            fn push(&self, partial: &mut (T, usize), position: usize, value: T) {
                self.combine(partial, (value, position));
            }

            #[inline]
            fn combine(&self, earlier: &mut (T, usize), later: (T, usize)) {
                if later.0 $beats earlier.0 || earlier.1 == NOWHERE && is_ordered(later.0) {
                    *earlier = later;
                }
            }

            /// An integer lane that is never beaten holds its first value. A float lane begins with none.
            #[inline]
            fn spread(&self, position: usize) -> Lanes<T> {
                Lanes { values: [T::UNORDERED.unwrap_or(T::$worst); LANES], rounds: [position; LANES] }
            }

            #[inline]
            fn deal(&self, _: &mut (T, usize), lanes: &mut Lanes<T>, lane: usize, round: usize, value: T) {
                let holds = (lanes.values[lane] $holds_against value) | !is_ordered(value);
                lanes.values[lane] = if holds { lanes.values[lane] } else { value };
                lanes.rounds[lane] = if holds { lanes.rounds[lane] } else { round };
            }

            #[inline(always)]
            fn gather(&self, partial: &mut (T, usize), Lanes { values, rounds }: Lanes<T>) {
                let ordered = values.map(|value| if is_ordered(value) { value } else { T::$worst });
                let best = halve(ordered, |a, b| if b $beats a { b } else { a });
                let position_of = |lane: usize| if values[lane] == best { rounds[lane] + lane } else { NOWHERE };
                let position = halve(std::array::from_fn(position_of), usize::min);
                // Zeros of either sign are equal, so the value is taken from the lane that has the position.
                let value = if position == NOWHERE { best } else { values[position.wrapping_sub(rounds[0]) % LANES] };
                self.combine(partial, (value, position));
            }
        }
    )*};
}

located! {
    /// The least value and the index of the first item that has it. NaN is passed over, and with no other value the
    /// result is `None`.
    MinLoc, HIGHEST, <, <=;
    /// The greatest value and the index of the first item that has it. NaN is passed over, and with no other value
    /// the result is `None`.
    MaxLoc, LOWEST, >, >=;
}
