//! The identity of a list of features, and how alike two lists are.

use crate::Feature;

/// Further features tell contexts apart, but do not count towards their likeness.
const COMPARED: usize = 8;
/// The distance between features that have no order, in half octaves.
const UNRELATED: u64 = 64;

impl Feature {
    /// The feature as a word, to pass through another language. Its meaning may differ in another build.
    ///
    /// ```
    /// # use trimtab::Feature;
    /// assert_eq!(Feature::from_bits(Feature::from("sod").to_bits()), Feature::from("sod"));
    /// ```
    pub const fn to_bits(self) -> u64 {
        self.0
    }

    /// The inverse of [`to_bits`](Feature::to_bits).
    ///
    /// ```
    /// # use trimtab::Feature;
    /// assert_eq!(Feature::from_bits(Feature::from(1e6).to_bits()), Feature::from(1e6));
    /// ```
    pub const fn from_bits(bits: u64) -> Feature {
        Feature(bits, None)
    }
}

/// A hash of the features that is never zero. Should two contexts collide, they are merely tuned together.
#[inline]
pub fn key(features: &[Feature]) -> u64 {
    let mix = |hash: u64, feature: &Feature| (hash.rotate_left(29) ^ feature.0).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    features.iter().fold(0x243f_6a88_85a3_08d3, mix).max(1)
}

/// What is kept of a context's features.
#[derive(Default)]
pub struct Likeness(Vec<Feature>);

impl Likeness {
    pub fn new(features: &[Feature]) -> Likeness {
        Likeness(features.iter().take(COMPARED).copied().collect())
    }

    pub fn distance(&self, other: &Likeness) -> u64 {
        let shared: u64 = self.0.iter().zip(&other.0).map(|(&a, &b)| distance(a, b)).sum();
        shared + UNRELATED * self.0.len().abs_diff(other.0.len()) as u64
    }
}

fn distance(a: Feature, b: Feature) -> u64 {
    // Small whole numbers are stored as themselves, and other numbers as their half octave.
    let half_octave = |feature: Feature| match u8::try_from(feature.0) {
        Ok(small) => Feature::from(f64::from(small as i8) + 0.25).0,
        Err(_) => feature.0,
    };
    u64::from(a != b) + half_octave(a).abs_diff(half_octave(b)).min(UNRELATED)
}
