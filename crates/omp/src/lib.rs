//! The OpenMP runtime that trimtab preloads: the entry points that GCC's output calls, on trimtab's engine.
//!
//! The library is built with `panic = "abort"`, and an `extern "C"` function aborts rather than unwind.

mod abi;
mod allocator;
mod arch;
mod doacross;
mod features;
mod icv;
mod loader;
mod member;
mod message;
mod nest;
mod places;
mod process;
mod proof;
mod task;
mod team;
mod workshare;
