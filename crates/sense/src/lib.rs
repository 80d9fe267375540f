//! Facts about the machine, its load and the code in this process.

#![cfg(target_os = "linux")]

#[cfg(feature = "code")]
pub mod code;
#[cfg(feature = "counters")]
pub mod counters;
pub mod machine;
#[cfg(feature = "code")]
pub mod modules;
