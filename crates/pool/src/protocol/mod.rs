//! The lock-free protocols. They use nothing but `crate::sync`, so that loom can run them.

pub mod claim;
pub mod deal;
pub mod event;
pub mod lock;
pub mod tally;
