//! The parameters of a command or a kernel, and the configs that they allow.

mod domain;
mod error;
mod expression;
mod scale;
mod space;
mod spelling;
pub mod t1;
mod value;
mod walk;

use std::collections::BTreeMap;

pub use domain::Domain;
pub use error::SpaceError;
pub use scale::Scale;
use serde::{Deserialize, Serialize};
pub use space::Space;
pub use spelling::hint;
pub use value::Value;
pub use walk::{Order, Step, Walk};

/// A value for each parameter that is active.
pub type Config = BTreeMap<String, Value>;

/// One thing to choose.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Parameter {
    /// What commands and constraints call it.
    pub name: String,
    /// The values that it may have.
    pub domain: Domain,
    /// Its value in the untuned program, if that is known.
    pub default: Option<Value>,
    /// An expression in earlier parameters. Where it is false, this one is inactive and configs leave it out.
    pub when: Option<String>,
}

/// What the evaluation of a config gave.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// A finite cost for each objective. Lower is better.
    Costs(Vec<f64>),
    /// It was cut short when its first cost had reached this.
    AtLeast(f64),
    /// It crashed, ran out of time or gave a wrong result.
    Failed,
    /// It turned out to break a constraint that the space does not state, and cost nothing.
    Excluded,
}

#[cfg(test)]
mod tests;
