//! What the protocols need from the machine. The loom tests put a model in this module's place.

#[cfg(feature = "teams")]
mod futex;

pub use std::sync::atomic::{AtomicUsize, Ordering};
pub use std::thread::{Thread, current, park};

#[cfg(feature = "teams")]
pub use futex::*;

/// Orders an earlier `SeqCst` write before a later `SeqCst` read. The memory model already does; loom needs a fence.
#[inline(always)]
pub fn store_load_order() {}
