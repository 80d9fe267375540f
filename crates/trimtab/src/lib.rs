//! Parallel loops that tune themselves.

mod feature;

pub use feature::Feature;
