//! Ways to get from one point to another.

use super::{Point, Shape, random::Random};

/// The position `eighths`/8 times as far along its axis as `at`, or that many times nearer. It differs from `at`
/// unless the axis ends there. Sizes tend to matter by their ratio.
pub fn scaled(at: u64, len: u64, eighths: u64, is_up: bool) -> u64 {
    let (size, eighths) = (u128::from(at) + 1, u128::from(eighths));
    let to = if is_up { (size * eighths / 8).max(size + 1) } else { (size * 8 / eighths).min(size - 1) };
    (to.clamp(1, u128::from(len)) - 1) as u64
}

/// Even steps, and geometric ones below them.
pub fn spanning(len: u64) -> Vec<u64> {
    let octaves = len.ilog2();
    let even = (1..=4).map(|quarter| (u128::from(len - 1) * quarter / 4) as u64);
    let geometric = (1..octaves.saturating_sub(3)).rev().step_by(octaves.div_ceil(6).max(2) as usize);
    even.chain(geometric.map(|octave| (1 << octave) - 1)).chain([len / 8]).collect()
}

/// Moves `count` axes at random. Ordered ones are scaled alike, which follows a valley along their ratio or product.
pub fn vary(shape: &Shape, from: Point, count: usize, eighths: u64, random: &mut Random) -> Point {
    let mut axes = shape.free().to_vec();
    (0..count.min(axes.len())).fold(from, |point, _| {
        let axis = axes.swap_remove(random.below(axes.len() as u64) as usize);
        let (at, len) = (shape.position(point, axis), shape.axis(axis).len);
        let to = if shape.axis(axis).ordered {
            scaled(at, len, eighths, at == 0 || (at < len - 1 && random.chance(0.5)))
        } else {
            let other = random.below(len - 1);
            other + u64::from(other >= at)
        };
        shape.moved(point, axis, to)
    })
}

/// Any point that obeys the pins.
pub fn jump(shape: &Shape, from: Point, random: &mut Random) -> Point {
    shape.free().iter().fold(from, |point, &axis| shape.moved(point, axis, random.below(shape.axis(axis).len)))
}
