//! Named choices: a program's own parameters and code variants, tuned as it runs.
//!
//! Declare the values, and run the code that depends on them in a *scope*. Early scopes try the values in turn. Later
//! ones get the fastest, but for re-trials that take about 1% of the time. Every value must give a right answer.
//!
//! ```
//! use trimtab::choice::Choice;
//!
//! static SORT: Choice<fn(&mut [u32])> = Choice::among("sort", &[<[u32]>::sort, <[u32]>::sort_unstable]);
//!
//! let mut keys = vec![3, 1, 2];
//! SORT.run(&[keys.len().into()], |sort| sort(&mut keys));
//! assert_eq!(keys, [1, 2, 3]);
//! ```
//!
//! [`Choice`] picks from one list of any type. [`Choices`] tunes several named [`Parameter`]s together.
//!
//! The [`Feature`](crate::Feature)s passed with a scope are its *context*. Each context is tuned apart, starting from
//! the best of the most similar one. A choice keeps up to 256 contexts; others share one tuner until they are frequent
//! enough to displace the least recently used.
//!
//! Any thread may open scopes, and they may nest or overlap. A choice starts no thread and writes no file. Where there
//! is no clock, as on `wasm32-unknown-unknown`, it keeps to the first values unless costs are
//! [reported](Scope::report).

#![forbid(unsafe_code)]

mod config;
mod context;
mod error;
mod one;
mod pace;
mod parameter;
mod scope;
mod several;
mod slots;
#[cfg(test)]
mod tests;
mod tuner;

pub use config::Config;
pub use error::Error;
pub use one::Choice;
pub use parameter::{Parameter, Value};
pub use scope::Scope;
pub use several::Choices;
