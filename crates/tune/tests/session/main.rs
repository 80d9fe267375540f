//! Whole sessions on a simulated machine.

mod budgets;
mod judging;
mod resuming;
mod trust;
mod world;
