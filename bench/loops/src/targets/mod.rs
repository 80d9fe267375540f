//! The measures that the matrix does not cover, a subcommand each.

pub mod join;
pub mod overhead;
pub mod random;
mod recursions;
pub mod sites;
pub mod sparse;
pub mod wide;
