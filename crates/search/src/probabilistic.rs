//! Draws each parameter by itself, favouring the values of the best configs of earlier searches. With no history it
//! is random search.

use rand::Rng;
use rand::seq::IndexedRandom;
use trimtab_space::params::{Domain, Space, Value};

use crate::ledger::{Ledger, Score, Strategy};
use crate::{Ask, Past};

/// The best tenth of each earlier search counts, up to this many configs.
const MOST_ELITE: usize = 20;
/// The chance that a value is drawn evenly. It rises to 1 over the tries, as the favoured configs get used up.
const EXPLORATION: f64 = 0.1;
const TRIES: u32 = 50;
/// How far a real may land from the favoured one, as a share of its range.
const SPREAD: f64 = 0.05;

pub(crate) struct Probabilistic {
    /// For each parameter and each earlier search that had it, its values in the best configs. Searches count equally.
    favoured: Vec<Vec<Vec<Value>>>,
}

impl Probabilistic {
    pub fn new(space: &Space, history: &[Past]) -> Probabilistic {
        let mut favoured = vec![Vec::new(); space.parameters().len()];
        for past in history {
            let mut elite: Vec<_> = past.iter().map(|(config, outcome)| (Score::of(outcome), config)).collect();
            elite.retain(|(score, _)| matches!(score, Score::Measured(_)));
            elite.sort_by(|a, b| a.0.order(&b.0));
            elite.truncate(past.len().div_ceil(10).min(MOST_ELITE));
            for (parameter, favoured) in space.parameters().iter().zip(&mut favoured) {
                let values = elite.iter().filter_map(|(_, config)| parameter.domain.own(config.get(&parameter.name)?));
                favoured.extend(Some(values.collect::<Vec<_>>()).filter(|values| !values.is_empty()));
            }
        }
        Probabilistic { favoured }
    }
}

impl Strategy for Probabilistic {
    fn propose(&mut self, ledger: &mut Ledger) -> Ask {
        let tries = if self.favoured.iter().all(Vec::is_empty) { 0 } else { TRIES };
        for attempt in 0..tries {
            let exploration = EXPLORATION.max(f64::from(attempt) / f64::from(TRIES));
            let values: Vec<Value> = (ledger.space.parameters().iter().zip(&self.favoured))
                .map(|(parameter, favoured)| draw(&parameter.domain, favoured, exploration, &mut ledger.rng))
                .collect();
            if let Some(config) = ledger.space.config_of(&values).filter(|config| !ledger.is_seen(config)) {
                return Ask::Try(config);
            }
        }
        ledger.any_unseen().map_or(Ask::Done, Ask::Try)
    }
}

fn draw(domain: &Domain, favoured: &[Vec<Value>], exploration: f64, rng: &mut impl Rng) -> Value {
    let value = favoured.choose(rng).and_then(|values| values.choose(rng)).filter(|_| !rng.random_bool(exploration));
    match (domain, value) {
        (Domain::Reals { .. }, Some(value)) => {
            domain.at(domain.unit_of(value).unwrap_or(0.5) + rng.random_range(-SPREAD..SPREAD))
        }
        (_, Some(value)) => value.clone(),
        (_, None) => domain.at(rng.random()),
    }
}
