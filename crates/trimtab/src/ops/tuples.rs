//! Several reductions at once.

use super::{Operator, Reduction, Steps};

macro_rules! tuples {
    ([$($done:tt)*]) => {};
    ([$($done:tt)*] $how:ident $value:ident $field:tt $($rest:tt)*) => {
        tuples!(@ $($done)* $how $value $field);
        tuples!([$($done)* $how $value $field] $($rest)*);
    };
    (@ $($how:ident $value:ident $field:tt)*) => {
        impl<$($value, $how: Operator<$value>),*> Operator<($($value,)*)> for ($($how,)*) {
            #[inline]
            fn identity(&self) -> ($($value,)*) {
                ($(self.$field.identity(),)*)
            }

            #[inline]
            fn apply(&self, earlier: ($($value,)*), later: ($($value,)*)) -> ($($value,)*) {
                ($(self.$field.apply(earlier.$field, later.$field),)*)
            }
        }

        impl<$($value, $how: Reduction<$value>),*> Reduction<($($value,)*)> for ($($how,)*) {
            type Output<I> = ($($how::Output<I>,)*);

            #[inline]
            fn finish<I>(&self, total: Self::Partial, index: &impl Fn(usize) -> I) -> Self::Output<I> {
                ($(self.$field.finish(total.$field, index),)*)
            }
        }

        impl<$($value, $how: Steps<$value>),*> Steps<($($value,)*)> for ($($how,)*) {
            const IS_CHEAP: bool = $($how::IS_CHEAP)&&*;
            const WANTS_LANES: bool = $($how::WANTS_LANES)||*;
            type Partial = ($($how::Partial,)*);
            type Lanes = ($($how::Lanes,)*);

            /// A member that is not cheap has its way.
            #[inline]
            fn block(&self, len: usize) -> usize {
                let dear = None$(.or((!$how::IS_CHEAP).then(|| self.$field.block(len))))*;
                dear.unwrap_or_else(|| self.0.block(len))
            }

            #[inline]
            fn identity(&self) -> Self::Partial {
                ($(self.$field.identity(),)*)
            }

            #[inline]
            fn push(&self, partial: &mut Self::Partial, position: usize, value: ($($value,)*)) {
                $(self.$field.push(&mut partial.$field, position, value.$field);)*
            }

            #[inline]
            fn combine(&self, earlier: &mut Self::Partial, later: Self::Partial) {
                $(self.$field.combine(&mut earlier.$field, later.$field);)*
            }

            #[inline]
            fn spread(&self, position: usize) -> Self::Lanes {
                ($(self.$field.spread(position),)*)
            }

            #[inline]
            fn deal(
                &self,
                partial: &mut Self::Partial,
                lanes: &mut Self::Lanes,
                lane: usize,
                round: usize,
                value: ($($value,)*),
            ) {
                $(self.$field.deal(&mut partial.$field, &mut lanes.$field, lane, round, value.$field);)*
            }

            #[inline]
            fn gather(&self, partial: &mut Self::Partial, lanes: Self::Lanes) {
                $(self.$field.gather(&mut partial.$field, lanes.$field);)*
            }
        }
    };
}

tuples!([A TA 0] B TB 1 C TC 2 D TD 3 E TE 4 F TF 5 G TG 6 H TH 7);
