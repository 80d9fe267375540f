//! Which point challenges a settled best.

use super::moves::{jump, vary};
use super::{Point, Shape, random::Random};

const REMEMBERED: usize = 32;
const MOST_DRAWS: usize = 16;

/// What the latest challengers cost, as multiples of the best.
#[derive(Clone, Default)]
pub struct Retrials {
    ratios: Vec<(Point, f64)>,
}

impl Retrials {
    pub fn note(&mut self, point: Point, ratio: f64) {
        self.ratios.retain(|&(known, _)| known != point);
        if self.ratios.len() == REMEMBERED {
            self.ratios.remove(0);
        }
        self.ratios.push((point, ratio));
    }

    /// The nearest losers, which one unlucky reading may have beaten.
    pub fn runners_up(&self, best: Point) -> Vec<Point> {
        let mut near: Vec<_> = self.ratios.iter().filter(|&&(point, ratio)| point != best && ratio < 2.5).collect();
        near.sort_by(|a, b| a.1.total_cmp(&b.1));
        near.iter().take(3).map(|&&(point, _)| point).collect()
    }

    /// Mostly moves one axis, sometimes two, and now and then jumps anywhere. Dear points are drawn less often, so that
    /// one of them cannot use up the budget of all.
    pub fn draw(&self, shape: &Shape, best: Point, random: &mut Random) -> Option<Point> {
        for _ in 0..MOST_DRAWS {
            let eighths = random.pick(&[9, 10, 12, 12, 16, 16, 24]);
            let point = match random.below(20) {
                0 => jump(shape, best, random),
                1..6 => vary(shape, best, 2, eighths, random),
                _ => vary(shape, best, 1, eighths, random),
            };
            let ratio = self.ratios.iter().find(|&&(known, _)| known == point).map_or(1.0, |&(_, ratio)| ratio);
            if point != best && random.chance((1.0 / (ratio * ratio.sqrt())).max(0.002)) {
                return Some(point);
            }
        }
        None
    }
}
