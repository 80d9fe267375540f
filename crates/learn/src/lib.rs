//! Trains and scores the models that choose configs.

pub mod cases;
mod describe;
pub mod learners;
pub mod profiles;

pub use describe::describe;
