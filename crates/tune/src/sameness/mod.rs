//! Whether a run's output is the baseline's, apart from what the baseline does not repeat itself.

mod leeway;
mod line;
mod pattern;
mod reference;
pub mod sides;
mod timing;
mod words;

pub use reference::Reference;
