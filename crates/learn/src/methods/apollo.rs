//! Apollo's method: a Gini tree on the fastest action, grown again on its most important features to a small depth.

use anyhow::Result;
use trimtab_space::model::{Feature, Features, Tree};

use super::Teacher;
use crate::grow::Plot;
use crate::lesson::{Example, Lesson};

const FULL_DEPTH: u32 = 15;
const MOST_FEATURES: usize = 5;
const DEPTH: u32 = 6;

pub struct Apollo;

impl Teacher for Apollo {
    fn teach(&self, lesson: &Lesson) -> Result<Tree<usize>> {
        let mut slots = lesson.slots(Feature::ALL, true);
        let labels: Vec<_> = lesson.examples.iter().map(Example::best).collect();
        let plot = Plot::of_labels(&lesson.rows(), &slots, &labels, &lesson.weights());
        let rows = plot.rows();

        let mut importance = [0.0; Features::SLOTS];
        plot.credit(&plot.grow(&rows, &slots, FULL_DEPTH), &rows, &mut importance);
        slots.sort_by(|&a, &b| importance[usize::from(b)].total_cmp(&importance[usize::from(a)]));
        slots.truncate(MOST_FEATURES);

        let mut draft = plot.grow(&rows, &slots, DEPTH);
        // This only joins leaves that say the same.
        plot.prune(&mut draft, &rows, 0.0);
        Ok(plot.finish(&draft))
    }
}
