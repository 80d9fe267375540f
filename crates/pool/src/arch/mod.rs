//! Stack switching, floating-point state, two thread-local words and gate thunks. A new architecture is one module.

#[cfg(target_arch = "x86_64")]
mod x86_64;
#[cfg(target_arch = "x86_64")]
pub use x86_64::*;
