//! Finds the cheapest combination of a program's own parameters, about which nothing is known beforehand.
//!
//! A [`Chooser`] searches in rounds. Each takes one reading of a few candidates, and the promising ones then duel with
//! the best so far. Once settled, it watches the best and challenges it now and then. Costs may be in any unit, since
//! only their ratios matter.

mod allowance;
mod chooser;
mod duel;
mod moves;
mod random;
mod reading;
mod retrial;
mod shape;
mod sweep;

pub use chooser::Chooser;
pub use shape::{Axis, Point, Shape};
