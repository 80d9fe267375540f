//! What has been asked and told. Strategies look outcomes up here when they need them, so none has to care in which
//! order they came, whether it asked for them, or whether one replaced another.

use std::collections::HashMap;

use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};
use trimtab_space::params::{Config, Outcome, Space, Value};

use crate::sampler::Sampler;
use crate::{Ask, Search, Setup};

/// The part of a search that differs between methods.
pub(crate) trait Strategy {
    /// A config that it gives is allowed and not yet seen.
    fn propose(&mut self, ledger: &mut Ledger) -> Ask;
}

/// A place in the unit cube, with a coordinate for each parameter.
pub(crate) type Point = Vec<f64>;

pub(crate) struct Ledger {
    pub space: Space,
    pub rng: SmallRng,
    /// Allowed by the space.
    pub start: Option<Config>,
    /// The allowed configs that have an outcome, in the order in which they got their first.
    pub told: Vec<Config>,
    /// `None` while an outcome is awaited.
    outcomes: HashMap<Config, Option<Outcome>>,
    sampler: Sampler,
}

/// Orders outcomes by their first cost, best first: those measured, those cut short, then the rest.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(crate) enum Score {
    Measured(f64),
    CutShort(f64),
    Worst,
}

impl Score {
    pub fn of(outcome: &Outcome) -> Score {
        match outcome {
            Outcome::Costs(costs) if costs.first().is_some_and(|cost| cost.is_finite()) => Score::Measured(costs[0]),
            Outcome::AtLeast(cost) if cost.is_finite() => Score::CutShort(*cost),
            _ => Score::Worst,
        }
    }

    pub fn order(&self, other: &Score) -> std::cmp::Ordering {
        self.partial_cmp(other).expect("scores are finite")
    }
}

impl Ledger {
    pub fn drive(setup: &Setup, strategy: impl Strategy + 'static) -> Box<dyn Search> {
        let ledger = Ledger {
            space: setup.space.clone(),
            rng: SmallRng::seed_from_u64(setup.seed),
            start: setup.start.as_ref().and_then(|start| adopted(&setup.space, start)),
            told: Vec::new(),
            outcomes: HashMap::new(),
            sampler: Sampler::new(&setup.space),
        };
        Box::new(Driven { ledger, strategy })
    }

    pub fn is_seen(&self, config: &Config) -> bool {
        self.outcomes.contains_key(config)
    }

    pub fn outcome(&self, config: &Config) -> Option<&Outcome> {
        self.outcomes.get(config)?.as_ref()
    }

    pub fn score(&self, config: &Config) -> Score {
        self.outcome(config).map_or(Score::Worst, Score::of)
    }

    /// What a batch of configs still needs, if anything.
    pub fn needs<'a>(&self, batch: impl Iterator<Item = &'a Config>) -> Option<Ask> {
        let mut need = None;
        for config in batch {
            match self.outcomes.get(config) {
                None => return Some(Ask::Try(config.clone())),
                Some(None) => need = Some(Ask::Wait),
                Some(Some(_)) => {}
            }
        }
        need
    }

    /// A random unseen config, which the strategy must then ask for.
    pub fn any_unseen(&mut self) -> Option<Config> {
        self.sampler.unseen(&mut self.rng, |config| self.outcomes.contains_key(config))
    }

    /// Inactive parameters get random coordinates.
    pub fn point_of(&mut self, config: &Config) -> Point {
        let units = self.space.parameters().iter().map(|it| it.domain.unit_of(config.get(&it.name)?));
        units.map(|unit| unit.unwrap_or_else(|| self.rng.random())).collect()
    }

    pub fn config_at(&self, point: &[f64]) -> Option<Config> {
        let values: Vec<Value> =
            self.space.parameters().iter().zip(point).map(|(it, &unit)| it.domain.at(unit)).collect();
        self.space.config_of(&values)
    }
}

/// The config as the space spells it, if the space allows it.
pub(crate) fn adopted(space: &Space, config: &Config) -> Option<Config> {
    let pairs =
        space.parameters().iter().filter_map(|it| Some((it.name.clone(), it.domain.own(config.get(&it.name)?)?)));
    Some(pairs.collect::<Config>()).filter(|own| own.len() == config.len() && space.allows(own))
}

struct Driven<S> {
    ledger: Ledger,
    strategy: S,
}

impl<S: Strategy> Search for Driven<S> {
    fn ask(&mut self) -> Ask {
        let ask = self.strategy.propose(&mut self.ledger);
        if let Ask::Try(config) = &ask {
            self.ledger.outcomes.insert(config.clone(), None);
        }
        ask
    }

    fn tell(&mut self, config: &Config, outcome: &Outcome) {
        let Some(config) = adopted(&self.ledger.space, config) else { return };
        if self.ledger.outcomes.insert(config.clone(), Some(outcome.clone())).flatten().is_none() {
            self.ledger.told.push(config);
        }
    }
}
