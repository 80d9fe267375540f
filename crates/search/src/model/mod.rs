//! The default search. It fits a Gaussian process to the trials so far, and tries the config that is expected to
//! improve most on the best.

mod axis;
mod candidates;
mod cholesky;
mod exclusions;
mod forest;
mod gaussian;
mod grid;
mod history;
mod prior;
mod rounds;
mod targets;
mod unseen;
mod untried;

use std::collections::{HashMap, HashSet};

use rand::rngs::SmallRng;
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use trimtab_space::params::{Config, Outcome};

use self::axis::Feature;
use self::candidates::Pool;
use self::exclusions::Exclusions;
use self::gaussian::{Input, Kernel};
use self::grid::{Grid, Point};
use self::history::History;
use self::prior::{Facts, Prior};
use self::rounds::Rounds;
use self::unseen::Unseen;
use self::untried::Untried;
use crate::{Ask, Search, Setup};

/// Without history, this many trials are drawn before the model chooses.
const FIRST_DRAWS: usize = 3;
/// History can hide a parameter that matters only here, so after this many trials every second choice ignores it.
const LED_BY_HISTORY: usize = 8;
/// The process is fitted to at most this many trials, which bounds the time that an ask takes.
const MOST_MODELLED: usize = 160;
/// It allows for this many of the latest asks that have not been answered.
const MOST_PENDING: usize = 64;
/// After this many trials, switches and categories are given the values that they have not had yet.
const LEFT_TO_CHANCE: usize = 6;

struct Trial {
    point: Point,
    facts: Facts,
    outcome: Outcome,
}

struct Candidate {
    point: Point,
    features: Vec<f32>,
    /// A logarithm. More is better.
    promise: f64,
}

/// The model-based search.
pub struct ModelSearch {
    grid: Grid,
    objectives: usize,
    rng: SmallRng,
    start: Option<Config>,
    history: History,
    exclusions: Exclusions,
    unseen: Unseen,
    untried: Untried,
    kernel: Kernel,
    rounds: Rounds,
    /// Every point that was asked for or told.
    tried: HashSet<Point>,
    pending: Vec<Point>,
    /// Those that were not excluded.
    trials: Vec<Trial>,
    trial_of: HashMap<Point, usize>,
    /// The number of outcomes that the kernel has not learnt from.
    unlearnt: usize,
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
            objectives,
            start: setup.start.filter(|start| grid.space.allows(start)),
            history: History::new(&setup.history, &grid, objectives, &mut rng),
            exclusions: Exclusions::new(kinds().map(|k| matches!(k, Feature::Identity | Feature::Quirk)).collect()),
            unseen: Unseen::new(&grid),
            untried: Untried::new(&grid, &mut rng),
            kernel: Kernel::new(
                grid.features.iter().map(|&(kind, axis)| (kind, grid.axes[axis].liking_for_powers())),
                grid.axes.len(),
            ),
            rounds: Rounds::default(),
            tried: HashSet::new(),
            pending: Vec::new(),
            trials: Vec::new(),
            trial_of: HashMap::new(),
            unlearnt: 0,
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
            let parents: Vec<&Point> = self.trials.iter().map(|trial| &trial.point).collect();
            let mut pool = Pool::new(&self.grid, &self.exclusions, &self.tried, &mut self.rng);
            pool.add_exchanges(&parents, 16);
            if let Some((point, _)) = pool.take().pop() {
                return Some(point);
            }
        }
        if self.trials.len() >= LEFT_TO_CHANCE {
            let latest: Vec<&Point> = self.trials.iter().rev().take(6).map(|trial| &trial.point).collect();
            if let Some(point) = self.unseen.propose(&self.grid, &latest, &self.pending, &self.tried, &mut self.rng) {
                return Some(point);
            }
        }
        if self.objectives == 1 {
            self.rounds.review(self.trials.iter().map(|trial| &trial.outcome));
        }
        if self.trials.len() < self.rounds.first + FIRST_DRAWS && (self.rounds.first > 0 || self.history.len() == 0) {
            self.draw_candidates();
        } else if self.rated_with != Some(self.pending.len()) || (streak > 0 && streak.is_multiple_of(16)) {
            self.rate_candidates();
        }
        self.candidates.retain(|candidate| !self.tried.contains(&candidate.point));
        let worth = self.candidates.iter().map(|c| c.promise - self.exclusions.suspicion(&c.features));
        match worth.enumerate().max_by(|a, b| a.1.total_cmp(&b.1)) {
            Some((best, _)) => Some(self.candidates.remove(best).point),
            None => self.untried.find(&self.grid, &self.tried, &mut self.rng),
        }
    }

    /// Before there is enough to model, a candidate is the better for being unlike those tried.
    fn draw_candidates(&mut self) {
        let mut pool = Pool::new(&self.grid, &self.exclusions, &self.tried, &mut self.rng);
        pool.add_random(24);
        let earlier = || self.trials.iter().map(|trial| &trial.point).chain(self.pending.iter().take(MOST_PENDING));
        let rate = |(point, features): (Point, _)| {
            let shared = earlier().map(|other| other.iter().zip(&point).filter(|(a, b)| a == b).count()).sum::<usize>();
            Candidate { promise: -0.2 * shared as f64 / (self.trials.len() as f64 / 10.0).max(1.0), point, features }
        };
        self.candidates = pool.take().into_iter().map(rate).collect();
    }

    /// The indices of the trials to model, best first, and their targets.
    fn modelled_trials(&mut self) -> (Vec<usize>, Vec<f64>) {
        // Each ask aims at another part of the Pareto front.
        let weights: Vec<f64> = (0..self.objectives).map(|_| 1e-6 - (1.0 - self.rng.random::<f64>()).ln()).collect();
        // Most turns see only the present round. The rest go on polishing the best of all.
        let first = if (self.trials.len() + self.pending.len()).is_multiple_of(5) { 0 } else { self.rounds.first };
        let outcomes: Vec<&Outcome> = self.trials[first..].iter().map(|trial| &trial.outcome).collect();
        let targets = targets::targets(&outcomes, &weights);
        let mut order: Vec<usize> = (0..targets.len()).collect();
        order.sort_by(|&a, &b| targets[a].total_cmp(&targets[b]));
        if order.len() > MOST_MODELLED {
            // The best, the latest, which keep it from repeating a mistake, and a sample of the rest.
            let rest = &mut order[MOST_MODELLED / 3..];
            rest.shuffle(&mut self.rng);
            rest.sort_by_key(|&index| index + MOST_MODELLED / 3 < targets.len());
            order.truncate(MOST_MODELLED);
            order.sort_by(|&a, &b| targets[a].total_cmp(&targets[b]));
        }
        let targets = targets::standardised(order.iter().map(|&index| targets[index]).collect());
        (order.into_iter().map(|index| first + index).collect(), targets)
    }

    fn rate_candidates(&mut self) {
        let (order, targets) = self.modelled_trials();
        let known: Vec<&Facts> = order.iter().map(|&index| &self.trials[index].facts).collect();
        let turn = self.trials.len() + self.pending.len();
        let pasts = if self.trials.len() < LED_BY_HISTORY || turn.is_multiple_of(2) { self.history.len() } else { 0 };
        let prior = Prior::new(&self.grid, pasts, &known);
        let input_of = |point: &Point, features| prior.input(Facts::new(point, features, &self.history));
        let pending = self.pending.iter().rev().take(MOST_PENDING).map(|p| input_of(p, self.grid.describe(p)));
        let inputs: Vec<Input> = known.iter().map(|&facts| prior.input(facts.clone())).chain(pending).collect();
        let inputs: Vec<&Input> = inputs.iter().collect();

        // One more trial changes the settings less, and a step costs more, the more trials there are.
        let steps = (100 * self.unlearnt / targets.len().max(25)).min(30);
        if steps > 0 && targets.iter().any(|&target| target != 0.0) {
            (0..steps).for_each(|_| self.kernel.learn(&inputs[..targets.len()], &targets));
            self.unlearnt = 0;
        }
        let posterior = self.kernel.given(&inputs, &targets);

        let best: Vec<&Point> = order.iter().take(24).map(|&index| &self.trials[index].point).collect();
        let mut pool = Pool::new(&self.grid, &self.exclusions, &self.tried, &mut self.rng);
        if let Some(best) = best.first() {
            pool.add_neighbours(best, 64);
        }
        let runners_up = self.candidates.drain(..).take(16).map(|candidate| candidate.point);
        for point in runners_up.chain(self.history.favourites.iter().cloned()) {
            pool.add(point);
        }
        pool.add_offspring(&best, 64);
        pool.add_exchanges(&best[..best.len().min(3)], 16);
        pool.add_random(48);
        let mut rated: Vec<(f64, Candidate)> = Vec::new();
        // After the first round, the most promising candidates are varied in their turn.
        for round in 0..3 {
            if round > 0 {
                let leaders: Vec<&Point> = rated.iter().take(8).map(|(_, candidate)| &candidate.point).collect();
                pool.add_offspring(&leaders, 40);
            }
            let (points, inputs): (Vec<Point>, Vec<Input>) = pool
                .take()
                .into_iter()
                .map(|(point, features)| {
                    let input = input_of(&point, features);
                    (point, input)
                })
                .unzip();
            for ((promise, point), input) in posterior.promise(&inputs).into_iter().zip(points).zip(inputs) {
                let worth = promise - self.exclusions.suspicion(&input.features);
                rated.push((worth, Candidate { point, features: input.features, promise }));
            }
            rated.sort_by(|a, b| b.0.total_cmp(&a.0));
        }
        self.candidates = rated.into_iter().map(|(_, candidate)| candidate).collect();
        self.rated_with = Some(self.pending.len());
    }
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
        let Some(point) = self.grid.point_of(config) else { return };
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
                let facts = Facts::new(&point, features, &self.history);
                self.trials.push(Trial { point, facts, outcome: outcome.clone() });
            }
        }
        self.unlearnt += 1;
        self.rated_with = None;
    }
}
