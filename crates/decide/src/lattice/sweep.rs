//! Which points a search reads, round by round: one axis at a time until none moves, then two at a time.

use super::moves::{scaled, spanning, vary};
use super::{Point, Shape, random::Random};

/// A lattice of several axes and no more points than this is read whole, which no interaction can mislead.
const SMALL_LATTICE: u64 = 24;
/// An ordered axis of no more values than this is read whole.
const SHORT_AXIS: u64 = 10;
const MOST_PAIRS: usize = 16;
/// Ends a search that noise or drift keeps moving.
const MOST_PASSES: usize = 6;

#[derive(Clone)]
pub struct Sweep {
    /// Whether the first pass spans each ordered axis. Other passes start near the best.
    is_wide: bool,
    lines_begun: usize,
    /// Lines in a row that left the best where it was, with the one that put it there.
    quiet_lines: usize,
    began_at: Point,
    stage: Stage,
}

#[derive(Clone)]
enum Stage {
    Start,
    Whole,
    /// `read` holds the positions read so far, in order.
    Line {
        axis: usize,
        read: Vec<u64>,
    },
    Pairs,
}

impl Sweep {
    pub fn new(is_wide: bool) -> Sweep {
        Sweep { is_wide, lines_begun: 0, quiet_lines: 0, began_at: Point(0), stage: Stage::Start }
    }

    /// The next candidates, or `None` at the end. `was_flat` says that the last ones all cost about what the best does.
    pub fn next_round(
        &mut self,
        shape: &Shape,
        best: Point,
        was_flat: bool,
        random: &mut Random,
    ) -> Option<Vec<Point>> {
        let free = shape.free();
        let has_moved = best != self.began_at;
        match &mut self.stage {
            Stage::Start if free.is_empty() => return None,
            Stage::Start if free.len() > 1 && shape.size() <= SMALL_LATTICE => {
                self.stage = Stage::Whole;
                return Some(all_others(shape, best));
            }
            Stage::Start => {}
            Stage::Whole => return None,
            Stage::Pairs if !has_moved => return None,
            Stage::Pairs => self.quiet_lines = 0,
            Stage::Line { axis, read } => {
                let closer = closer_positions(read, shape.position(best, *axis), shape.axis(*axis).len);
                if !was_flat && !closer.is_empty() {
                    read.extend(&closer);
                    read.sort_unstable();
                    return Some(closer.iter().map(|&to| shape.moved(best, *axis, to)).collect());
                }
                self.quiet_lines = if has_moved { 1 } else { self.quiet_lines + 1 };
            }
        }
        self.began_at = best;
        if self.quiet_lines == free.len() || self.lines_begun >= MOST_PASSES * free.len() {
            let is_worthwhile = free.len() > 1 && !matches!(self.stage, Stage::Pairs);
            self.stage = Stage::Pairs;
            return is_worthwhile.then(|| pairs(shape, best, random));
        }
        Some(self.begin_line(shape, best))
    }

    fn begin_line(&mut self, shape: &Shape, best: Point) -> Vec<Point> {
        let free = shape.free();
        let axis = free[self.lines_begun % free.len()];
        let (at, len) = (shape.position(best, axis), shape.axis(axis).len);
        let mut read = if !shape.axis(axis).ordered {
            (0..len).collect()
        } else if !self.is_wide || self.lines_begun >= free.len() {
            [false, true].map(|is_up| scaled(at, len, 16, is_up)).to_vec()
        } else if len <= SHORT_AXIS {
            (0..len).collect()
        } else {
            spanning(len)
        };
        read.push(at);
        read.sort_unstable();
        read.dedup();
        let round = read.iter().rev().filter(|&&to| to != at).map(|&to| shape.moved(best, axis, to)).collect();
        self.lines_begun += 1;
        self.stage = Stage::Line { axis, read };
        round
    }
}

fn all_others(shape: &Shape, best: Point) -> Vec<Point> {
    let mut points = vec![best];
    for &axis in shape.free() {
        let line = |point| (0..shape.axis(axis).len).map(move |to| shape.moved(point, axis, to));
        points = points.into_iter().flat_map(line).collect();
    }
    points.retain(|&point| point != best);
    points
}

/// Halves the gaps on both sides of `at`. Where nothing was read on one side, it strides out that way.
fn closer_positions(read: &[u64], at: u64, len: u64) -> Vec<u64> {
    let below = read.iter().rev().find(|&&position| position < at).map(|position| at - position);
    let above = read.iter().find(|&&position| position > at).map(|position| position - at);
    let step = |gap: Option<u64>, other: Option<u64>| match gap {
        Some(gap) => gap / 2,
        None => other.unwrap_or(1).saturating_mul(2),
    };
    let sides = [at.saturating_sub(step(below, above)), at.saturating_add(step(above, below)).min(len - 1)];
    sides.into_iter().filter(|&position| position != at).collect()
}

/// Moves of two axes at once, which follow a slanting valley, or find a variant that needs other sizes.
fn pairs(shape: &Shape, best: Point, random: &mut Random) -> Vec<Point> {
    let (ordered, unordered): (Vec<usize>, Vec<usize>) =
        shape.free().iter().partition(|&&axis| shape.axis(axis).ordered);
    let mut points = Vec::new();
    // Many draws repeat in a small lattice, and then cover it.
    for _ in 0..4 * MOST_PAIRS {
        let eighths = random.pick(&[12, 16, 32]);
        let mut point = vary(shape, best, 2, eighths, random);
        if unordered.iter().any(|&axis| shape.position(point, axis) != shape.position(best, axis)) {
            for &axis in ordered.iter().filter(|&&axis| shape.axis(axis).len > SHORT_AXIS) {
                if shape.position(point, axis) != shape.position(best, axis) {
                    point = shape.moved(point, axis, random.pick(&spanning(shape.axis(axis).len)));
                }
            }
        }
        if points.len() < MOST_PAIRS && !points.contains(&point) {
            points.push(point);
        }
    }
    points
}
