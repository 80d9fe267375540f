//! The history, through its public interface.

mod exports;
mod fixture;
mod outside;
mod processes;
mod refusals;
mod studies;
