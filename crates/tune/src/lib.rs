//! Runs trials of a command, and finds its best config.

mod digest;
pub mod energy;
mod execute;
mod footprint;
pub mod interval;
pub mod job;
pub mod local;
pub mod process;
mod programs;
mod recorder;
pub mod replay;
pub mod sameness;
pub mod session;
pub mod slurm;
pub mod spec;
pub mod supervisor;
mod workplace;
