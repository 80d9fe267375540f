//! The co-running method: a network with one hidden layer, from static code features and live load to a thread count.

use anyhow::Result;
use trimtab_space::model::Feature::{self, *};
use trimtab_space::model::Tree;

use super::{SEED, Teacher, distil, foregone, labelled, table};
use crate::grow::least;
use crate::learners::Learner;
use crate::lesson::Lesson;

/// The paper's, with the free cores for its count of other programs' threads. It has nothing on a launch's size.
const FEATURES: [Feature; 11] =
    [Instructions, Loads, Stores, Branches, Cores, Free, Contended, Starved, Runnable, Load1, Load5];
const MOST_ROWS: usize = 1000;

pub struct CoRunning;

impl Teacher for CoRunning {
    fn teach(&self, lesson: &Lesson) -> Result<Tree<usize>> {
        // Each thread count is represented by the first action that has it.
        let actions = &lesson.actions;
        let is_first = |&index: &usize| actions[..index].iter().all(|other| other.share != actions[index].share);
        let counts: Vec<_> = (0..actions.len()).filter(is_first).collect();
        let best = |losses: &[f32]| least(&counts.iter().map(|&action| losses[action]).collect::<Vec<_>>()) as u32;
        let labels: Vec<_> = lesson.examples.iter().map(|example| Some(best(&example.losses))).collect();

        let slots = lesson.slots(&FEATURES, false);
        let training = labelled(lesson, &slots, &labels, MOST_ROWS);
        if let Some(label) = foregone(&training) {
            return Ok(Tree::of(counts[label as usize]));
        }
        let predicted = Learner::Network.fit(&training, SEED)?.predict(&table(&lesson.rows(), &slots));
        Ok(distil(lesson, &slots, &predicted.into_iter().map(|label| counts[label as usize]).collect::<Vec<_>>()))
    }
}
