//! One parameter's values as integer codes, and the numbers that describe a value to the model.

use std::collections::HashMap;

use rand::Rng;
use rand::rngs::SmallRng;
use trimtab_space::params::{Domain, Value};

/// The code of a parameter that a config leaves out.
pub const INACTIVE: u64 = u64::MAX;

/// Up to this many values, each may behave in a way of its own.
const FEW: u64 = 64;

/// What a feature says of a value. Two values differ in it by their squared difference, or by 1 if that is less.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Feature {
    /// Where it lies in the domain, from 0 to 1.
    Position,
    /// A whole number that no other value has.
    Identity,
    /// The same for a value that has a position too.
    Quirk,
    /// 1 for a power of two, else 0.
    PowerOfTwo,
    /// How often 2 divides it, from 0 to 1.
    Alignment,
}

/// A code is the index of a value in its domain, or the bits of a real number.
pub struct Axis {
    domain: Domain,
    /// The greatest code, unless the values are real.
    last: Option<u64>,
    listed: HashMap<Value, u64>,
    features: Vec<Feature>,
    /// The features of each value in turn, if there are few.
    table: Vec<f32>,
    /// The codes of the powers of two, unless all values are such.
    powers: Vec<u64>,
    /// The least and the greatest number of times that 2 divides a value.
    twos: (u32, u32),
}

impl Axis {
    pub fn new(domain: &Domain, is_conditional: bool) -> Axis {
        let last = domain.count().map(|count| (count - 1).min(u128::from(INACTIVE - 1)) as u64);
        let listed = match domain {
            Domain::Ordered(values) | Domain::Categories(values) => values.iter().cloned().zip(0..).collect(),
            _ => HashMap::new(),
        };
        let mut axis = Axis {
            domain: domain.clone(),
            last,
            listed,
            features: vec![],
            table: vec![],
            powers: vec![],
            twos: (0, 0),
        };
        if axis.is_ordered() {
            axis.features.push(Feature::Position);
            if axis.few().is_some() || is_conditional {
                axis.features.push(Feature::Quirk);
            }
        } else {
            axis.features.push(Feature::Identity);
        }
        axis.add_number_features();
        let mut table = Vec::new();
        (0..axis.few().unwrap_or(0)).for_each(|code| axis.describe(code, &mut table));
        axis.table = table;
        axis
    }

    /// Sizes that suit the hardware often behave alike, however far apart they are.
    fn add_number_features(&mut self) {
        let Some(last) = self.last.filter(|&last| last >= 3) else { return };
        let sizes: Vec<u64> = (0..=last.min(FEW)).filter_map(|code| self.size(code)).collect();
        if sizes.iter().all(|size| size.is_power_of_two()) {
            return;
        }
        let powers: Vec<u64> = (0..63).filter_map(|shift| self.code_of(&Value::Int(1 << shift))).collect();
        if powers.len() < 2 {
            return;
        }
        self.powers = powers;
        self.features.push(Feature::PowerOfTwo);
        let twos = || sizes.iter().map(|size| size.trailing_zeros());
        self.twos = (twos().min().unwrap_or(0), twos().max().unwrap_or(0));
        if (7..1024).contains(&last) && self.twos.0 < self.twos.1 {
            self.features.push(Feature::Alignment);
        }
    }

    pub fn features(&self) -> &[Feature] {
        &self.features
    }

    /// The number of values, if there are few.
    pub fn few(&self) -> Option<u64> {
        self.last.filter(|&last| last < FEW).map(|last| last + 1)
    }

    /// How far a power of two is to be preferred, from 0 to 1. Values that are all even look like sizes in memory or
    /// hardware; others may as well be levels or counts.
    pub fn liking_for_powers(&self) -> f64 {
        let Some(last) = self.last.filter(|_| !self.powers.is_empty()) else { return 0.0 };
        let others = 1.0 - self.powers.len() as f64 / (last as f64 + 1.0);
        if self.twos.0 > 0 { others } else { 0.1 * others }
    }

    fn is_ordered(&self) -> bool {
        !matches!(self.domain, Domain::Categories(_)) && self.last.is_none_or(|last| last >= 2)
    }

    pub fn value(&self, code: u64) -> Value {
        match self.last {
            Some(_) => self.domain.nth(code.into()),
            None => Value::Real(f64::from_bits(code)),
        }
    }

    pub fn code_of(&self, value: &Value) -> Option<u64> {
        match self.domain {
            Domain::Ordered(_) | Domain::Categories(_) => self.listed.get(value).copied(),
            Domain::Integers { .. } => self.domain.index_of(value).map(|index| (index as u64).min(INACTIVE - 1)),
            Domain::Reals { .. } => value.number().filter(|_| self.domain.contains(value)).map(f64::to_bits),
        }
    }

    fn size(&self, code: u64) -> Option<u64> {
        match self.value(code) {
            Value::Int(number) if number > 0 => Some(number as u64),
            _ => None,
        }
    }

    fn position(&self, code: u64) -> f64 {
        match (&self.domain, self.last) {
            (Domain::Ordered(_), Some(last)) => code as f64 / last as f64,
            _ => self.domain.unit_of(&self.value(code)).unwrap_or(0.5),
        }
    }

    fn at(&self, position: f64) -> u64 {
        self.code_of(&self.domain.at(position.clamp(0.0, 1.0))).expect("a domain contains its own values")
    }

    /// Appends the features of a value.
    pub fn describe(&self, code: u64, row: &mut Vec<f32>) {
        let width = self.features.len();
        if code != INACTIVE && !self.table.is_empty() {
            return row.extend_from_slice(&self.table[code as usize * width..][..width]);
        }
        row.extend(self.features.iter().map(|feature| match feature {
            Feature::Identity | Feature::Quirk if code == INACTIVE => -1.0,
            _ if code == INACTIVE => 0.5,
            Feature::Position => self.position(code) as f32,
            Feature::Quirk if self.few().is_none() => 0.0,
            Feature::Identity | Feature::Quirk => code as f32,
            Feature::PowerOfTwo => self.size(code).is_some_and(u64::is_power_of_two).into(),
            Feature::Alignment => {
                let (least, most) = self.twos;
                let twos = self.size(code).map_or(most, u64::trailing_zeros).clamp(least, most);
                (twos - least) as f32 / (most - least) as f32
            }
        }));
    }

    /// Any value, with a leaning to powers of two.
    pub fn draw(&self, rng: &mut SmallRng) -> u64 {
        if rng.random_bool(0.65 * self.liking_for_powers()) {
            return self.powers[rng.random_range(0..self.powers.len())];
        }
        match (&self.domain, self.last) {
            (Domain::Integers { log: true, .. }, _) | (_, None) => self.at(rng.random()),
            (_, Some(last)) => rng.random_range(0..=last),
        }
    }

    /// Another value, if there is one: as often as not a near one.
    pub fn change(&self, code: u64, rng: &mut SmallRng) -> u64 {
        if code == INACTIVE {
            return self.draw(rng);
        }
        let is_up: bool = rng.random();
        let moved = if !self.is_ordered() || rng.random_bool(if self.few().is_some() { 0.6 } else { 0.25 }) {
            self.draw(rng)
        } else if self.few().is_some() {
            code
        } else {
            // Steps of every size, from half the range to a thousandth of it.
            let step = 0.5 * 0.002f64.powf(rng.random::<f64>().powi(2));
            self.at(self.position(code) + if is_up { step } else { -step })
        };
        match self.last {
            Some(last) if moved == code && code < last && (is_up || code == 0) => code + 1,
            Some(_) if moved == code => code.saturating_sub(1),
            _ => moved,
        }
    }
}
