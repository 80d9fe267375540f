//! The chooser for a program's own parameters, on made-up costs.

mod protocol;
mod regret;
mod world;
