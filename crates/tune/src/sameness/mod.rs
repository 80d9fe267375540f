//! Whether a run's output is the baseline's, apart from what the baseline does not repeat itself.

mod pattern;
mod reference;
pub mod sides;
mod words;

pub use reference::Reference;
