//! Parallel loops that tune themselves.

pub mod choice;
mod feature;

pub use feature::Feature;
