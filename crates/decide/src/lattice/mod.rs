//! Finds the cheapest combination of a program's own parameters, about which nothing is known beforehand.

mod shape;

pub use shape::Axis;
