//! One parameter's value.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};

use serde::{Deserialize, Serialize};

/// Values of different kinds are never equal. It displays as the text that a command is given.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Value {
    /// `true` or `false`.
    Bool(bool),
    /// A whole number.
    Int(i64),
    /// A finite number.
    Real(f64),
    /// Anything else.
    Text(String),
}

impl Value {
    /// The value that displays as exactly this text. So `007` and `1.50` stay text, and reach a command as typed.
    pub fn parse(text: &str) -> Value {
        let real = || text.parse().ok().filter(|real: &f64| real.is_finite()).map(Value::Real);
        let typed = text.parse().map(Value::Bool).or_else(|_| text.parse().map(Value::Int)).ok().or_else(real);
        typed.filter(|value| value.to_string() == text).unwrap_or_else(|| Value::Text(text.to_owned()))
    }

    /// It as a number, unless it is text.
    pub fn number(&self) -> Option<f64> {
        match *self {
            Value::Bool(value) => Some(value.into()),
            Value::Int(value) => Some(value as f64),
            Value::Real(value) => Some(value),
            Value::Text(_) => None,
        }
    }

    fn key(&self) -> (u8, i64, &str) {
        match self {
            Value::Bool(value) => (0, (*value).into(), ""),
            Value::Int(value) => (1, *value, ""),
            // Rises with the number.
            Value::Real(value) => (2, value.to_bits() as i64 ^ if value.is_sign_negative() { i64::MAX } else { 0 }, ""),
            Value::Text(text) => (3, 0, text),
        }
    }
}

impl Ord for Value {
    fn cmp(&self, other: &Value) -> Ordering {
        self.key().cmp(&other.key())
    }
}

impl PartialOrd for Value {
    fn partial_cmp(&self, other: &Value) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Value) -> bool {
        self.key() == other.key()
    }
}

impl Eq for Value {}

impl Hash for Value {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.key().hash(hasher);
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Value::Bool(value) => value.fmt(f),
            Value::Int(value) => value.fmt(f),
            Value::Real(value) => value.fmt(f),
            Value::Text(text) => text.fmt(f),
        }
    }
}
