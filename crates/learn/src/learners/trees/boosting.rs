//! Gradient boosting as XGBoost does it: each round fits one tree a class to the first and second derivatives of the
//! softmax loss, from histograms, and each split learns which way unknown values go.
//!
//! `forust-ml` has only two classes, and `smartcore` only boosts regressions.

use std::ops::{Add, Sub};

use super::bins::{BINS, Bins, UNKNOWN};
use super::{Question, Tree};
use crate::learners::learner::Model;
use crate::learners::softmax::softmax;
use crate::learners::{Matrix, Table};

const ROUNDS: usize = 40;
const DEPTH: usize = 4;
const LEARNING_RATE: f32 = 0.3;
const BINS_USED: usize = BINS / 2;
/// XGBoost's `lambda`.
const L2: f32 = 1.0;
/// XGBoost's `gamma`.
const LEAST_GAIN: f32 = 0.05;
/// XGBoost's `min_child_weight`. Its default of 1 cannot set apart a class that has only a few rows.
const LEAST_CURVATURE: f32 = 0.25;

pub struct Boosting {
    /// For each class, its first score and the trees that add to it.
    classes: Vec<(f32, Vec<Tree<f32>>)>,
    gains: Vec<f32>,
}

impl Boosting {
    pub fn fit(table: &Table) -> Boosting {
        let (rows, bins) = (table.rows.len(), Bins::new(table, BINS_USED));
        let mut classes: Vec<_> = table.class_weights().iter().map(|weight| (weight.ln(), Vec::new())).collect();
        let mut scores = Matrix::from_shape_fn((classes.len(), rows), |(class, _)| classes[class].0);
        let gains = vec![0.0; table.names.len()];
        let mut grower = Grower { table, bins: &bins, rows: Vec::new(), gains, spare: Vec::new() };
        for _ in 0..ROUNDS {
            let probabilities = softmax(scores.clone());
            for (class, (_, trees)) in classes.iter_mut().enumerate() {
                let tree = grower.tree(class as u32, probabilities.row(class).iter().copied());
                scores.row_mut(class).iter_mut().zip(&table.rows).for_each(|(score, row)| *score += tree.leaf(row));
                trees.push(tree);
            }
        }
        Boosting { classes, gains: grower.gains }
    }
}

impl Model for Boosting {
    fn probabilities(&self, rows: &[Vec<f32>]) -> Matrix {
        softmax(Matrix::from_shape_fn((self.classes.len(), rows.len()), |(class, row)| {
            let (first, trees) = &self.classes[class];
            first + trees.iter().map(|tree| tree.leaf(&rows[row])).sum::<f32>()
        }))
    }

    /// XGBoost's `total_gain`.
    fn importance(&self) -> Vec<f32> {
        self.gains.clone()
    }
}

/// The loss's slope and curvature, summed over some rows, and their number. The fourth lane makes a sum one instruction.
#[derive(Clone, Copy, Default)]
struct Sums([f32; 4]);

impl Sums {
    fn slope(self) -> f32 {
        self.0[0]
    }

    fn curvature(self) -> f32 {
        self.0[1]
    }

    fn is_empty(self) -> bool {
        self.0[2] == 0.0
    }

    /// Twice what the best step for these rows takes off the loss.
    fn worth(self) -> f32 {
        self.slope() * self.slope() / (self.curvature() + L2)
    }
}

impl Add for Sums {
    type Output = Sums;

    fn add(self, other: Sums) -> Sums {
        Sums(std::array::from_fn(|lane| self.0[lane] + other.0[lane]))
    }
}

impl Sub for Sums {
    type Output = Sums;

    fn sub(self, other: Sums) -> Sums {
        Sums(std::array::from_fn(|lane| self.0[lane] - other.0[lane]))
    }
}

/// For each column, the sums in each bin.
type Histogram = Vec<[Sums; BINS_USED]>;

struct Grower<'a> {
    table: &'a Table,
    bins: &'a Bins,
    /// The derivatives of each row, for the tree that is growing.
    rows: Vec<Sums>,
    gains: Vec<f32>,
    /// Histograms to reuse: the allocator would hand their pages back to the system after each tree.
    spare: Vec<Histogram>,
}

impl Grower<'_> {
    fn tree(&mut self, class: u32, probabilities: impl Iterator<Item = f32>) -> Tree<f32> {
        let derivatives = |((p, &label), weight): ((f32, &u32), &f32)| {
            Sums([weight * (p - f32::from(label == class)), weight * 2.0 * p * (1.0 - p), 1.0, 0.0])
        };
        self.rows = probabilities.zip(&self.table.labels).zip(&self.table.weights).map(derivatives).collect();
        self.grow(&mut (0..self.rows.len() as u32).collect::<Vec<_>>(), None, 0)
    }

    fn grow(&mut self, members: &mut [u32], histogram: Option<Histogram>, depth: usize) -> Tree<f32> {
        let total = members.iter().fold(Sums::default(), |sum, &row| sum + self.rows[row as usize]);
        let leaf = Tree::Leaf(-LEARNING_RATE * total.slope() / (total.curvature() + L2));
        if depth == DEPTH || !self.may_gain(members, total) {
            self.spare.extend(histogram);
            return leaf;
        }
        let mut histogram = histogram.unwrap_or_else(|| self.histogram(members));
        let Some((question, gain)) = self.best_question(&histogram, total) else {
            self.spare.push(histogram);
            return leaf;
        };
        self.gains[question.column] += gain;
        let (left, right) = question.divide(members, &self.table.rows);
        let mut histograms = [None, None];
        if depth + 1 < DEPTH {
            // Only the smaller side is counted: the other is what remains.
            let smaller = usize::from(right.len() < left.len());
            let counted = self.histogram([&*left, &*right][smaller]);
            let pairs = histogram.as_flattened_mut().iter_mut().zip(counted.as_flattened());
            pairs.for_each(|(all, &part)| *all = *all - part);
            (histograms[smaller], histograms[1 - smaller]) = (Some(counted), Some(histogram));
        } else {
            self.spare.push(histogram);
        }
        let [of_left, of_right] = histograms;
        Tree::Fork(question, Box::new([self.grow(left, of_left, depth + 1), self.grow(right, of_right, depth + 1)]))
    }

    /// Whether a split could be allowed and gain enough. Once a class is learned, most of its nodes end here.
    fn may_gain(&self, members: &[u32], total: Sums) -> bool {
        let rising: f32 = members.iter().map(|&row| self.rows[row as usize].slope().max(0.0)).sum();
        let falling = rising - total.slope();
        let most = (rising * rising + falling * falling) / (LEAST_CURVATURE + L2);
        total.curvature() >= 2.0 * LEAST_CURVATURE && most - total.worth() > LEAST_GAIN
    }

    fn histogram(&mut self, members: &[u32]) -> Histogram {
        let mut histogram = self.spare.pop().unwrap_or_default();
        histogram.clear();
        histogram.resize(self.gains.len(), [Sums::default(); BINS_USED]);
        for &row in members {
            let sums = self.rows[row as usize];
            for (column, &bin) in histogram.iter_mut().zip(self.bins.row(row)) {
                let cell = &mut column[usize::from(bin) % BINS_USED];
                *cell = *cell + sums;
            }
        }
        histogram
    }

    fn best_question(&self, histogram: &Histogram, total: Sums) -> Option<(Question, f32)> {
        let (mut best, mut best_worth) = (None, total.worth() + LEAST_GAIN);
        for (column, bins) in histogram.iter().enumerate() {
            let (bins, unknown) = (&bins[..self.bins.count(column)], bins[UNKNOWN]);
            for &unknown_left in if unknown.is_empty() { &[false][..] } else { &[false, true] } {
                let mut left = if unknown_left { unknown } else { Sums::default() };
                let mut found = None;
                for (bin, &sums) in bins.iter().enumerate().skip(1) {
                    let right = total - left;
                    let worth = left.worth() + right.worth();
                    if worth > best_worth && left.curvature().min(right.curvature()) >= LEAST_CURVATURE {
                        // What subtraction leaves in a bin without rows is rounding error.
                        if !sums.is_empty() {
                            (found, best_worth) = (Some((bin, left.curvature() > right.curvature())), worth);
                        }
                    }
                    left = left + sums;
                }
                if let Some((bin, left_is_heavier)) = found {
                    let before = bins[..bin].iter().rposition(|sums| !sums.is_empty()).unwrap_or(UNKNOWN);
                    let unknown_left = if unknown.is_empty() { left_is_heavier } else { unknown_left };
                    best = Some(Question { column, threshold: self.bins.threshold(column, before, bin), unknown_left });
                }
            }
        }
        best.map(|question| (question, best_worth - total.worth()))
    }
}
