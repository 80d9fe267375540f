//! The process-wide loop of sense, decide, run and record.
//!
//! Both doors estimate the load in one way, publish it in one word, and keep what they learn of a site with the
//! thread that launches it. [`loops`] serves the Rust library, and is portable. The `regions` feature serves OpenMP.

mod conditions;
mod learning;
pub mod loops;
#[cfg(feature = "regions")]
mod regions;
#[cfg(target_os = "linux")]
mod senses;

#[cfg(feature = "regions")]
pub use regions::*;
