//! The counters method: for each part of an action, a voting ensemble on the features that come before the knee.
//!
//! Counters are read for one launch of a region only, so they serve to recognise it, and these models go without.

use anyhow::Result;
use trimtab_space::model::{Action, Feature, Tree};

use super::{SEED, Teacher, distil, foregone, labelled, table};
use crate::learners::{Classifier, Ensemble, Table, reduce};
use crate::lesson::{Example, Lesson};

const MOST_FEATURES: usize = 7;
const MOST_ROWS: usize = 800;
/// Whether two actions agree in the threads; in the waiting and placement; and in the schedule and chunk.
const PARTS: [fn(&Action, &Action) -> bool; 3] =
    [|a, b| a.share == b.share, |a, b| (a.wait, a.placement) == (b.wait, b.placement), |a, b| a.grain == b.grain];

/// The slots that each part is predicted from.
pub struct Counters(Vec<Vec<u8>>);

/// The examples in which a part makes a difference. A value of the part is named by the first action that has it.
fn training(lesson: &Lesson, part: usize, slots: &[u8]) -> Table {
    let label = |example: &Example| {
        let best = &lesson.actions[example.best()];
        let threads = best.resolve(lesson.door, &example.features).config.threads;
        let matters = [
            true,
            threads > example.features.context().free,
            threads > 1 && example.features[Feature::OpenSchedule] > 0.0,
        ];
        let first = lesson.actions.iter().position(|action| PARTS[part](action, best));
        first.filter(|_| matters[part]).map(|index| index as u32)
    };
    labelled(lesson, slots, &lesson.examples.iter().map(label).collect::<Vec<_>>(), MOST_ROWS)
}

impl Counters {
    /// Reduction takes many ensembles, so as in the paper it is done once, and not again for each fold.
    pub fn reduced(lesson: &Lesson) -> Result<Counters> {
        let slots = lesson.slots(Feature::ALL, true);
        let kept = |part| {
            let training = training(lesson, part, &slots);
            if foregone(&training).is_some() {
                return Ok(Vec::new());
            }
            Ok(reduce(&training, MOST_FEATURES, SEED)?.columns.iter().map(|&column| slots[column]).collect())
        };
        (0..PARTS.len()).map(kept).collect::<Result<_>>().map(Counters)
    }
}

impl Teacher for Counters {
    fn teach(&self, lesson: &Lesson) -> Result<Tree<usize>> {
        let vote = |(part, slots): (usize, &Vec<u8>)| {
            let training = training(lesson, part, slots);
            Ok(match foregone(&training) {
                Some(label) => vec![label; lesson.examples.len()],
                None => Ensemble::fit(&training, SEED)?.predict(&table(&lesson.rows(), slots)),
            })
        };
        let votes = self.0.iter().enumerate().map(vote).collect::<Result<Vec<_>>>()?;
        let (actions, mut used) = (&lesson.actions, self.0.concat());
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
