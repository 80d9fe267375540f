//! Tuples of sources, which go in step.

use super::{IntoSource, Run, Shape, Source};
use crate::Policy;

#[derive(Clone, Copy)]
pub struct Zip<T>(T);

#[cold]
#[track_caller]
fn unequal(first: usize, other: usize) -> ! {
    panic!("the sources of one loop must have the same length, but one has {first} items and another {other}")
}

#[cold]
#[track_caller]
fn misshapen(first: Shape, other: Shape) -> ! {
    panic!("the sources of one loop must have the same shape and layout, not {first} and {other}")
}

#[inline(always)]
#[track_caller]
fn check(all: &impl Source, member: &impl Source) {
    if let (Some(first), Some(other)) = (all.shape(), member.shape())
        && !first.matches(&other)
    {
        misshapen(first, other);
    }
    if member.len() != all.len() {
        unequal(all.len(), member.len());
    }
}

/// Lends each member in turn, and then calls `then` with them all.
macro_rules! lend_each {
    ($then:ident [$($all:ident)*]) => { $then(Zip(($($all,)*))) };
    ($then:ident [$($all:ident)*] $next:ident $($rest:ident)*) => {
        $next.lend(move |$next| lend_each!($then [$($all)*] $($rest)*))
    };
}

macro_rules! zips {
    ($first:ident; [$($name:ident $field:tt)*]) => {};
    ($first:ident; [$($name:ident $field:tt)*] $next:ident $next_field:tt $($rest:tt)*) => {
        zips!(@ $first; $($name $field)* $next $next_field);
        zips!($first; [$($name $field)* $next $next_field] $($rest)*);
    };
    (@ $first:ident; $($name:ident $field:tt)*) => {
        impl<$($name: IntoSource),*> IntoSource for ($($name,)*) {
            type Item = ($($name::Item,)*);
            type Index = $first::Index;
            type Source = Zip<($($name::Source,)*)>;

            #[inline]
            #[track_caller]
            fn into_source(self) -> Self::Source {
                let zip = Zip(($(self.$field.into_source(),)*));
                $(check(&zip, &zip.0.$field);)*
                zip
            }
        }

        // SAFETY: each member is a source of the same length.
        unsafe impl<$($name: Source),*> Source for Zip<($($name,)*)> {
            type Item = ($($name::Item,)*);
            type Index = $first::Index;
            type Cursor = ($($name::Cursor,)*);
            const IS_FLAT: bool = $($name::IS_FLAT)&&*;
            const GIVES_INDICES: bool = $($name::GIVES_INDICES)||*;
            type Run = Zip<($($name::Run,)*)>;

            #[inline]
            fn len(&self) -> usize {
                self.0.0.len()
            }

            #[inline]
            fn seek(&self, position: usize) -> Self::Cursor {
                ($(self.0.$field.seek(position),)*)
            }

            #[inline]
            fn reach(&self, cursor: &Self::Cursor) -> usize {
                usize::MAX$(.min(self.0.$field.reach(&cursor.$field)))*
            }

            #[inline]
            fn take(&self, cursor: &mut Self::Cursor, len: usize) -> Self::Run {
                Zip(($(self.0.$field.take(&mut cursor.$field, len),)*))
            }

            #[inline]
            fn shape(&self) -> Option<Shape> {
                None$(.or(self.0.$field.shape()))*
            }

            #[inline]
            fn policy(&self) -> Option<Policy> {
                None$(.or(self.0.$field.policy()))*
            }
        }

        impl<$($name: Run),*> Run for Zip<($($name,)*)> {
            type Item = ($($name::Item,)*);
            type Index = $first::Index;

            #[inline]
            unsafe fn item(self, at: usize) -> Self::Item {
                // SAFETY: the caller's promise holds for each member.
                unsafe { ($(self.0.$field.item(at),)*) }
            }

            #[inline]
            unsafe fn index(self, at: usize) -> Self::Index {
                // SAFETY: as above.
                unsafe { self.0.0.index(at) }
            }

            #[inline]
            #[allow(non_snake_case, reason = "each member is named for its type")]
            unsafe fn lend<R>(self, then: impl FnOnce(Self) -> R) -> R {
                let ($($name,)*) = self.0;
                // SAFETY: as above.
                unsafe { lend_each!(then [$($name)*] $($name)*) }
            }
        }
    };
}

zips!(A; [A 0] B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10 L 11);
