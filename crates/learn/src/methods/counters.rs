//! The counters method: for each part of an action, a voting ensemble on the features that come before the knee.
//!
//! Counters are read for one launch of a region only, so they serve to recognise it, and these models go without.

use anyhow::Result;
use trimtab_space::model::{Action, Feature, Tree};

use super::{SEED, Teacher, distil, foregone, labelled, table};
use crate::learners::{Classifier, Ensemble, reduce};
use crate::lesson::{Example, Lesson};

const MOST_FEATURES: usize = 7;
const MOST_ROWS: usize = 400;
/// Whether two actions agree in the threads; in the waiting and placement; and in the schedule and chunk.
const PARTS: [fn(&Action, &Action) -> bool; 3] =
    [|a, b| a.share == b.share, |a, b| (a.wait, a.placement) == (b.wait, b.placement), |a, b| a.grain == b.grain];

pub struct Counters;

impl Teacher for Counters {
    fn teach(&self, lesson: &Lesson) -> Result<Tree<usize>> {
        let (actions, all_slots) = (&lesson.actions, lesson.slots(Feature::ALL, true));
        let (mut used, mut votes) = (Vec::new(), Vec::new());
        for (part, agree) in PARTS.iter().enumerate() {
            // A value of the part is named by the first action that has it.
            let label = |example: &Example| {
                let best = &actions[example.best()];
                let matters = part == 0 || best.resolve(lesson.door, &example.features).config.threads > 1;
                actions.iter().position(|action| agree(action, best)).filter(|_| matters).map(|index| index as u32)
            };
            let training =
                labelled(lesson, &all_slots, &lesson.examples.iter().map(label).collect::<Vec<_>>(), MOST_ROWS);
            if let Some(label) = foregone(&training) {
                votes.push(vec![label; lesson.examples.len()]);
                continue;
            }
            let columns = reduce(&training, MOST_FEATURES, SEED)?.columns;
            let slots: Vec<_> = columns.iter().map(|&column| all_slots[column]).collect();
            votes.push(Ensemble::fit(&training.select(&columns), SEED)?.predict(&table(&lesson.rows(), &slots)));
            used.extend(slots);
        }
        used.sort_unstable();
        used.dedup();
        // Not every combination of parts is an action, so earlier parts have the say.
        let closest = |row: usize| {
            let agreement = |&index: &usize| {
                [0, 1, 2].map(|part| PARTS[part](&actions[index], &actions[votes[part][row] as usize]))
            };
            (0..actions.len()).rev().max_by_key(agreement).unwrap_or(0)
        };
        Ok(distil(lesson, &used, &(0..lesson.examples.len()).map(closest).collect::<Vec<_>>()))
    }
}
