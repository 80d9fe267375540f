//! Operators on single values.

use std::cmp::Ordering;

use crate::params::Value;

/// A borrowed value.
#[derive(Clone, Copy, Debug)]
pub(in crate::params) enum Atom<'a> {
    Bool(bool),
    Int(i64),
    Real(f64),
    Text(&'a str),
}

/// Why an expression has no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::params) enum Unknown {
    /// It divides by zero, overflows or does arithmetic on a word.
    Undefined,
    /// It needs an inactive parameter.
    Inactive,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::params) enum Unary {
    Not,
    Negate,
    Abs,
    Floor,
    Ceil,
    Int,
    Double,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::params) enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    /// Has the sign of the dividend.
    Remainder,
    /// Has the sign of the divisor.
    Modulo,
    Power,
    Min,
    Max,
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

impl<'a> From<&'a Value> for Atom<'a> {
    fn from(value: &'a Value) -> Atom<'a> {
        match value {
            Value::Bool(value) => Atom::Bool(*value),
            Value::Int(value) => Atom::Int(*value),
            Value::Real(value) => Atom::Real(*value),
            Value::Text(text) => Atom::Text(text),
        }
    }
}

impl Atom<'_> {
    pub fn to_value(self) -> Value {
        match self {
            Atom::Bool(value) => Value::Bool(value),
            Atom::Int(value) => Value::Int(value),
            Atom::Real(value) => Value::Real(value),
            Atom::Text(text) => Value::Text(text.to_owned()),
        }
    }

    pub fn truth(self) -> Result<bool, Unknown> {
        if let Atom::Bool(truth) = self { Ok(truth) } else { Err(Unknown::Undefined) }
    }

    /// Text such as `1.50` is kept as typed for the command, but is a number here.
    fn numeric(self) -> Result<Atom<'static>, Unknown> {
        match self {
            Atom::Bool(_) => Err(Unknown::Undefined),
            Atom::Int(value) => Ok(Atom::Int(value)),
            Atom::Real(value) => Ok(Atom::Real(value)),
            Atom::Text(text) => text.parse().map(Atom::Int).or_else(|_| finite(text.parse().unwrap_or(f64::NAN))),
        }
    }

    pub fn real(self) -> Result<f64, Unknown> {
        match self.numeric()? {
            Atom::Int(value) => Ok(value as f64),
            Atom::Real(value) => Ok(value),
            _ => Err(Unknown::Undefined),
        }
    }

    fn order(self, other: Atom) -> Result<Ordering, Unknown> {
        match (self.numeric()?, other.numeric()?) {
            (Atom::Int(left), Atom::Int(right)) => Ok(left.cmp(&right)),
            (left, right) => left.real()?.partial_cmp(&right.real()?).ok_or(Unknown::Undefined),
        }
    }

    pub fn equals(self, other: Atom) -> bool {
        match (self, other) {
            (Atom::Bool(left), Atom::Bool(right)) => left == right,
            (Atom::Text(left), Atom::Text(right)) => left == right,
            (Atom::Bool(truth), Atom::Text(text)) | (Atom::Text(text), Atom::Bool(truth)) => text.parse() == Ok(truth),
            _ => self.order(other) == Ok(Ordering::Equal),
        }
    }
}

fn finite(value: f64) -> Result<Atom<'static>, Unknown> {
    if value.is_finite() { Ok(Atom::Real(value)) } else { Err(Unknown::Undefined) }
}

fn whole(value: Option<i64>) -> Result<Atom<'static>, Unknown> {
    value.map(Atom::Int).ok_or(Unknown::Undefined)
}

impl Unary {
    pub fn apply(self, operand: Atom) -> Result<Atom<'static>, Unknown> {
        let integer = |real: f64| whole((real.abs() < i64::MAX as f64).then_some(real as i64));
        match (self, operand) {
            (Unary::Not, _) => Ok(Atom::Bool(!operand.truth()?)),
            (Unary::Int, Atom::Bool(truth)) => Ok(Atom::Int(truth.into())),
            (Unary::Double, _) => finite(operand.real()?),
            (_, Atom::Bool(_) | Atom::Text(_)) => self.apply(operand.numeric()?),
            (Unary::Negate, Atom::Int(value)) => whole(value.checked_neg()),
            (Unary::Abs, Atom::Int(value)) => whole(value.checked_abs()),
            (Unary::Floor | Unary::Ceil | Unary::Int, Atom::Int(value)) => Ok(Atom::Int(value)),
            (Unary::Negate, Atom::Real(value)) => finite(-value),
            (Unary::Abs, Atom::Real(value)) => finite(value.abs()),
            (Unary::Floor, Atom::Real(value)) => integer(value.floor()),
            (Unary::Ceil, Atom::Real(value)) => integer(value.ceil()),
            (Unary::Int, Atom::Real(value)) => integer(value.trunc()),
        }
    }
}

impl Binary {
    pub fn apply(self, left: Atom, right: Atom) -> Result<Atom<'static>, Unknown> {
        let ordered = |test: fn(Ordering) -> bool| Ok(Atom::Bool(test(left.order(right)?)));
        let arithmetic = |integers: fn(i64, i64) -> Option<i64>, reals: fn(f64, f64) -> f64| match (
            left.numeric()?,
            right.numeric()?,
        ) {
            (Atom::Int(left), Atom::Int(right)) if self != Binary::Power || right >= 0 => whole(integers(left, right)),
            (left, right) => finite(reals(left.real()?, right.real()?)),
        };
        match self {
            Binary::Add => arithmetic(i64::checked_add, |a, b| a + b),
            Binary::Subtract => arithmetic(i64::checked_sub, |a, b| a - b),
            Binary::Multiply => arithmetic(i64::checked_mul, |a, b| a * b),
            Binary::Divide => arithmetic(i64::checked_div, |a, b| a / b),
            Binary::Remainder => arithmetic(i64::checked_rem, |a, b| a % b),
            Binary::Modulo => arithmetic(
                |a, b| a.checked_rem(b).map(|rest| if rest != 0 && (rest < 0) != (b < 0) { rest + b } else { rest }),
                |a, b| if a % b != 0.0 && (a < 0.0) != (b < 0.0) { a % b + b } else { a % b },
            ),
            Binary::Power => arithmetic(|a, b| a.checked_pow(b.try_into().ok()?), f64::powf),
            Binary::Min => arithmetic(|a, b| Some(a.min(b)), f64::min),
            Binary::Max => arithmetic(|a, b| Some(a.max(b)), f64::max),
            Binary::Equal => Ok(Atom::Bool(left.equals(right))),
            Binary::Unequal => Ok(Atom::Bool(!left.equals(right))),
            Binary::Less => ordered(Ordering::is_lt),
            Binary::AtMost => ordered(Ordering::is_le),
            Binary::Greater => ordered(Ordering::is_gt),
            Binary::AtLeast => ordered(Ordering::is_ge),
        }
    }
}
