//! What a program knows about its own situation.

use std::hash::{DefaultHasher, Hash, Hasher};

use trimtab_engine::loops::{app_number, app_text};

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
#[derive(Clone, Copy, Debug)]
pub struct Feature(pub(crate) u64, pub(crate) Option<Start>);

/// The first bytes of a text, and then zeros. A model knows the text by them.
type Start = [u8; 23];

impl PartialEq for Feature {
    fn eq(&self, other: &Feature) -> bool {
        self.0 == other.0
    }
}

impl Eq for Feature {}

impl Hash for Feature {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl Feature {
    /// As recordings and models have it. A number stands for its group.
    pub(crate) fn named(self, name: &str) -> (String, f32) {
        match self {
            Feature(_, Some(start)) => app_text(name, &String::from_utf8_lossy(&start)),
            Feature(small @ ..256, _) => app_number(name, (small as i8).into()),
            Feature(group @ ..0x2100, _) => app_number(name, f64::from_bits((group - 256) << 51)),
            Feature(other, _) => app_text(name, &format!("{other:x}")),
        }
    }
}

impl From<f64> for Feature {
    fn from(value: f64) -> Feature {
        let is_small_and_whole = value == f64::from(value as i8) && value.abs() <= 16.0;
        Feature(
            match value {
                _ if is_small_and_whole => u64::from(value as i8 as u8),
                _ if value.is_nan() => u64::MAX,
                // The sign, the exponent and the first bit of the fraction.
                _ => 256 + (value.to_bits() >> 51),
            },
            None,
        )
    }
}

impl From<&str> for Feature {
    fn from(text: &str) -> Feature {
        let mut hasher = DefaultHasher::new();
        text.hash(&mut hasher);
        let mut start = Start::default();
        start.iter_mut().zip(text.bytes()).for_each(|(kept, byte)| *kept = byte);
        Feature(hasher.finish(), Some(start))
    }
}

impl From<&String> for Feature {
    fn from(text: &String) -> Feature {
        text.as_str().into()
    }
}

impl From<bool> for Feature {
    fn from(value: bool) -> Feature {
        Feature(value.into(), None)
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
