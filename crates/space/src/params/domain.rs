//! The values that one parameter may have.

use serde::{Deserialize, Serialize};

use super::Value;

/// Ranges include both ends. A logarithmic one is searched by ratios, and has only positive values.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Domain {
    /// `low`, `low + step` and so on.
    Integers {
        /// The least.
        low: i64,
        /// None is greater.
        high: i64,
        /// At least 1.
        step: u64,
        /// Whether it is logarithmic.
        log: bool,
    },
    /// Any number in between.
    Reals {
        /// The least.
        low: f64,
        /// The greatest.
        high: f64,
        /// Whether it is logarithmic.
        log: bool,
    },
    /// A list in which neighbours are alike.
    Ordered(Vec<Value>),
    /// A list in no order.
    Categories(Vec<Value>),
}
