//! Trains and scores the models that choose configs.

pub mod learners;
