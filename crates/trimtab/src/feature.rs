//! What a program knows about its own situation.

use std::hash::{DefaultHasher, Hash, Hasher};

/// A value that may change what is fastest, such as a size, a time step or the name of a problem.
///
/// Values are put in groups, and each group is tuned apart. Text and whole numbers up to 16 each have a group to
/// themselves. Other numbers share one with those of the same sign in the same half of an octave.
///
/// ```
/// use trimtab::Feature;
///
/// assert_eq!(Feature::from(1100), Feature::from(1200.5));
/// assert_ne!(Feature::from(11), Feature::from(12));
/// assert_ne!(Feature::from("sod"), Feature::from("sedov"));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Feature(pub(crate) u64);

impl From<f64> for Feature {
    fn from(value: f64) -> Feature {
        let is_small_and_whole = value == f64::from(value as i8) && value.abs() <= 16.0;
        Feature(match value {
            _ if is_small_and_whole => u64::from(value as i8 as u8),
            _ if value.is_nan() => u64::MAX,
            // The sign, the exponent and the first bit of the fraction.
            _ => 256 + (value.to_bits() >> 51),
        })
    }
}

impl From<&str> for Feature {
    fn from(text: &str) -> Feature {
        let mut hasher = DefaultHasher::new();
        text.hash(&mut hasher);
        Feature(hasher.finish())
    }
}

impl From<&String> for Feature {
    fn from(text: &String) -> Feature {
        text.as_str().into()
    }
}

impl From<bool> for Feature {
    fn from(value: bool) -> Feature {
        Feature(value.into())
    }
}

macro_rules! from_numbers {
    ($($number:ty)*) => {$(
        impl From<$number> for Feature {
            fn from(value: $number) -> Feature {
                (value as f64).into()
            }
        }
    )*};
}

from_numbers!(f32 u8 u16 u32 u64 usize i8 i16 i32 i64 isize);
