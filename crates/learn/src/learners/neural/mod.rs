//! The neural networks.
//!
//! `candle` has no sparsemax, and brings a tensor runtime and its many crates to networks of a few thousand weights.
//! They need ten operations, which `tape` differentiates.

mod descent;
mod network;
mod tabnet;
mod tape;

pub(super) use network::Network;
pub(super) use tabnet::TabNet;
