//! Picks a config for each launch from a model and from measurements.
//!
//! There are no threads here, no I/O and no clock: callers pass in what they measured and when.

#![forbid(unsafe_code)]

mod budget;
mod chooser;
mod guide;
mod jitter;
pub mod lattice;
mod load;
mod memory;
mod model;
pub mod pace;
mod samples;

pub use budget::Budget;
pub use chooser::{Choice, Chooser, Prior};
pub use guide::{DEFAULT_MODEL, Guide, Models, Verdict};
pub use load::{Demand, Load, Usage};
pub use model::{curve_config, implied_work, permitted};
