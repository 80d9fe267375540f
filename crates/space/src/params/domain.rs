//! The values that one parameter may have.

use std::collections::HashSet;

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

impl Domain {
    /// How many values it has. Reals are not counted.
    pub fn count(&self) -> Option<u128> {
        match self {
            Domain::Integers { low, high, .. } if low > high => Some(0),
            Domain::Integers { low, high, step, .. } => Some(u128::from(high.abs_diff(*low) / step.max(&1)) + 1),
            Domain::Reals { .. } => None,
            Domain::Ordered(values) | Domain::Categories(values) => Some(values.len() as u128),
        }
    }

    /// The values of a list. A range has none.
    pub fn listed(&self) -> &[Value] {
        if let Domain::Ordered(values) | Domain::Categories(values) = self { values } else { &[] }
    }

    /// The value at an index, or the last one if there are not that many. Reals give their least.
    ///
    /// # Panics
    /// If it is an empty list, which no space has.
    pub fn nth(&self, index: u128) -> Value {
        let index = index.min(self.count().unwrap_or(1).saturating_sub(1));
        match self {
            Domain::Integers { low, step, .. } => Value::Int(low.wrapping_add_unsigned(index as u64 * step)),
            Domain::Reals { low, .. } => real(*low),
            Domain::Ordered(values) | Domain::Categories(values) => values[index as usize].clone(),
        }
    }

    /// The inverse of [`Domain::nth`]. Reals have no indices.
    pub fn index_of(&self, value: &Value) -> Option<u128> {
        match (self, value) {
            (Domain::Integers { low, high, step, .. }, Value::Int(value)) if (low..=high).contains(&value) => {
                let (distance, step) = (value.abs_diff(*low), *step.max(&1));
                (distance % step == 0).then_some((distance / step).into())
            }
            (Domain::Ordered(values) | Domain::Categories(values), _) => {
                values.iter().position(|listed| listed == value).map(|index| index as u128)
            }
            _ => None,
        }
    }

    /// The value that lies a fraction `unit` of the way through. Counted values each own a stretch of 0 to 1, all
    /// equally long unless the range is logarithmic. Reals are rounded to about four digits.
    pub fn at(&self, unit: f64) -> Value {
        let unit = if unit.is_nan() { 0.0 } else { unit.clamp(0.0, 1.0) };
        match *self {
            Domain::Reals { low, .. } if unit == 0.0 => real(low),
            Domain::Reals { high, .. } if unit == 1.0 => real(high),
            Domain::Reals { low, high, log } => {
                let exact = if log { between(low.ln(), high.ln(), unit).exp() } else { between(low, high, unit) };
                let scale = if log { exact.min(high - low) } else { high - low };
                real(rounded(exact, scale).max(low).min(high))
            }
            _ if unit == 1.0 => self.nth(u128::MAX),
            Domain::Integers { low, step, log: true, .. } => {
                let steps = (unit * self.log_of_index(self.size())).exp_m1() * low as f64 / step as f64;
                self.nth(steps as u128)
            }
            _ => self.nth((unit * self.size()) as u128),
        }
    }

    /// The inverse of [`Domain::at`]: for a counted value, the middle of its stretch.
    pub fn unit_of(&self, value: &Value) -> Option<f64> {
        if let Domain::Reals { low, high, log } = *self {
            let value = value.number().filter(|_| self.contains(value))?;
            let [low, high, value] = [low, high, value].map(|number| if log { number.ln() } else { number });
            return Some(if low < high { (value - low) / (high - low) } else { 0.5 });
        }
        let index = self.index_of(value)? as f64;
        Some(match self {
            Domain::Integers { log: true, .. } => {
                (self.log_of_index(index) + self.log_of_index(index + 1.0)) / 2.0 / self.log_of_index(self.size())
            }
            _ => (index + 0.5) / self.size(),
        })
    }

    /// Whether a parameter with this domain may have the value. Reals include the integers among them.
    pub fn contains(&self, value: &Value) -> bool {
        match (self, value) {
            (Domain::Reals { low, high, .. }, Value::Real(value)) => (low..=high).contains(&value),
            (Domain::Reals { low, high, .. }, Value::Int(value)) => (*low..=*high).contains(&(*value as f64)),
            _ => self.index_of(value).is_some(),
        }
    }

    /// Its own value that is the same text or number as one from elsewhere, such as `2` for `2.0`.
    pub fn own(&self, value: &Value) -> Option<Value> {
        let number = |value: &Value| value.to_string().parse::<f64>().ok();
        let candidate = match self {
            Domain::Reals { .. } => real(number(value)?),
            _ if self.contains(value) => return Some(value.clone()),
            Domain::Integers { .. } => Value::parse(&number(value)?.to_string()),
            Domain::Ordered(values) | Domain::Categories(values) => {
                let (text, wanted) = (value.to_string(), number(value));
                let same_number = || values.iter().find(|listed| wanted.is_some() && number(listed) == wanted);
                values.iter().find(|listed| listed.to_string() == text).or_else(same_number)?.clone()
            }
        };
        self.contains(&candidate).then_some(candidate)
    }

    /// Why no parameter can have it, if so.
    pub(super) fn fault(&self) -> Option<String> {
        let backwards = |low: &dyn ToString, high: &dyn ToString| {
            format!("its range starts at {}, above its end {}", low.to_string(), high.to_string())
        };
        const NOT_POSITIVE: &str = "a logarithmic range must start above 0";
        Some(match self {
            Domain::Integers { low, high, .. } if low > high => backwards(low, high),
            Domain::Integers { step: 0, .. } => "its step must be at least 1".into(),
            Domain::Integers { low: ..=0, log: true, .. } => NOT_POSITIVE.into(),
            Domain::Reals { low, high, .. } if !(high - low).is_finite() => "its range must be finite".into(),
            Domain::Reals { low, high, .. } if low > high => backwards(low, high),
            Domain::Reals { low, log: true, .. } if *low <= 0.0 => NOT_POSITIVE.into(),
            Domain::Integers { .. } | Domain::Reals { .. } => return None,
            Domain::Ordered(values) | Domain::Categories(values) => {
                let mut texts = HashSet::new();
                if values.is_empty() {
                    "it has no values".into()
                } else if values.iter().any(|value| value.number().is_some_and(|number| !number.is_finite())) {
                    "its numbers must be finite".into()
                } else {
                    format!("it lists `{}` twice", values.iter().find(|value| !texts.insert(value.to_string()))?)
                }
            }
        })
    }

    fn size(&self) -> f64 {
        self.count().unwrap_or(1) as f64
    }

    /// The logarithm of the ratio of the integer at an index to the first.
    fn log_of_index(&self, index: f64) -> f64 {
        let Domain::Integers { low, step, .. } = *self else { return index };
        (index * step as f64 / low as f64).ln_1p()
    }
}

/// Adding 0 turns -0 into 0, which would otherwise be two values.
fn real(number: f64) -> Value {
    Value::Real(number + 0.0)
}

fn between(low: f64, high: f64, unit: f64) -> f64 {
    low + (high - low) * unit
}

/// Rounds to the fourth digit of `scale`, so that a command is not given 17 digits.
fn rounded(value: f64, scale: f64) -> f64 {
    let exponent = scale.log10().floor() - 3.0;
    let whole = (value / 10f64.powf(exponent)).round();
    // Powers of ten are exact up to 1e22.
    if (-22.0..0.0).contains(&exponent) {
        whole / 10f64.powf(-exponent)
    } else {
        format!("{whole}e{exponent}").parse().unwrap_or(value)
    }
}
