//! Fits the Gaussian process to the trials, and rates candidates by it.

use rand::Rng;
use rand::rngs::SmallRng;
use rand::seq::SliceRandom;
use trimtab_space::params::Outcome;

use super::Trial;
use super::candidates::Pool;
use super::grid::{Grid, Point};
use super::history::{Described, History};
use super::kernel::Kernel;
use super::plateau::Plateau;
use super::posterior::Posterior;
use super::prior::Prior;
use super::targets::{standardised, targets};

/// History can hide a parameter that matters only here, so after this many trials every second choice ignores it.
const LED_BY_HISTORY: usize = 8;
/// The process is fitted to at most this many trials, which bounds the time that an ask takes.
const MOST_MODELLED: usize = 160;
/// Away from a plateau, the choice is among so few random draws that it stays wide, and it can afford to be timid.
const DRAWS_ELSEWHERE: usize = 12;
const DARING_ELSEWHERE: f64 = 0.6;

pub struct Candidate {
    pub point: Point,
    pub features: Vec<f32>,
    /// A logarithm. More is better.
    pub promise: f64,
}

/// What is known when a choice is made.
pub struct Evidence<'a> {
    pub grid: &'a Grid,
    pub history: &'a History,
    pub trials: &'a [Trial],
    pub pending: &'a [Point],
    /// Counts trials and pending asks.
    pub turn: usize,
}

pub struct Surrogate {
    objectives: usize,
    kernel: Kernel,
    /// What matters on a plateau says little of the rest, so the search elsewhere has a kernel that never learns.
    untaught: Kernel,
    /// The number of outcomes that the kernel has not learnt from.
    unlearnt: usize,
}

impl Surrogate {
    pub fn new(grid: &Grid, objectives: usize) -> Surrogate {
        let features = grid.features.iter().map(|&(kind, axis)| (kind, grid.axes[axis].liking_for_powers()));
        let kernel = Kernel::new(features, grid.axes.len());
        Surrogate { objectives, untaught: kernel.clone(), kernel, unlearnt: 0 }
    }

    pub fn note_outcome(&mut self) {
        self.unlearnt += 1;
    }

    /// Candidates, best first. `runners_up` are what is left of those that it gave last.
    pub fn rate(&mut self, evidence: &Evidence, mut pool: Pool, runners_up: Vec<Candidate>) -> Vec<Candidate> {
        let Evidence { grid, history, trials, pending, turn } = *evidence;
        let outcomes: Vec<&Outcome> = trials.iter().map(|trial| &trial.outcome).collect();
        let plateau = (self.objectives == 1).then(|| Plateau::find(&outcomes)).flatten();
        let avoided = plateau.filter(|plateau| pool.rng.random_bool(plateau.share_elsewhere));
        let heeded = trials.iter().filter(|trial| !avoided.as_ref().is_some_and(|it| it.holds(&trial.outcome)));
        let (modelled, targets) = self.modelled(heeded.collect(), pool.rng);

        let pasts = if trials.len() < LED_BY_HISTORY || turn.is_multiple_of(2) { history.len() } else { 0 };
        let known: Vec<&Described> = modelled.iter().map(|trial| &trial.described).collect();
        let prior = Prior::new(grid, pasts, &known);
        // One more trial changes the settings less, and a step costs more, the more trials there are.
        let steps = (100 * self.unlearnt / targets.len().max(25)).min(30);
        if avoided.is_none() && steps > 0 && targets.iter().any(|&target| target != 0.0) {
            let inputs = prior.inputs(&known);
            (0..steps).for_each(|_| self.kernel.learn(&inputs, &targets));
            self.unlearnt = 0;
        }
        let pending = history.describe(pending.iter().map(|point| (point.clone(), grid.describe(point))), pasts);
        let inputs = prior.inputs(&known.into_iter().chain(&pending).collect::<Vec<_>>());

        let (kernel, daring, generations) = if avoided.is_some() {
            pool.add_random(DRAWS_ELSEWHERE);
            (&self.untaught, DARING_ELSEWHERE, 1)
        } else {
            let best: Vec<&Point> = modelled.iter().take(24).map(|trial| &trial.described.point).collect();
            let runners_up = runners_up.into_iter().take(16).map(|candidate| candidate.point);
            pool.add_near_and_far(&best, runners_up.chain(history.favourites.iter().cloned()));
            (&self.kernel, 1.0, 3)
        };
        let posterior = Posterior::new(kernel, &inputs, &targets);
        let mut rated: Vec<(f64, Candidate)> = Vec::new();
        for _ in 0..generations {
            // The most promising candidates so far are varied in their turn.
            let leaders: Vec<&Point> = rated.iter().take(8).map(|(_, candidate)| &candidate.point).collect();
            pool.add_offspring(&leaders, 40);
            let fresh = history.describe(pool.take(), pasts);
            let promises = posterior.promise(&prior.inputs(&fresh.iter().collect::<Vec<_>>()), daring);
            for (Described { point, features, .. }, promise) in fresh.into_iter().zip(promises) {
                rated.push((promise - pool.exclusions.suspicion(&features), Candidate { point, features, promise }));
            }
            rated.sort_by(|a, b| b.0.total_cmp(&a.0));
        }
        rated.into_iter().map(|(_, candidate)| candidate).collect()
    }

    /// The trials to model, best first, and their targets.
    fn modelled<'a>(&self, trials: Vec<&'a Trial>, rng: &mut SmallRng) -> (Vec<&'a Trial>, Vec<f64>) {
        let targets = targets(&trials.iter().map(|trial| &trial.outcome).collect::<Vec<_>>(), &self.weights(rng));
        let mut order: Vec<usize> = (0..targets.len()).collect();
        order.sort_by(|&a, &b| targets[a].total_cmp(&targets[b]));
        if order.len() > MOST_MODELLED {
            // The best, the latest, which keep it from repeating a mistake, and a sample of the rest.
            let rest = &mut order[MOST_MODELLED / 3..];
            rest.shuffle(rng);
            rest.sort_by_key(|&index| index + MOST_MODELLED / 3 < targets.len());
            order.truncate(MOST_MODELLED);
            order.sort_by(|&a, &b| targets[a].total_cmp(&targets[b]));
        }
        let (trials, targets) = order.into_iter().map(|index| (trials[index], targets[index])).unzip();
        (trials, standardised(targets))
    }

    /// The points of the `count` best trials.
    pub fn best<'a>(&self, trials: &'a [Trial], count: usize, rng: &mut SmallRng) -> Vec<&'a Point> {
        let (ranked, _) = self.modelled(trials.iter().collect(), rng);
        ranked.into_iter().take(count).map(|trial| &trial.described.point).collect()
    }

    /// Each ask aims at another part of the Pareto front.
    fn weights(&self, rng: &mut SmallRng) -> Vec<f64> {
        (0..self.objectives).map(|_| 1e-6 - (1.0 - rng.random::<f64>()).ln()).collect()
    }
}
