//! Proves from its machine code that a function cannot tell which thread runs it.
//!
//! The walk follows direct calls, the PLT and jump tables, and refuses whatever it cannot follow or what reads the
//! thread's own state. A wrong pass would change a program's answer; a refusal only costs speed.
//!
//! A function that is refused may still have nothing to do for some members. [`DryRun`] proves that, launch by launch,
//! and also tells the size of a launch.
//!
//! # Gates
//!
//! The runtime can point a PLT slot at a thunk that first moves the member to its own thread, where it stays for the
//! rest of the region. So a call through such a slot to a callee that is neither trusted nor proved is no refusal.
//! It is a [`Gate`], and the path ends there. The code after a call is walked only if the callee can return without
//! passing a gate. Landing pads are never walked, because every throw starts at a gate.
//!
//! A proof holds once all its gates are installed, and until a module is unloaded.
//!
//! # What is assumed
//!
//! Code keeps to the calling convention, does not change, and returns to its caller. A value in memory stays the same
//! between a `switch`'s range check and its jump, as the compiler assumed too.

mod dry_run;
mod function;
mod graph;
mod hash;
mod linkage;
mod proof;
mod trust;
mod walker;

#[cfg_attr(target_arch = "x86_64", path = "x86_64/mod.rs")]
#[cfg_attr(not(target_arch = "x86_64"), path = "unsupported.rs")]
mod arch;

pub use dry_run::{DryRun, Query};
pub use proof::{Gate, Known, Mix, Proof, Refusal};
pub use walker::Walker;
