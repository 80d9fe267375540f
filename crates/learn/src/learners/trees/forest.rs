//! A random forest: full trees on bootstrap samples, each split the best by Gini impurity among a few random columns.
//!
//! The forests of `linfa-ensemble` and `smartcore` give no importance for classes, and take no unknown values.

use rand::Rng;
use rand::rngs::SmallRng;

use super::{Question, Tree};
use crate::learners::learner::Model;
use crate::learners::{Matrix, Table, shares};

const TREES: usize = 64;
/// Bounds the recursion on tables that only peel off a row at a time.
const DEEPEST: usize = 40;

/// The classes in a leaf, with their shares.
type Leaf = Box<[(u32, f32)]>;

pub struct Forest {
    trees: Vec<Tree<Leaf>>,
    classes: usize,
    importance: Vec<f32>,
}

impl Forest {
    pub fn fit(table: &Table, rng: &mut SmallRng) -> Forest {
        let (rows, columns) = (table.rows.len(), table.names.len());
        let ranked: Vec<Ranked> = (0..columns).map(|column| Ranked::new(table, column)).collect();
        let mut importance = vec![0.0; columns];
        let plant = |_| {
            let mut weights = vec![0.0; rows];
            for _ in 0..rows {
                let row = rng.random_range(0..rows);
                weights[row] += f64::from(table.weights[row]);
            }
            let mut members: Vec<u32> = (0..rows as u32).filter(|&row| weights[row as usize] > 0.0).collect();
            let (order, gains) = ((0..columns).collect(), vec![0.0; columns]);
            let mut grower = Grower { table, ranked: &ranked, weights, order, gains, sorted: Vec::new(), rng };
            let tree = grower.grow(&mut members, 0);
            importance.iter_mut().zip(shares(grower.gains)).for_each(|(sum, share)| *sum += share);
            tree
        };
        Forest { trees: (0..TREES).map(plant).collect(), classes: table.classes as usize, importance }
    }
}

impl Model for Forest {
    fn probabilities(&self, rows: &[Vec<f32>]) -> Matrix {
        let mut probabilities = Matrix::zeros((self.classes, rows.len()));
        for tree in &self.trees {
            for (index, row) in rows.iter().enumerate() {
                for &(class, share) in tree.leaf(row) {
                    probabilities[[class as usize, index]] += share / TREES as f32;
                }
            }
        }
        probabilities
    }

    /// The mean decrease in impurity.
    fn importance(&self) -> Vec<f32> {
        self.importance.clone()
    }
}

/// A column as integers, which sort faster.
struct Ranked {
    /// The distinct known values, ascending.
    values: Vec<f32>,
    /// For each row, 0 if its value is unknown, or else its place in `values` counted from 1.
    ranks: Vec<u32>,
}

impl Ranked {
    fn new(table: &Table, column: usize) -> Ranked {
        let mut values = table.sorted_column(column);
        values.dedup();
        let rank = |value: f32| if value.is_finite() { values.partition_point(|&v| v <= value) as u32 } else { 0 };
        Ranked { ranks: table.rows.iter().map(|row| rank(row[column])).collect(), values }
    }

    fn threshold(&self, left: usize, right: usize) -> f32 {
        match (left, right) {
            (0, _) => f32::NEG_INFINITY,
            (_, 0) => f32::INFINITY,
            _ => Question::between(self.values[left - 1], self.values[right - 1]),
        }
    }
}

/// The weight of each class in a set of rows.
#[derive(Clone)]
struct Tally {
    classes: Vec<f64>,
    total: f64,
    squares: f64,
}

impl Tally {
    fn empty(classes: u32) -> Tally {
        Tally { classes: vec![0.0; classes as usize], total: 0.0, squares: 0.0 }
    }

    fn add(&mut self, class: u32, weight: f64) {
        let of_class = &mut self.classes[class as usize];
        self.squares += weight * (2.0 * *of_class + weight);
        *of_class += weight;
        self.total += weight;
    }

    /// The weight less the weighted Gini impurity. The bounds hold off rounding errors after subtraction.
    fn purity(&self) -> f64 {
        (self.squares / self.total).min(self.total).max(0.0)
    }
}

struct Grower<'a> {
    table: &'a Table,
    ranked: &'a [Ranked],
    /// Of each row in this tree's sample.
    weights: Vec<f64>,
    /// The columns, shuffled as they are drawn.
    order: Vec<usize>,
    gains: Vec<f32>,
    /// A node's rows, each with its rank in the upper half.
    sorted: Vec<u64>,
    rng: &'a mut SmallRng,
}

impl Grower<'_> {
    fn grow(&mut self, members: &mut [u32], depth: usize) -> Tree<Leaf> {
        let mut all = Tally::empty(self.table.classes);
        members.iter().for_each(|&row| all.add(self.table.labels[row as usize], self.weights[row as usize]));
        let present = || (0..).zip(&all.classes).filter(|&(_, &weight)| weight > 0.0);
        let mixed = depth < DEEPEST && present().count() > 1;
        let Some((question, purity)) = mixed.then(|| self.best_question(members, &all)).flatten() else {
            return Tree::Leaf(present().map(|(class, weight)| (class, (weight / all.total) as f32)).collect());
        };
        self.gains[question.column] += (purity - all.purity()).max(0.0) as f32;
        let (left, right) = question.divide(members, &self.table.rows);
        Tree::Fork(question, Box::new([self.grow(left, depth + 1), self.grow(right, depth + 1)]))
    }

    /// Tries the square root of the number of columns, not counting those that are the same in all members.
    fn best_question(&mut self, members: &[u32], all: &Tally) -> Option<(Question, f64)> {
        let (columns, mut tried, mut best) = (self.order.len(), 0, None);
        for place in 0..columns {
            self.order.swap(place, self.rng.random_range(place..columns));
            let column = self.order[place];
            let ranks = &self.ranked[column].ranks;
            self.sorted.clear();
            self.sorted.extend(members.iter().map(|&row| u64::from(ranks[row as usize]) << 32 | u64::from(row)));
            self.sorted.sort_unstable();
            if rank(self.sorted[0]) == rank(self.sorted[members.len() - 1]) {
                continue;
            }
            let unknown = self.sorted.partition_point(|&key| rank(key) == 0);
            self.sweep(column, all, (unknown > 0).then_some(true), &mut best);
            if unknown > 0 {
                self.sorted.rotate_left(unknown);
                self.sweep(column, all, Some(false), &mut best);
            }
            tried += 1;
            if tried == columns.isqrt() {
                break;
            }
        }
        best
    }

    /// Moves the sorted rows to the left one by one. If none is unknown, unknown values will join the heavier side.
    fn sweep(&self, column: usize, all: &Tally, unknown_left: Option<bool>, best: &mut Option<(Question, f64)>) {
        let (mut left, mut right) = (Tally::empty(self.table.classes), all.clone());
        let (mut found, mut best_purity) = (None, best.map_or(-1.0, |(_, purity)| purity));
        for pair in self.sorted.windows(2) {
            let row = pair[0] as u32 as usize;
            left.add(self.table.labels[row], self.weights[row]);
            right.add(self.table.labels[row], -self.weights[row]);
            let purity = left.purity() + right.purity();
            if purity > best_purity && rank(pair[0]) != rank(pair[1]) {
                (found, best_purity) = (Some((pair, left.total > right.total)), purity);
            }
        }
        if let Some((pair, left_is_heavier)) = found {
            let threshold = self.ranked[column].threshold(rank(pair[0]), rank(pair[1]));
            let unknown_left = unknown_left.unwrap_or(left_is_heavier);
            *best = Some((Question { column, threshold, unknown_left }, best_purity));
        }
    }
}

fn rank(key: u64) -> usize {
    (key >> 32) as usize
}
