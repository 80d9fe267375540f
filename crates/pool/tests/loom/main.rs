//! The pool's protocols under loom, which tries the interleavings and the stale reads that the memory model allows.
//!
//! The protocols' own source is compiled here against a model of `crate::sync`.

#[allow(dead_code, reason = "the pool uses more of the protocols than the models do")]
#[path = "../../src/protocol/mod.rs"]
mod protocol;
mod sync;

mod claim;
mod deal;
mod desk;
mod event;
mod explore;
mod lock;
mod tally;
