//! The commands, through the real binary.

mod compare;
mod env;
mod library;
mod report;
mod run;
mod sandbox;
