//! Lists the allowed configs without trying every combination.
//!
//! Values are chosen parameter by parameter. A constraint is tested as soon as any of its parameters is chosen, on
//! the bounds of those still open, and a dead end jumps back to the last choice that had a part in it.

use std::collections::BTreeSet;

use super::expression::{Bounds, Expression};
use super::{Config, Domain, Space, Value};

/// How many values of a real parameter a shuffled walk tries before it steps back.
const REAL_DRAWS: u128 = 64;
/// A prime above 2^64, so that its multiples go through every index of any domain.
const STRIDE: u128 = 0x1_0000_0000_0000_000D;

/// The order of a [`Walk`]. The last parameter changes fastest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// Each domain from first to last.
    Rising {
        /// How many evenly spread values a range of reals has, both ends included.
        reals: u32,
    },
    /// Each domain from a random place, with a sample of any reals.
    Shuffled {
        /// Fixes the order.
        seed: u64,
    },
}

/// Where a [`Walk`] has stopped.
#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    /// At the next allowed config. Only a shuffled walk over reals can come to one twice.
    Found(Config),
    /// It has used up its steps, and can go on.
    Paused,
    /// There are no more.
    Finished,
}

/// A place in the list of a space's allowed configs.
#[derive(Clone, Debug)]
pub struct Walk {
    space: Space,
    order: Order,
    /// One for each parameter that has been reached.
    levels: Vec<Level>,
    /// Whether each constraint has ruled anything out.
    obstacles: Vec<bool>,
}

#[derive(Clone, Debug)]
struct Level {
    is_active: bool,
    value: Option<Value>,
    tried: u128,
    count: u128,
    first: u128,
    /// Whether any value led to a config, after which no earlier level may be jumped over.
    was_fruitful: bool,
    /// The earlier levels whose values made this one's fail.
    causes: BTreeSet<usize>,
}

impl Walk {
    /// The steps after which to give up looking for one more config.
    pub const PATIENCE: u64 = 2_000_000;

    pub(super) fn new(space: Space, order: Order) -> Walk {
        let obstacles = space.rules.constraints.iter().map(|it| it.reads.is_empty() && !it.permits(&|_| None));
        let mut walk = Walk { obstacles: obstacles.collect(), space, order, levels: Vec::new() };
        if !walk.obstacles.contains(&true) {
            walk.descend();
        }
        walk
    }

    /// Goes on to the next config. Each value that it tries takes one of the `steps`.
    pub fn advance(&mut self, steps: &mut u64) -> Step {
        while let Some(level) = self.levels.last() {
            if level.tried == level.count {
                self.step_back();
                continue;
            }
            if *steps == 0 {
                return Step::Paused;
            }
            *steps -= 1;
            if !self.try_next_value() {
                continue;
            }
            if self.levels.len() == self.space.parameters().len() {
                self.levels.iter_mut().for_each(|level| level.was_fruitful = true);
                return Step::Found(self.space.named(self.levels.iter().map(|level| level.value.as_ref())));
            }
            self.descend();
        }
        Step::Finished
    }

    /// The indices of the constraints that have ruled anything out.
    pub(super) fn obstacles(&self) -> impl Iterator<Item = usize> {
        (0..self.obstacles.len()).filter(|&index| self.obstacles[index])
    }

    fn descend(&mut self) {
        let index = self.levels.len();
        let domain = &self.space.parameters()[index].domain;
        let when = self.space.rules.conditions[index].as_ref();
        let is_active = when.is_none_or(|when| when.test(&|read| self.levels[read].value.as_ref()) == Ok(true));
        let (reals, first) = match &mut self.order {
            Order::Rising { reals } => ((*reals).max(2).into(), 0),
            Order::Shuffled { seed } => (REAL_DRAWS, domain.index_of(&domain.at(draw(seed))).unwrap_or(0)),
        };
        let is_fixed = matches!(domain, Domain::Reals { low, high, .. } if low == high);
        let count = if is_active && !is_fixed { domain.count().unwrap_or(reals) } else { 1 };
        let causes = when.iter().flat_map(|when| &when.reads).copied().collect();
        self.levels.push(Level { is_active, value: None, tried: 0, count, first, was_fruitful: false, causes });
    }

    fn step_back(&mut self) {
        let Some(mut spent) = self.levels.pop().filter(|level| !level.was_fruitful) else { return };
        self.levels.truncate(spent.causes.pop_last().map_or(0, |cause| cause + 1));
        if let Some(level) = self.levels.last_mut() {
            level.causes.append(&mut spent.causes);
        }
    }

    /// Whether the constraints may still hold with the last level's next value.
    fn try_next_value(&mut self) -> bool {
        let index = self.levels.len() - 1;
        let (domain, level) = (&self.space.parameters()[index].domain, &mut self.levels[index]);
        let Level { tried, count, first, .. } = *level;
        level.tried += 1;
        let value = level.is_active.then(|| match (domain, &mut self.order) {
            (Domain::Reals { .. }, Order::Rising { .. }) => domain.at(tried as f64 / (count - 1).max(1) as f64),
            (Domain::Reals { .. }, Order::Shuffled { seed }) => domain.at(draw(seed)),
            (_, Order::Rising { .. }) => domain.nth(tried),
            (_, Order::Shuffled { .. }) => domain.nth((first + tried * (STRIDE % count)) % count),
        });
        // A narrow range has fewer reals than the grid has places, and repeats would multiply from level to level.
        if tried > 0 && value == level.value {
            return false;
        }
        level.value = value;
        let constraints = &self.space.rules.constraints;
        let Some(broken) = constraints.iter().position(|it| it.reads.contains(&index) && !self.may_hold(it)) else {
            return true;
        };
        self.obstacles[broken] = true;
        self.levels[index].causes.extend(constraints[broken].reads.iter().filter(|&&read| read < index));
        false
    }

    fn may_hold(&self, constraint: &Expression) -> bool {
        let rules = &self.space.rules;
        if constraint.reads.last() < Some(&self.levels.len()) {
            return constraint.permits(&|read| self.levels[read].value.as_ref());
        }
        let value_of = |read: usize| self.levels.get(read).and_then(|level| level.value.as_ref());
        let may_be_inactive = |&read: &usize| value_of(read).is_none() && rules.conditions[read].is_some();
        constraint.reads.iter().any(may_be_inactive)
            || constraint.may_hold(&|read| value_of(read).map_or(rules.bounds[read], Bounds::of_value))
    }
}

/// A number from 0 up to 1, by SplitMix64.
fn draw(state: &mut u64) -> f64 {
    *state = state.wrapping_add(0x9E37_79B9_7F4A_7C15);
    let mixed = (*state ^ (*state >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    ((mixed ^ (mixed >> 31)) >> 11) as f64 / (1u64 << 53) as f64
}
