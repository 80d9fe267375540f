//! A tree that loses the least time. A wrong answer counts for what it costs, so near ties do not shape it.

use anyhow::Result;
use trimtab_space::model::Feature::{self, *};
use trimtab_space::model::{Stage, Tree};

use super::Teacher;
use crate::folds::Folds;
use crate::grow::Plot;
use crate::lesson::Lesson;

/// The conditions of a launch.
pub const SITUATION: [Feature; 6] = [Carriable, Contended, Starved, Crowding, Warm, OpenSchedule];
/// The further features that a tree may use, from those that carry over to any program to those that may only tell
/// the training kernels apart.
const TIERS: [&[Feature]; 3] = [
    &[WorkNs, Phases],
    &[Iterations, Operations, ItemNs, Loops, Calls],
    &[Instructions, Float, Vector, Loads, Stores, Branches, Atomics],
];
/// Until the work is measured, these stand in for it.
const SIZE: [Feature; 3] = [Operations, Iterations, Loops];
const DEPTH: u32 = 7;
/// What a leaf must save, as a share of the time, unless a smaller or a larger tree proves better.
const PENALTIES: [f64; 3] = [0.001, 0.003, 0.0004];
/// A leaf needs one case in this many, as a few long launches beside other work can show anything.
const RAREST: usize = 100;
const FOLDS: usize = 4;
/// Another size, and more features, must save these shares of the time on what was left out, and lose in one fold at
/// most. Features must save more, as real programs differ from a corpus more than its own programs do.
const MARGINS: (f64, f64) = (0.001, 0.006);

pub struct LostTime;

/// The lesson's losses, ready to grow trees on `slots`.
pub fn plot(lesson: &Lesson, slots: &[u8]) -> Plot {
    let losses = lesson.examples.iter().flat_map(|example| example.losses.iter().map(|loss| loss * example.weight));
    Plot::of_losses(&lesson.rows(), slots, losses.collect())
}

impl Teacher for LostTime {
    fn teach(&self, lesson: &Lesson) -> Result<Tree<usize>> {
        let lesson = lesson.blurred();
        let size = if lesson.stage == Stage::First { &SIZE[..] } else { &[] };
        let tier = |last: usize| lesson.slots(&[&SITUATION, size, &TIERS[..=last].concat()[..]].concat(), last > 0);
        let mut tiers: Vec<_> = (0..TIERS.len()).map(tier).collect();
        let mut plot = plot(&lesson, &tiers[TIERS.len() - 1]);
        plot.least_rows = lesson.examples.len().div_ceil(RAREST);
        tiers.dedup();

        let cases: Vec<_> = lesson.examples.iter().map(|example| example.case).collect();
        let folds = Folds::new(&cases, FOLDS);
        let mut best = ([f64::MAX; FOLDS], &tiers[0], PENALTIES[0]);
        for slots in &tiers {
            let mut losses = [[0.0; FOLDS]; PENALTIES.len()];
            for fold in 0..folds.count {
                let (unseen, seen): (Vec<_>, Vec<_>) = (0..cases.len()).partition(|&row| folds.of(cases[row]) == fold);
                let grown = plot.grow(&seen, slots, DEPTH);
                for (loss, penalty) in losses.iter_mut().zip(PENALTIES) {
                    loss[fold] = plot.loss(&plot.polish(grown.clone(), &seen, slots, penalty), &unseen);
                }
            }
            for (loss, penalty) in losses.into_iter().zip(PENALTIES) {
                let gains: [f64; FOLDS] = std::array::from_fn(|fold| best.0[fold] - loss[fold]);
                let margin = if slots == best.1 { MARGINS.0 } else { MARGINS.1 };
                if gains.iter().sum::<f64>() > margin && gains.iter().filter(|&&gain| gain < 0.0).count() <= 1 {
                    best = (loss, slots, penalty);
                }
            }
        }
        Ok(plot.tree(best.1, DEPTH, best.2))
    }
}
