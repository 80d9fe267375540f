//! The default search. It fits a Gaussian process to the trials so far, and tries the config that is expected to
//! improve most on the best.

mod axis;
mod candidates;
mod exclusions;
mod grid;
mod history;
mod kernel;
mod plateau;
mod posterior;
mod prior;
mod surrogate;
mod targets;
mod unseen;

use std::collections::{HashMap, HashSet};

use rand::SeedableRng;
use rand::rngs::SmallRng;
use trimtab_space::params::{Config, Outcome};

use self::axis::Feature;
use self::candidates::Pool;
use self::exclusions::Exclusions;
use self::grid::{Grid, Point};
use self::history::{Described, History};
use self::surrogate::{Candidate, Evidence, Surrogate};
use self::unseen::Unseen;
use crate::ledger::adopted;
use crate::sampler::Sampler;
use crate::{Ask, Search, Setup};

/// The model allows for this many of the latest asks that have not been answered.
const MOST_PENDING: usize = 64;
/// After this many trials, switches and categories are given the values that they have not had yet, in the company of
/// the best. Earlier, a good value would be judged beside bad ones.
const LEFT_TO_CHANCE: usize = 12;

struct Trial {
    described: Described,
    outcome: Outcome,
}

/// The model-based search.
pub struct ModelSearch {
    grid: Grid,
    rng: SmallRng,
    start: Option<Config>,
    history: History,
    exclusions: Exclusions,
    unseen: Unseen,
    sampler: Sampler,
    surrogate: Surrogate,
    /// Every point that was asked for or told.
    tried: HashSet<Point>,
    pending: Vec<Point>,
    /// Those that were not excluded.
    trials: Vec<Trial>,
    trial_of: HashMap<Point, usize>,
    /// What is left of the latest candidates. An exclusion tells the process nothing, so they serve again after one.
    candidates: Vec<Candidate>,
    /// The number of asks that were pending when they were rated, or `None` if a trial has been told since.
    rated_with: Option<usize>,
}

impl ModelSearch {
    /// It tries `setup.start` first, if the space allows that.
    pub fn new(setup: Setup) -> ModelSearch {
        let mut rng = SmallRng::seed_from_u64(setup.seed);
        let objectives = setup.objectives.max(1);
        let grid = Grid::new(setup.space);
        let kinds = || grid.features.iter().map(|&(kind, _)| kind);
        ModelSearch {
            start: setup.start.and_then(|start| adopted(&grid.space, &start)),
            history: History::new(&setup.history, &grid, objectives, &mut rng),
            exclusions: Exclusions::new(kinds().map(|k| matches!(k, Feature::Identity | Feature::Quirk)).collect()),
            unseen: Unseen::new(&grid),
            sampler: Sampler::new(&grid.space),
            surrogate: Surrogate::new(&grid, objectives),
            tried: HashSet::new(),
            pending: Vec::new(),
            trials: Vec::new(),
            trial_of: HashMap::new(),
            candidates: Vec::new(),
            rated_with: None,
            grid,
            rng,
        }
    }

    fn choose(&mut self) -> Option<Point> {
        self.exclusions.explain();
        let streak = self.exclusions.streak();
        // A long run of exclusions means that the rules are wrong, and that what is allowed lies near what was.
        if streak >= 20 && !streak.is_multiple_of(4) {
            let parents: Vec<&Point> = self.trials.iter().map(|trial| &trial.described.point).collect();
            let mut pool = Pool::new(&self.grid, &self.exclusions, &self.tried, &mut self.rng);
            pool.add_exchanges(&parents, 16);
            if let Some((point, _)) = pool.take().pop() {
                return Some(point);
            }
        }
        if self.trials.len() >= LEFT_TO_CHANCE && self.unseen.wants_any() {
            let best = self.surrogate.best(&self.trials, 2, &mut self.rng);
            if let Some(point) = self.unseen.propose(&self.grid, &best, &self.pending, &self.tried, &mut self.rng) {
                return Some(point);
            }
        }
        if self.trials.is_empty() && self.history.len() == 0 {
            self.draw_candidates();
        } else if self.rated_with != Some(self.pending.len()) || (streak > 0 && streak.is_multiple_of(16)) {
            self.rate_candidates();
        }
        self.candidates.retain(|candidate| !self.tried.contains(&candidate.point));
        let worth = self.candidates.iter().map(|c| c.promise - self.exclusions.suspicion(&c.features));
        match worth.enumerate().max_by(|a, b| a.1.total_cmp(&b.1)) {
            Some((best, _)) => Some(self.candidates.remove(best).point),
            None => self.any_untried(),
        }
    }

    /// Finds a point where the candidates give none: in a space that is nearly used up or tightly constrained.
    fn any_untried(&mut self) -> Option<Point> {
        let is_tried = |config: &Config| self.grid.point_of(config).is_none_or(|point| self.tried.contains(&point));
        self.grid.point_of(&self.sampler.unseen(&mut self.rng, is_tried)?)
    }

    /// Before there is anything to model, a candidate is the better for being unlike those pending.
    fn draw_candidates(&mut self) {
        let mut pool = Pool::new(&self.grid, &self.exclusions, &self.tried, &mut self.rng);
        pool.add_random(24);
        let rate = |(point, features): (Point, _)| {
            let pairs = latest(&self.pending).iter().flat_map(|other| other.iter().zip(&point));
            Candidate { promise: -0.2 * pairs.filter(|(a, b)| a == b).count() as f64, point, features }
        };
        self.candidates = pool.take().into_iter().map(rate).collect();
    }

    fn rate_candidates(&mut self) {
        let evidence = Evidence {
            grid: &self.grid,
            history: &self.history,
            trials: &self.trials,
            pending: latest(&self.pending),
            turn: self.trials.len() + self.pending.len(),
        };
        let pool = Pool::new(&self.grid, &self.exclusions, &self.tried, &mut self.rng);
        self.candidates = self.surrogate.rate(&evidence, pool, std::mem::take(&mut self.candidates));
        self.rated_with = Some(self.pending.len());
    }
}

fn latest(pending: &[Point]) -> &[Point] {
    &pending[pending.len().saturating_sub(MOST_PENDING)..]
}

impl Search for ModelSearch {
    fn ask(&mut self) -> Ask {
        let start = self.start.take().and_then(|start| self.grid.point_of(&start));
        let Some(point) = start.filter(|start| !self.tried.contains(start)).or_else(|| self.choose()) else {
            return Ask::Done;
        };
        let config = self.grid.config_of(&point);
        self.tried.insert(point.clone());
        self.pending.push(point);
        Ask::Try(config)
    }

    fn tell(&mut self, config: &Config, outcome: &Outcome) {
        let Some(point) = adopted(&self.grid.space, config).and_then(|own| self.grid.point_of(&own)) else { return };
        self.pending.retain(|pending| *pending != point);
        self.tried.insert(point.clone());
        let features = self.grid.describe(&point);
        match self.trial_of.get(&point) {
            // One that was once allowed and is now excluded counts as a failure.
            Some(&index) => self.trials[index].outcome = outcome.clone(),
            None if *outcome == Outcome::Excluded => return self.exclusions.exclude(features),
            None => {
                self.exclusions.allow(features.clone());
                self.unseen.see(&point);
                self.trial_of.insert(point.clone(), self.trials.len());
                let described = self.history.describe([(point, features)], self.history.len()).remove(0);
                self.trials.push(Trial { described, outcome: outcome.clone() });
            }
        }
        self.surrogate.note_outcome();
        self.rated_with = None;
    }
}
