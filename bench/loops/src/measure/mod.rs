//! Taking fair timings.

pub mod batch;
pub mod child;
pub mod load;
pub mod stats;
