//! Advice on a kernel's parameters from the counters of one profiled run, learned from a table of such runs.

mod adviser;
mod runs;
mod verdict;

pub use runs::{Profiles, Run};
pub use verdict::{ParameterVerdict, Speeds, Verdict, apply, cross_validate};
