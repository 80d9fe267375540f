//! Named parameters and their values: as declared, and as checked and kept.

use std::{collections::HashSet, fmt, ops::RangeInclusive};
use trimtab_decide::lattice::Axis;

/// One parameter of [`Choices`](super::Choices): a name and its values. The first value is used first.
///
/// Names may not be empty, contain `=` or `,`, or begin or end with white space.
///
/// ```
/// use trimtab::choice::Parameter;
///
/// const KNOBS: &[Parameter] = &[Parameter::variants("order", &["ijk", "ikj"]), Parameter::range("tile", 8..=512, 8)];
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Parameter<'a> {
    name: &'a str,
    values: Declared<'a>,
}

#[derive(Clone, Copy, Debug)]
enum Declared<'a> {
    Variants(&'a [&'a str]),
    Integers(&'a [i64]),
    Reals(&'a [f64]),
    Range { first: i64, last: i64, step: i64 },
}

impl<'a> Parameter<'a> {
    /// Named alternatives that have no order. Each is tried.
    ///
    /// ```
    /// trimtab::choice::Parameter::variants("solver", &["cg", "gmres"]);
    /// ```
    pub const fn variants(name: &'a str, variants: &'a [&'a str]) -> Parameter<'a> {
        Parameter { name, values: Declared::Variants(variants) }
    }

    /// Whole numbers, in an order in which neighbours cost about the same.
    ///
    /// ```
    /// trimtab::choice::Parameter::integers("unroll", &[1, 2, 4, 8]);
    /// ```
    pub const fn integers(name: &'a str, values: &'a [i64]) -> Parameter<'a> {
        Parameter { name, values: Declared::Integers(values) }
    }

    /// Real numbers, in an order in which neighbours cost about the same.
    ///
    /// ```
    /// trimtab::choice::Parameter::reals("omega", &[1.0, 1.5, 1.8, 1.9]);
    /// ```
    pub const fn reals(name: &'a str, values: &'a [f64]) -> Parameter<'a> {
        Parameter { name, values: Declared::Reals(values) }
    }

    /// Every `step`th whole number of a range. It may be very long, since only a few values are tried.
    ///
    /// ```
    /// trimtab::choice::Parameter::range("buffer", 4096..=1 << 24, 4096);
    /// ```
    pub const fn range(name: &'a str, range: RangeInclusive<i64>, step: i64) -> Parameter<'a> {
        Parameter { name, values: Declared::Range { first: *range.start(), last: *range.end(), step } }
    }
}

/// The value of a [`Parameter`].
///
/// ```
/// assert_eq!(trimtab::choice::Value::Integer(32).to_string(), "32");
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value<'a> {
    /// One of [`Parameter::variants`].
    Variant(&'a str),
    /// One of [`Parameter::integers`], or of a [`Parameter::range`].
    Integer(i64),
    /// One of [`Parameter::reals`].
    Real(f64),
}

impl fmt::Display for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Value::Variant(name) => name.fmt(f),
            Value::Integer(number) => number.fmt(f),
            Value::Real(number) => number.fmt(f),
        }
    }
}

/// A parameter that has been checked, and owns its values.
pub(super) struct Checked {
    pub name: Box<str>,
    pub axis: Axis,
    values: Kept,
}

enum Kept {
    Variants(Vec<Box<str>>),
    Integers(Vec<i64>),
    Reals(Vec<f64>),
    Range { first: i64, step: i64 },
}

impl Checked {
    pub fn new(&Parameter { name, values }: &Parameter) -> Result<Checked, String> {
        check_name(name)?;
        let (len, values) = match values {
            Declared::Variants(variants) => {
                variants.iter().try_for_each(|variant| check_name(variant))?;
                (variants.len() as u64, Kept::Variants(variants.iter().map(|&variant| variant.into()).collect()))
            }
            Declared::Integers(numbers) => (numbers.len() as u64, Kept::Integers(numbers.into())),
            Declared::Reals(numbers) if numbers.iter().any(|number| number.is_nan()) => {
                return Err(format!("`{name}` has a value that is NaN"));
            }
            Declared::Reals(numbers) => (numbers.len() as u64, Kept::Reals(numbers.into())),
            Declared::Range { step: step @ ..=0, .. } => {
                return Err(format!("the step of `{name}` must be 1 or more, but is {step}"));
            }
            Declared::Range { first, last, step } => {
                let len = if last < first { Some(0) } else { (last.abs_diff(first) / step as u64).checked_add(1) };
                (len.ok_or_else(|| format!("`{name}` has too many values"))?, Kept::Range { first, step })
            }
        };
        if len == 0 {
            return Err(format!("`{name}` has no values"));
        }
        let axis = Axis { len, ordered: !matches!(values, Kept::Variants(_)) };
        let checked = Checked { name: name.into(), axis, values };
        match checked.repeated_value() {
            Some(value) => Err(format!("`{name}` has the value `{value}` twice")),
            None => Ok(checked),
        }
    }

    fn repeated_value(&self) -> Option<String> {
        if matches!(self.values, Kept::Range { .. }) {
            return None;
        }
        let mut seen = HashSet::new();
        (0..self.axis.len).find_map(|position| seen.replace(self.value(position).to_string()))
    }

    #[inline]
    pub fn value(&self, position: u64) -> Value<'_> {
        match &self.values {
            Kept::Variants(variants) => Value::Variant(&variants[position as usize]),
            Kept::Integers(numbers) => Value::Integer(numbers[position as usize]),
            Kept::Reals(numbers) => Value::Real(numbers[position as usize]),
            Kept::Range { first, step } => Value::Integer(first.wrapping_add_unsigned(position * *step as u64)),
        }
    }

    /// The position of the value that `text` spells.
    pub fn position(&self, text: &str) -> Option<u64> {
        let index = match &self.values {
            Kept::Variants(variants) => variants.iter().position(|variant| **variant == *text),
            Kept::Integers(numbers) => numbers.iter().position(|&number| text.parse() == Ok(number)),
            Kept::Reals(numbers) => numbers.iter().position(|&number| text.parse() == Ok(number)),
            &Kept::Range { first, step } => {
                let offset = text.parse::<i64>().ok().filter(|&number| number >= first)?.abs_diff(first);
                let position = offset / step as u64;
                return (offset.is_multiple_of(step as u64) && position < self.axis.len).then_some(position);
            }
        };
        index.map(|index| index as u64)
    }
}

/// Names must survive being written as `name=value,name=value`.
fn check_name(name: &str) -> Result<(), String> {
    if name.is_empty() || name.contains(['=', ',']) || name.trim() != name {
        return Err(format!("the name `{name}` is empty, contains `=` or `,`, or has white space at an end"));
    }
    Ok(())
}
