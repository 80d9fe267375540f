//! Generalised differential evolution 3. In each generation every member has a child. Of the two, one that is nowhere
//! worse survives alone; otherwise both do, and the population is cut back by fronts and crowding.

use std::collections::HashSet;

use rand::Rng;
use rand::seq::index::sample;
use trimtab_space::params::{Config, Outcome};

use crate::Ask;
use crate::ledger::{Ledger, Strategy};
use crate::pareto::{best_spread, dominates};

const MEMBERS_PER_OBJECTIVE: usize = 10;
/// The chance that a child's value comes from the mutant and not the parent.
const CROSSOVER: f64 = 0.5;
/// After this many children that are seen or not allowed, a random config stands in.
const TRIES: usize = 40;

pub(crate) struct Gde3 {
    objectives: usize,
    members: Vec<Config>,
    /// Each belongs to the member at its index, if there is one.
    children: Vec<Config>,
    /// How many of the told configs have had their chance to join.
    considered: usize,
}

impl Strategy for Gde3 {
    fn propose(&mut self, ledger: &mut Ledger) -> Ask {
        if self.children.len() == self.size() {
            if let Some(need) = ledger.needs(self.children.iter()) {
                return need;
            }
            self.select(ledger);
        } else if self.members.is_empty() && self.children.is_empty() {
            // A resumed search starts from the best that it was told of.
            self.select(ledger);
        }
        let child = (ledger.start.clone().filter(|start| !ledger.is_seen(start)))
            .or_else(|| (0..TRIES).find_map(|_| self.breed(ledger).filter(|child| !ledger.is_seen(child))))
            .or_else(|| ledger.any_unseen());
        self.children.extend(child.clone());
        child.map_or(Ask::Done, Ask::Try)
    }
}

impl Gde3 {
    pub fn new(objectives: usize) -> Gde3 {
        Gde3 { objectives: objectives.max(1), members: Vec::new(), children: Vec::new(), considered: 0 }
    }

    fn size(&self) -> usize {
        MEMBERS_PER_OBJECTIVE * self.objectives.min(3)
    }

    /// The next member's child: one other member moved by the difference of two more, crossed with the parent.
    fn breed(&self, ledger: &mut Ledger) -> Option<Config> {
        let parent = self.children.len();
        if self.members.len() < 4 {
            return None;
        }
        let mut point = ledger.point_of(self.members.get(parent)?);
        let others = sample(&mut ledger.rng, self.members.len() - 1, 3);
        let other = |at| &self.members[others.index(at) + usize::from(others.index(at) >= parent)];
        let [base, from, to] = [0, 1, 2].map(|at| ledger.point_of(other(at)));
        // Below a half, a difference could never flip a parameter with two values.
        let weight = ledger.rng.random_range(0.5..1.0);
        let certain = ledger.rng.random_range(0..point.len());
        for (axis, unit) in point.iter_mut().enumerate() {
            if axis == certain || ledger.rng.random_bool(CROSSOVER) {
                *unit = base[axis] + weight * (to[axis] - from[axis]);
            }
        }
        ledger.config_at(&point)
    }

    fn select(&mut self, ledger: &Ledger) {
        let costs = |config: &Config| match ledger.outcome(config) {
            Some(Outcome::Costs(costs)) if costs.len() == self.objectives => costs.clone(),
            _ => vec![f64::INFINITY; self.objectives],
        };
        let mut losers = HashSet::new();
        for (member, child) in self.members.iter().zip(&self.children) {
            let (old, new) = (costs(member), costs(child));
            if new == old || dominates(&new, &old) {
                losers.insert(member);
            } else if dominates(&old, &new) {
                losers.insert(child);
            }
        }
        // What has been told since the last generation is the children, and anything that was never asked for.
        let pool: Vec<&Config> =
            self.members.iter().chain(&ledger.told[self.considered..]).filter(|it| !losers.contains(it)).collect();
        let rows: Vec<_> = pool.iter().map(|config| costs(config)).collect();
        self.members = best_spread(&rows, self.size()).into_iter().map(|index| pool[index].clone()).collect();
        self.children.clear();
        self.considered = ledger.told.len();
    }
}
