//! Gathers the untried points that the model chooses among.

use std::collections::HashSet;

use rand::Rng;
use rand::rngs::SmallRng;
use rand::seq::{IndexedRandom, SliceRandom};

use super::axis::INACTIVE;
use super::exclusions::Exclusions;
use super::grid::{Grid, Point};
use crate::sampler::anywhere;

/// A pool holds no point twice, and none that was tried or that the space forbids.
pub struct Pool<'a> {
    grid: &'a Grid,
    pub exclusions: &'a Exclusions,
    tried: &'a HashSet<Point>,
    pub rng: &'a mut SmallRng,
    offered: HashSet<Point>,
    fresh: Vec<(Point, Vec<f32>)>,
}

impl<'a> Pool<'a> {
    pub fn new(grid: &'a Grid, exclusions: &'a Exclusions, tried: &'a HashSet<Point>, rng: &'a mut SmallRng) -> Self {
        Pool { grid, exclusions, tried, rng, offered: HashSet::with_capacity(512), fresh: Vec::new() }
    }

    /// The points added since the last call, with their features.
    pub fn take(&mut self) -> Vec<(Point, Vec<f32>)> {
        std::mem::take(&mut self.fresh)
    }

    /// False if the point breaks a stated constraint.
    fn add(&mut self, point: Point) -> bool {
        let Some(point) = self.grid.settle(point, self.rng) else { return false };
        if !self.tried.contains(&point) && self.offered.insert(point.clone()) {
            let features = self.grid.describe(&point);
            self.fresh.push((point, features));
        }
        true
    }

    /// Adds a point, or one near it that is less likely to be excluded and has the same value on axis `kept`. This is
    /// how a move within a one-hot group is found.
    fn add_mended(&mut self, mut point: Point, kept: Option<usize>) {
        for _ in 0..6 {
            let features = self.grid.describe(&point);
            let suspicion = self.exclusions.suspicion(&features);
            if suspicion == 0.0 || self.rng.random_bool(0.5 * (-suspicion).exp()) {
                break;
            }
            let culprits = self.exclusions.culprits(&features).into_iter().map(|feature| self.grid.features[feature].1);
            let axes: Vec<usize> = culprits.filter(|&axis| Some(axis) != kept).collect();
            let Some(&axis) = axes.choose(self.rng) else { break };
            point[axis] = self.grid.axes[axis].change(point[axis], self.rng);
        }
        if !self.add(point.clone()) {
            // Under a stated constraint, one change often needs a second, or the same value elsewhere.
            let other = self.rng.random_range(0..point.len());
            let twin = kept.filter(|&kept| point[kept] != INACTIVE && self.rng.random());
            let copied = twin.and_then(|kept| self.grid.axes[other].code_of(&self.grid.axes[kept].value(point[kept])));
            point[other] = copied.unwrap_or_else(|| self.grid.axes[other].change(point[other], self.rng));
            self.add(point);
        }
    }

    /// Adds the usual mixture: points near the `best`, which come best first, the `proposed` ones, and random ones.
    pub fn add_near_and_far(&mut self, best: &[&Point], proposed: impl Iterator<Item = Point>) {
        if let Some(best) = best.first() {
            self.add_neighbours(best, 64);
        }
        for point in proposed {
            self.add(point);
        }
        self.add_offspring(best, 64);
        self.add_exchanges(&best[..best.len().min(3)], 16);
        self.add_random(48);
    }

    pub fn add_random(&mut self, count: usize) {
        let before = self.fresh.len();
        for _ in 0..count {
            let mut point = self.grid.draw(self.rng);
            if self.exclusions.streak() >= 16 {
                // Where even draws keep being excluded, the switches may be in groups that allow few to be on.
                let off = self.rng.random();
                for (code, _) in point.iter_mut().zip(&self.grid.axes).filter(|(_, axis)| axis.few() == Some(2)) {
                    *code *= u64::from(!self.rng.random_bool(off));
                }
            }
            self.add_mended(point, None);
        }
        // Draws seldom meet tight constraints, which a walk meets one parameter at a time.
        for _ in self.fresh.len() - before..count.div_ceil(8) {
            if let Some(point) = anywhere(&self.grid.space, 400, self.rng).and_then(|it| self.grid.point_of(&it)) {
                self.add(point);
            }
        }
    }

    /// Adds up to `count` points that differ from `centre` in one parameter.
    fn add_neighbours(&mut self, centre: &Point, count: usize) {
        let mut moves = Vec::new();
        for (index, axis) in self.grid.axes.iter().enumerate().filter(|&(index, _)| centre[index] != INACTIVE) {
            match axis.few().filter(|&values| values <= 20) {
                Some(values) => moves.extend((0..values).filter(|&c| c != centre[index]).map(|code| (index, code))),
                None => moves.extend((0..12).map(|_| (index, axis.change(centre[index], self.rng)))),
            }
        }
        moves.shuffle(self.rng);
        for (axis, code) in moves.into_iter().take(count) {
            let mut point = centre.clone();
            point[axis] = code;
            if self.exclusions.suspicion(&self.grid.describe(&point)) > 0.0 {
                self.add(point.clone());
            }
            self.add_mended(point, Some(axis));
        }
    }

    /// Adds copies of `parents` in which two parameters have exchanged values, or else one has changed. It pays no
    /// heed to the rules learnt from exclusions, and so can disprove them.
    pub fn add_exchanges(&mut self, parents: &[&Point], count: usize) {
        for _ in 0..count {
            let Some(&parent) = parents.choose(self.rng) else { return };
            let (axes, mut point) = (&self.grid.axes, parent.clone());
            let first = self.rng.random_range(0..point.len());
            let is_alike = |other: usize| axes[first].few().is_some() && axes[other].few() == axes[first].few();
            let others: Vec<usize> = (0..point.len()).filter(|&i| is_alike(i) && point[i] != point[first]).collect();
            match others.choose(self.rng) {
                Some(&second) => point.swap(first, second),
                None => point[first] = axes[first].change(point[first], self.rng),
            }
            self.add(point);
        }
    }

    /// Adds changed and crossed copies of `parents`, most often of the first ones.
    pub fn add_offspring(&mut self, parents: &[&Point], count: usize) {
        if parents.is_empty() {
            return;
        }
        let pick = |rng: &mut SmallRng| {
            let rank = (parents.len() as f64 + 1.0).powf(rng.random()) as usize;
            parents[rank.min(parents.len()) - 1]
        };
        for _ in 0..count {
            let mut point = pick(self.rng).clone();
            if self.rng.random_bool(0.2) {
                for (code, &other) in point.iter_mut().zip(pick(self.rng)) {
                    *code = if self.rng.random() { other } else { *code };
                }
            }
            let changed = loop {
                let axis = self.rng.random_range(0..point.len());
                point[axis] = self.grid.axes[axis].change(point[axis], self.rng);
                if self.rng.random_bool(0.55) {
                    break axis;
                }
            };
            self.add_mended(point, Some(changed));
        }
    }
}
