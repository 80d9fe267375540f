//! Makes sure that each side of a switch, and each of a few categories, is tried at least once.
//!
//! A value that is allowed only in rare company is excluded so often that the learnt rules come to forbid it.

use std::collections::HashSet;

use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;

use super::axis::Feature;
use super::grid::{Grid, Point};

const MOST_CATEGORIES: u64 = 8;
/// A value is given up after this many attempts.
const ATTEMPTS: usize = 24;

struct Wanted {
    axis: usize,
    code: u64,
    attempts: usize,
}

pub struct Unseen(Vec<Wanted>);

impl Unseen {
    pub fn new(grid: &Grid) -> Unseen {
        let unordered = grid.features.iter().filter(|(kind, _)| *kind == Feature::Identity);
        let values = unordered.flat_map(|&(_, axis)| {
            let count = grid.axes[axis].few().filter(|&count| count <= MOST_CATEGORIES).unwrap_or(0);
            (0..count).map(move |code| Wanted { axis, code, attempts: 0 })
        });
        Unseen(values.collect())
    }

    /// Notes a point that was not excluded.
    pub fn see(&mut self, point: &Point) {
        self.0.retain(|wanted| point[wanted.axis] != wanted.code);
    }

    pub fn wants_any(&self) -> bool {
        self.0.iter().any(|wanted| wanted.attempts < ATTEMPTS)
    }

    /// An untried copy of one of `parents` with a value that no trial has had and no pending ask has.
    pub fn propose(
        &mut self,
        grid: &Grid,
        parents: &[&Point],
        pending: &[Point],
        tried: &HashSet<Point>,
        rng: &mut SmallRng,
    ) -> Option<Point> {
        for wanted in self.0.iter_mut().filter(|w| pending.iter().all(|point| point[w.axis] != w.code)) {
            while wanted.attempts < ATTEMPTS {
                let mut point = (*parents.choose(rng)?).clone();
                // In a one-hot group, the switch that was on must take this one's place.
                let is_alike = |other: usize| grid.axes[other].few() == grid.axes[wanted.axis].few();
                let holders: Vec<usize> =
                    (0..point.len()).filter(|&i| is_alike(i) && point[i] == wanted.code).collect();
                match holders.choose(rng).filter(|_| !wanted.attempts.is_multiple_of(4)) {
                    Some(&holder) => point.swap(holder, wanted.axis),
                    None => point[wanted.axis] = wanted.code,
                }
                wanted.attempts += 1;
                let is_useful = |point: &Point| point[wanted.axis] == wanted.code && !tried.contains(point);
                if let Some(point) = grid.settle(point, rng).filter(is_useful) {
                    return Some(point);
                }
            }
        }
        None
    }
}
