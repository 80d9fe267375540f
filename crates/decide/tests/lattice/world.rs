//! Made-up costs, and a noisy machine to run them on.

use std::collections::HashSet;
use trimtab_decide::lattice::{Axis, Chooser, Point, Shape};

pub const fn variants(len: u64) -> Axis {
    Axis { len, ordered: false }
}

pub const fn range(len: u64) -> Axis {
    Axis { len, ordered: true }
}

pub struct Problem {
    pub name: &'static str,
    pub axes: &'static [Axis],
    /// The true cost, from the positions and the number of the run.
    pub cost: fn(&[f64], usize) -> f64,
    /// The least true cost, from the number of the run.
    pub least: fn(usize) -> f64,
}

#[derive(Clone, Copy)]
pub struct Machine {
    /// The standard deviation of the logarithm of a cost.
    pub noise: f64,
    /// The share of runs that take 20 times as long.
    pub outliers: f64,
    /// What the first run of each variant is multiplied by, and the first after any other switch.
    pub first_run: f64,
    pub switch: f64,
}

pub const QUIET: Machine = Machine { noise: 0.0, outliers: 0.0, first_run: 1.0, switch: 1.0 };
pub const NOISY: Machine = Machine { noise: 0.1, outliers: 0.03, first_run: 10.0, switch: 1.3 };

pub struct History {
    pub points: Vec<Point>,
    /// The true cost of each run, cold or not, and the least that it could have been.
    costs: Vec<(f64, f64)>,
    /// The same for the point that was thought best at each run.
    bests: Vec<(f64, f64)>,
    pub first_settled: usize,
}

impl History {
    /// The share by which these runs cost more than the best choice with hindsight.
    pub fn regret(&self, runs: std::ops::Range<usize>) -> f64 {
        let (cost, least) = self.costs[runs].iter().fold((0.0, 0.0), |sum, run| (sum.0 + run.0, sum.1 + run.1));
        cost / least - 1.0
    }

    /// The share by which the point thought best at `run` costs more than the true best.
    pub fn gap(&self, run: usize) -> f64 {
        self.bests[run].0 / self.bests[run].1 - 1.0
    }
}

pub fn simulate(problem: &Problem, machine: Machine, seed: u64, runs: usize) -> History {
    let shape = Shape::new(problem.axes).unwrap();
    let mut state = (seed + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let mut uniform = move || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 11) as f64 / (1u64 << 53) as f64
    };
    let true_cost = |point, run| {
        let mut positions = [0.0; 8];
        (0..problem.axes.len()).for_each(|axis| positions[axis] = shape.position(point, axis) as f64);
        (problem.cost)(&positions, run)
    };
    let mut chooser = Chooser::new(&shape, Point(0));
    let mut warm = HashSet::new();
    let mut history = History { points: Vec::new(), costs: Vec::new(), bests: Vec::new(), first_settled: 0 };
    for run in 0..runs {
        let point = chooser.ask();
        let mut cost = true_cost(point, run);
        if history.points.last() != Some(&point) {
            let variant = if problem.axes[0].ordered { 0 } else { shape.position(point, 0) };
            cost *= if warm.insert(variant) { machine.first_run } else { machine.switch };
        }
        let normal = (uniform() + uniform() + uniform() - 1.5) * 2.0;
        let seen = cost * (machine.noise * normal).exp() * if uniform() < machine.outliers { 20.0 } else { 1.0 };
        chooser.tell(&shape, point, seen);
        let least = (problem.least)(run);
        history.points.push(point);
        history.costs.push((cost, least));
        history.bests.push((true_cost(chooser.best(), run), least));
        history.first_settled += usize::from(!chooser.has_searched());
    }
    history
}
