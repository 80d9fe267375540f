//! Interval arithmetic, which rules out a partial config before all its completions are tried.

use super::{Atom, Binary, Node, Unary};
use crate::params::{Domain, Value};

/// Holds every value that an expression can have. False is 0 and true is 1.
#[derive(Clone, Copy, Debug)]
pub(in crate::params) struct Bounds {
    low: f64,
    high: f64,
}

/// Below this, arithmetic on reals is exact for integers.
const EXACT: f64 = (1u64 << 53) as f64;

impl Bounds {
    const ANY: Bounds = Bounds { low: f64::NEG_INFINITY, high: f64::INFINITY };

    fn around(numbers: &[f64]) -> Bounds {
        if !numbers.iter().all(|number| number.abs() < EXACT) {
            return Bounds::ANY;
        }
        numbers.iter().map(|&number| Bounds { low: number, high: number }).reduce(Bounds::join).unwrap_or(Bounds::ANY)
    }

    fn join(self, other: Bounds) -> Bounds {
        Bounds { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    fn truth(is_certain: bool, is_possible: bool) -> Bounds {
        Bounds { low: is_certain.into(), high: is_possible.into() }
    }

    pub fn of_value(value: &Value) -> Bounds {
        Bounds::around(&[value.number().or_else(|| Atom::from(value).real().ok()).unwrap_or(f64::NAN)])
    }

    pub fn of_domain(domain: &Domain) -> Bounds {
        match domain {
            Domain::Integers { low, high, .. } => Bounds::around(&[*low as f64, *high as f64]),
            Domain::Reals { low, high, .. } => Bounds::around(&[*low, *high]),
            Domain::Ordered(values) | Domain::Categories(values) => {
                values.iter().map(Bounds::of_value).reduce(Bounds::join).unwrap_or(Bounds::ANY)
            }
        }
    }

    pub fn may_be_true(self) -> bool {
        self.high >= 1.0
    }

    fn is_true(self) -> bool {
        self.low >= 1.0
    }

    fn not(self) -> Bounds {
        Bounds::truth(!self.may_be_true(), !self.is_true())
    }

    fn apply(operator: Binary, a: Bounds, b: Bounds) -> Bounds {
        let corners = |f: fn(f64, f64) -> f64| {
            Bounds::around(&[f(a.low, b.low), f(a.low, b.high), f(a.high, b.low), f(a.high, b.high)])
        };
        match operator {
            Binary::Add => corners(|a, b| a + b),
            Binary::Subtract => corners(|a, b| a - b),
            Binary::Multiply => corners(|a, b| a * b),
            Binary::Min => corners(f64::min),
            Binary::Max => corners(f64::max),
            // The operands may be integers or reals.
            Binary::Divide if b.low > 0.0 && a.high < EXACT => {
                corners(|a, b| a / b).join(corners(|a, b| (a / b).trunc()))
            }
            Binary::Divide | Binary::Remainder | Binary::Modulo | Binary::Power => Bounds::ANY,
            // Never certain, since `1.0` and `1.00` differ as text.
            Binary::Equal => Bounds::truth(false, a.low <= b.high && b.low <= a.high),
            Binary::Unequal => Bounds::apply(Binary::Equal, a, b).not(),
            Binary::Less => Bounds::truth(a.high < b.low, a.low < b.high),
            Binary::AtMost => Bounds::truth(a.high <= b.low, a.low <= b.high),
            Binary::Greater => Bounds::apply(Binary::Less, b, a),
            Binary::AtLeast => Bounds::apply(Binary::AtMost, b, a),
        }
    }
}

impl Node {
    pub(super) fn bounds(&self, bounds_of: &impl Fn(usize) -> Bounds) -> Bounds {
        let of = |node: &Node| node.bounds(bounds_of);
        match self {
            Node::Constant(value) => Bounds::of_value(value),
            Node::Parameter(index) => bounds_of(*index),
            Node::Unary(operator, operand) => {
                let Bounds { low, high } = of(operand);
                match operator {
                    Unary::Not => Bounds { low, high }.not(),
                    Unary::Negate => Bounds { low: -high, high: -low },
                    Unary::Abs => Bounds { low: low.max(-high).max(0.0), high: high.max(-low) },
                    Unary::Floor | Unary::Ceil | Unary::Int => Bounds { low: low.floor(), high: high.ceil() },
                    Unary::Double => Bounds { low, high },
                }
            }
            Node::Binary(operator, pair) => Bounds::apply(*operator, of(&pair[0]), of(&pair[1])),
            Node::All(terms) => terms.iter().map(of).fold(Bounds::truth(true, true), |all, term| {
                Bounds::truth(all.is_true() && term.is_true(), all.may_be_true() && term.may_be_true())
            }),
            Node::Any(terms) => terms.iter().map(of).fold(Bounds::truth(false, false), |any, term| {
                Bounds::truth(any.is_true() || term.is_true(), any.may_be_true() || term.may_be_true())
            }),
            Node::In(..) => Bounds::truth(false, true),
            Node::Choice(parts) => match of(&parts[0]) {
                test if test.is_true() => of(&parts[1]),
                test if !test.may_be_true() => of(&parts[2]),
                _ => of(&parts[1]).join(of(&parts[2])),
            },
        }
    }
}
