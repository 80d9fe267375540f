//! Draws allowed configs that have not been seen, and knows when none is left.

use rand::Rng;
use rand::seq::IndexedRandom;
use trimtab_space::params::{Config, Order, Space, Step, Value, Walk};

const EVEN_DRAWS: usize = 300;
const SHUFFLED_WALKS: usize = 8;
const SHUFFLED_STEPS: u64 = 2_000;
const NUDGES: usize = 300;

/// Draws are even while allowed, unseen configs are common. Where they are rare it finds them by other means.
pub(crate) struct Sampler {
    space: Space,
    /// Every config that this has passed has been seen.
    rest: Option<Walk>,
    /// Configs that it has given, to look near.
    found: Vec<Config>,
}

impl Sampler {
    pub fn new(space: &Space) -> Sampler {
        let rest = Some(space.walk(Order::Rising { reals: 1001 }));
        Sampler { space: space.clone(), rest, found: vec![space.example().clone()] }
    }

    /// `None` if the space is used up, or [`Walk::PATIENCE`] finds nothing more in it. The config that it gives must
    /// count as seen from then on.
    pub fn unseen(&mut self, rng: &mut impl Rng, is_seen: impl Fn(&Config) -> bool) -> Option<Config> {
        let rest = self.rest.as_mut()?;
        let (space, is_new) = (&self.space, |config: &Config| !is_seen(config));
        let even = |rng: &mut _| space.config_of(&values_near(space, &Config::new(), rng));
        let config = ((0..EVEN_DRAWS).find_map(|_| even(rng).filter(is_new)))
            .or_else(|| (0..SHUFFLED_WALKS).find_map(|_| anywhere(space, SHUFFLED_STEPS, rng).filter(is_new)))
            .or_else(|| (0..NUDGES).find_map(|_| nudged(space, self.found.choose(rng)?, rng).filter(is_new)))
            .or_else(|| Some(space.example().clone()).filter(is_new))
            .or_else(|| found(next_unseen(rest, &is_seen)));
        match &config {
            Some(config) => self.found.push(config.clone()),
            None => self.rest = None,
        }
        config
    }
}

/// The first allowed config of a new walk, which lies anywhere in the space, if it comes within so many steps.
pub(crate) fn anywhere(space: &Space, mut steps: u64, rng: &mut impl Rng) -> Option<Config> {
    found(space.walk(Order::Shuffled { seed: rng.random() }).advance(&mut steps))
}

/// Walks past the configs that have been seen.
pub(crate) fn next_unseen(walk: &mut Walk, is_seen: impl Fn(&Config) -> bool) -> Step {
    loop {
        match walk.advance(&mut { Walk::PATIENCE }) {
            Step::Found(config) if is_seen(&config) => {}
            step => return step,
        }
    }
}

fn found(step: Step) -> Option<Config> {
    match step {
        Step::Found(config) => Some(config),
        Step::Paused | Step::Finished => None,
    }
}

/// A value for every parameter: the config's where it has one, and otherwise a random one.
fn values_near(space: &Space, config: &Config, rng: &mut impl Rng) -> Vec<Value> {
    let parameters = space.parameters().iter();
    parameters.map(|it| config.get(&it.name).cloned().unwrap_or_else(|| it.domain.at(rng.random()))).collect()
}

/// Moves one parameter by a distance of any order of magnitude.
fn nudged(space: &Space, config: &Config, rng: &mut impl Rng) -> Option<Config> {
    let mut values = values_near(space, config, rng);
    let index = rng.random_range(0..values.len());
    let domain = &space.parameters()[index].domain;
    let reach = (domain.count().unwrap_or(10_000) as f64).powf(-rng.random::<f64>());
    values[index] = domain.at(domain.unit_of(&values[index])? + reach * rng.random_range(-1.0..1.0));
    space.config_of(&values)
}
