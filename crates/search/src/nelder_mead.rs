//! The Nelder-Mead simplex, in the unit cube. A point stands for the config that it falls on, and one that the space
//! does not allow is as bad as a failure.

use std::collections::HashSet;

use rand::Rng;
use trimtab_space::params::Config;

use crate::Ask;
use crate::ledger::{Ledger, Point, Score, Strategy};

/// A simplex mostly wants one outcome at a time, so more are started to keep parallel jobs busy.
const MOST_SIMPLICES: usize = 16;
/// A simplex has collapsed when it is this narrow, or has gone this many moves without meeting a new config.
const LEAST_WIDTH: f64 = 1e-3;
const MOST_IDLE_MOVES: usize = 12;

#[derive(Default)]
pub(crate) struct NelderMead {
    simplices: Vec<Simplex>,
    started: usize,
}

impl Strategy for NelderMead {
    fn propose(&mut self, ledger: &mut Ledger) -> Ask {
        loop {
            let mut index = 0;
            while index < self.simplices.len() {
                match self.simplices[index].propose(ledger) {
                    Ask::Try(config) => return Ask::Try(config),
                    Ask::Wait => index += 1,
                    Ask::Done => drop(self.simplices.remove(index)),
                }
            }
            if self.simplices.len() == MOST_SIMPLICES {
                return Ask::Wait;
            }
            // Every other one starts at an unseen config, so this loop ends.
            let best = || ledger.told.iter().min_by(|a, b| ledger.score(a).order(&ledger.score(b)));
            let known = self.started.is_multiple_of(2).then(|| best().or(ledger.start.as_ref()).cloned()).flatten();
            self.started += 1;
            let Some(origin) = known.or_else(|| ledger.any_unseen()) else { return Ask::Done };
            self.simplices.push(Simplex::around(origin.clone(), ledger));
            if !ledger.is_seen(&origin) {
                return Ask::Try(origin);
            }
        }
    }
}

#[derive(Clone)]
struct Vertex {
    point: Point,
    config: Option<Config>,
}

impl Vertex {
    fn at(mut point: Point, ledger: &Ledger) -> Vertex {
        point.iter_mut().for_each(|unit| *unit = unit.clamp(0.0, 1.0));
        Vertex { config: ledger.config_at(&point), point }
    }

    /// The vertex a share of the way from one point to another.
    fn along(from: &[f64], to: &[f64], share: f64, ledger: &Ledger) -> Vertex {
        Vertex::at(from.iter().zip(to).map(|(from, to)| from + share * (to - from)).collect(), ledger)
    }

    fn score(&self, ledger: &Ledger) -> Score {
        self.config.as_ref().map_or(Score::Worst, |config| ledger.score(config))
    }
}

/// What a simplex is waiting to learn.
enum Move {
    /// All its vertices are new.
    Spread,
    Reflect(Vertex),
    Expand {
        reflected: Vertex,
        expanded: Vertex,
    },
    Contract {
        to_beat: Score,
        contracted: Vertex,
    },
}

struct Simplex {
    /// Best first, except in [`Move::Spread`].
    vertices: Vec<Vertex>,
    next: Move,
    met: HashSet<Config>,
    idle_moves: usize,
}

impl Simplex {
    fn around(origin: Config, ledger: &mut Ledger) -> Simplex {
        let point = ledger.point_of(&origin);
        let mut vertices = vec![Vertex { point: point.clone(), config: Some(origin) }];
        for (axis, parameter) in ledger.space.parameters().iter().enumerate() {
            let count = parameter.domain.count().unwrap_or(u128::MAX);
            if count > 1 {
                // Towards the middle, and far enough to reach another value.
                let reach = ledger.rng.random_range(0.2..0.5f64).max(1.0 / count as f64);
                let mut moved = point.clone();
                moved[axis] += reach.copysign(0.5 - point[axis]);
                vertices.push(Vertex::at(moved, ledger));
            }
        }
        Simplex { vertices, next: Move::Spread, met: HashSet::new(), idle_moves: 0 }
    }

    /// `Done` once it has collapsed.
    fn propose(&mut self, ledger: &Ledger) -> Ask {
        loop {
            let wanted = match &self.next {
                Move::Spread => &self.vertices[..],
                Move::Reflect(vertex)
                | Move::Expand { expanded: vertex, .. }
                | Move::Contract { contracted: vertex, .. } => std::slice::from_ref(vertex),
            };
            let configs = wanted.iter().filter_map(|vertex| vertex.config.as_ref());
            if let Some(need) = ledger.needs(configs.clone()) {
                return need;
            }
            let before = self.met.len();
            self.met.extend(configs.cloned());
            self.idle_moves = if self.met.len() > before { 0 } else { self.idle_moves + 1 };
            if self.idle_moves > MOST_IDLE_MOVES || self.width() < LEAST_WIDTH {
                return Ask::Done;
            }
            self.next = self.make_move(ledger);
        }
    }

    fn make_move(&mut self, ledger: &Ledger) -> Move {
        let last = self.vertices.len() - 1;
        match std::mem::replace(&mut self.next, Move::Spread) {
            Move::Spread => {}
            Move::Reflect(reflected) => {
                let [best, second_worst, worst] = [0, last - 1, last].map(|index| self.vertices[index].score(ledger));
                let score = reflected.score(ledger);
                if score < best {
                    return Move::Expand { reflected, expanded: self.towards_worst(-2.0, ledger) };
                }
                if score >= second_worst {
                    let (to_beat, share) = if score < worst { (score, -0.5) } else { (worst, 0.5) };
                    return Move::Contract { to_beat, contracted: self.towards_worst(share, ledger) };
                }
                self.vertices[last] = reflected;
            }
            Move::Expand { reflected, expanded } => {
                self.vertices[last] =
                    if expanded.score(ledger) < reflected.score(ledger) { expanded } else { reflected };
            }
            Move::Contract { to_beat, contracted } if contracted.score(ledger) < to_beat => {
                self.vertices[last] = contracted;
            }
            Move::Contract { .. } => {
                for index in 1..=last {
                    self.vertices[index] =
                        Vertex::along(&self.vertices[0].point, &self.vertices[index].point, 0.5, ledger);
                }
                return Move::Spread;
            }
        }
        self.vertices.sort_by(|a, b| a.score(ledger).order(&b.score(ledger)));
        Move::Reflect(self.towards_worst(-1.0, ledger))
    }

    /// The vertex a share of the way from the middle of the others to the worst.
    fn towards_worst(&self, share: f64, ledger: &Ledger) -> Vertex {
        let (worst, others) = self.vertices.split_last().expect("a simplex has vertices");
        let mean = |axis: usize| others.iter().map(|vertex| vertex.point[axis]).sum::<f64>() / others.len() as f64;
        Vertex::along(&(0..worst.point.len()).map(mean).collect::<Point>(), &worst.point, share, ledger)
    }

    fn width(&self) -> f64 {
        let pairs = self.vertices.iter().flat_map(|vertex| vertex.point.iter().zip(&self.vertices[0].point));
        pairs.map(|(a, b)| (a - b).abs()).fold(0.0, f64::max)
    }
}
