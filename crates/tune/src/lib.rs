//! Runs trials of a command, and finds its best config.

pub mod job;
