//! The ways to learn a rule. Whatever predictor one fits, it ends as a small tree.

mod apollo;
mod co_running;
mod counters;
pub(crate) mod lost_time;

use anyhow::Result;
use trimtab_space::model::{Features, Tree};

use crate::grow::Plot;
use crate::learners::Table;
use crate::lesson::{Lesson, thin};

/// Training is repeatable.
pub(crate) const SEED: u64 = 1;
/// How closely a tree follows the predictor that it stands for: its depth, and the share of the weight for a leaf.
const DISTILLED: (u32, f64) = (8, 0.002);

/// Where one label has this share of the weight, the others are taken for noise.
const NEARLY_ALL: f32 = 0.97;

/// A way to learn a model's general rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// A tree that is grown and pruned to lose the least time.
    LostTime,
    /// A classification tree on the fastest action, cut to a few features.
    Apollo,
    /// A small network from code features and live load to a thread count.
    CoRunning,
    /// A voting ensemble for each part of an action, on the features before the knee.
    Counters,
}

impl Method {
    /// Every one, the simplest first.
    pub const ALL: [Method; 4] = [Method::LostTime, Method::Apollo, Method::CoRunning, Method::Counters];

    /// How it is written.
    pub fn word(self) -> &'static str {
        match self {
            Method::LostTime => "lost-time",
            Method::Apollo => "apollo",
            Method::CoRunning => "co-running",
            Method::Counters => "counters",
        }
    }

    /// What teaches `lesson`, or any part of it.
    pub(crate) fn teacher(self, lesson: &Lesson) -> Result<Box<dyn Teacher>> {
        Ok(match self {
            Method::LostTime => Box::new(lost_time::LostTime),
            Method::Apollo => Box::new(apollo::Apollo),
            Method::CoRunning => Box::new(co_running::CoRunning),
            Method::Counters => Box::new(counters::Counters::reduced(lesson)?),
        })
    }
}

pub(crate) trait Teacher: Send + Sync {
    /// A tree whose leaves are indices of the lesson's actions. The lesson has at least one example.
    fn teach(&self, lesson: &Lesson) -> Result<Tree<usize>>;
}

/// `rows` as the learners take them, with no labels.
pub(crate) fn table(rows: &[Features], slots: &[u8]) -> Table {
    let rows = rows.iter().map(|row| slots.iter().map(|&slot| row.at(slot)).collect()).collect();
    Table { names: slots.iter().map(u8::to_string).collect(), rows, ..Table::default() }
}

/// At most `most` of the examples that have a label.
fn labelled(lesson: &Lesson, slots: &[u8], labels: &[Option<u32>], most: usize) -> Table {
    let known: Vec<_> =
        lesson.examples.iter().zip(labels).filter_map(|(example, label)| Some((example, (*label)?))).collect();
    let picks = thin(&known.iter().map(|(example, _)| example.weight.into()).collect::<Vec<_>>(), most);
    let rows: Vec<_> = picks.iter().map(|&(index, _)| known[index].0.features).collect();
    let labels: Vec<_> = picks.iter().map(|&(index, _)| known[index].1).collect();
    let classes = labels.iter().max().map_or(1, |label| label + 1);
    Table { labels, classes, weights: picks.iter().map(|pick| pick.1).collect(), ..table(&rows, slots) }
}

/// The label of every row, if nearly all have one or there is nothing to tell them apart by.
fn foregone(table: &Table) -> Option<u32> {
    let weight = |label| table.accuracy(&vec![label; table.labels.len()]);
    let commonest = (0..table.classes).max_by(|&a, &b| weight(a).total_cmp(&weight(b))).unwrap_or(0);
    (table.names.is_empty() || table.rows.is_empty() || weight(commonest) >= NEARLY_ALL).then_some(commonest)
}

/// A tree that gives what a predictor gave for each example.
fn distil(lesson: &Lesson, slots: &[u8], predicted: &[usize]) -> Tree<usize> {
    Plot::of_labels(&lesson.rows(), slots, predicted, &lesson.weights()).tree(slots, DISTILLED.0, DISTILLED.1)
}
