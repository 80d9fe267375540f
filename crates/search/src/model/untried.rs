//! Finds an untried point where drawing a few does not: in a space that is nearly used up or tightly constrained.

use std::collections::HashSet;

use rand::Rng;
use rand::rngs::SmallRng;
use trimtab_space::params::{Order, Step, Walk};

use super::grid::{Grid, Point};

/// The first allowed point of a new walk, which lies anywhere in the space, if it comes within so many steps.
pub fn anywhere(grid: &Grid, mut steps: u64, rng: &mut SmallRng) -> Option<Point> {
    match grid.space.walk(Order::Shuffled { seed: rng.random() }).advance(&mut steps) {
        Step::Found(config) => grid.point_of(&config),
        Step::Paused | Step::Finished => None,
    }
}

pub struct Untried {
    /// Goes through the whole space once, so that no config is missed.
    walk: Walk,
}

impl Untried {
    pub fn new(grid: &Grid, rng: &mut SmallRng) -> Untried {
        Untried { walk: grid.space.walk(Order::Shuffled { seed: rng.random() }) }
    }

    pub fn find(&mut self, grid: &Grid, tried: &HashSet<Point>, rng: &mut SmallRng) -> Option<Point> {
        let is_new = |point: &Point| !tried.contains(point);
        let scattered = (0..4).find_map(|_| anywhere(grid, 5_000, rng).filter(is_new));
        scattered.or_else(|| grid.point_of(grid.space.example()).filter(is_new)).or_else(|| {
            let mut steps = Walk::PATIENCE;
            loop {
                let Step::Found(config) = self.walk.advance(&mut steps) else { return None };
                if let Some(point) = grid.point_of(&config).filter(is_new) {
                    return Some(point);
                }
            }
        })
    }
}
