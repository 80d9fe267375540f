//! Picks a config for each launch from a model and from measurements.
