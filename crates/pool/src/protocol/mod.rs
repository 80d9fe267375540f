//! The lock-free protocols. They use nothing but `crate::sync`, so that loom can run them.

#[cfg(feature = "teams")]
pub mod claim;
#[cfg(feature = "teams")]
pub mod deal;
pub mod desk;
#[cfg(feature = "teams")]
pub mod event;
#[cfg(feature = "teams")]
pub mod lock;
#[cfg(feature = "teams")]
pub mod tally;
