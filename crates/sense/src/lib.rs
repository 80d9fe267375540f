//! Facts about the machine, its load and the code in this process.

#[cfg(feature = "code")]
pub mod code;
pub mod machine;
#[cfg(feature = "code")]
pub mod modules;
