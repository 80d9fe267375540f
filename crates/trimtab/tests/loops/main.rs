//! Loops as a program uses them, against the serial answer. No test asserts how long anything takes.

mod affinity;
mod alone;
mod meeting;
mod policies;

mod bad_input;
mod bits;
mod callers;
mod collecting;
mod extremes;
mod footprint;
mod huge;
mod joining;
mod limits;
#[cfg(feature = "ndarray")]
mod ndarray_views;
#[cfg(feature = "rayon")]
mod on_rayon;
mod order;
mod panics;
mod pins;
mod reporting;
mod scratch;
mod sources;
mod writes;
