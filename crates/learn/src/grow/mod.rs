//! Grows small trees from what each answer would lose in each row. No library takes such a matrix of losses.

mod bins;

use trimtab_space::model::{Features, Tree};

use bins::Column;

/// Sums that differ by less are taken as equal. The weights of all rows come to about 1.
const NOISE: f64 = 1e-9;

/// Rows to grow trees from.
pub struct Plot {
    columns: Vec<Column>,
    /// For each row in turn, the weighted loss of each answer.
    losses: Vec<f32>,
    answers: usize,
    is_classification: bool,
    /// The fewest rows that a cut may leave on a side.
    pub least_rows: usize,
}

/// A tree that can still be changed.
#[derive(Clone)]
pub enum Draft {
    Leaf(usize),
    Split(Cut, Box<[Draft; 2]>),
}

#[derive(Clone, Copy)]
pub struct Cut {
    column: usize,
    threshold: f32,
}

/// The index of the first of the smallest values.
pub fn least<T: PartialOrd>(values: &[T]) -> usize {
    (0..values.len()).fold(0, |best, index| if values[index] < values[best] { index } else { best })
}

impl Plot {
    /// `losses` has as many values for each row as there are answers.
    pub fn of_losses(rows: &[Features], slots: &[u8], losses: Vec<f32>) -> Plot {
        let columns = slots.iter().map(|&slot| Column::new(slot, rows.iter().map(|row| row.at(slot)))).collect();
        Plot { columns, answers: losses.len() / rows.len().max(1), losses, is_classification: false, least_rows: 1 }
    }

    /// Every answer but a row's label loses its weight.
    pub fn of_labels(rows: &[Features], slots: &[u8], labels: &[usize], weights: &[f32]) -> Plot {
        let answers = labels.iter().fold(2, |answers, label| answers.max(label + 1));
        let row = |(&label, &weight)| (0..answers).map(move |answer| if answer == label { 0.0 } else { weight });
        let losses = labels.iter().zip(weights).flat_map(row).collect();
        Plot { is_classification: true, ..Plot::of_losses(rows, slots, losses) }
    }

    /// Every row.
    pub fn rows(&self) -> Vec<usize> {
        (0..self.losses.len() / self.answers.max(1)).collect()
    }

    fn losses(&self, row: usize) -> &[f32] {
        &self.losses[row * self.answers..][..self.answers]
    }

    fn sums(&self, rows: &[usize]) -> Vec<f64> {
        let mut sums = vec![0.0; self.answers];
        rows.iter().for_each(|&row| add(&mut sums, self.losses(row)));
        sums
    }

    /// What growing makes small. The least sum would do, but often no single split lowers it where two would.
    fn impurity(&self, sums: &[f64]) -> f64 {
        if self.is_classification {
            let weight = sums.iter().sum::<f64>() / (self.answers - 1) as f64;
            return weight - sums.iter().map(|sum| (weight - sum).powi(2)).sum::<f64>() / weight.max(NOISE);
        }
        // A soft minimum.
        sums.iter().map(|sum| sum.max(NOISE).powi(-2)).sum::<f64>().sqrt().recip()
    }

    fn is_above(&self, cut: Cut, row: usize) -> bool {
        self.columns[cut.column].values[row] > cut.threshold
    }

    fn part(&self, cut: Cut, rows: &[usize]) -> (Vec<usize>, Vec<usize>) {
        rows.iter().partition(|&&row| !self.is_above(cut, row))
    }

    /// The cut on one of `slots` that costs least, if that is under `bar`. `cost` gets the sums of `values` on each side.
    fn best_cut<'a>(
        &self,
        rows: &[usize],
        slots: &[u8],
        values: impl Fn(usize) -> &'a [f32],
        cost: impl Fn(&[f64], &[f64]) -> f64,
        mut bar: f64,
    ) -> Option<Cut> {
        let width = rows.first().map(|_| values(0).len())?;
        let mut all = vec![0.0; width];
        (0..rows.len()).for_each(|at| add(&mut all, values(at)));
        let mut best = None;
        for (index, column) in self.columns.iter().enumerate().filter(|(_, column)| slots.contains(&column.slot)) {
            let (mut sums, mut counts) = (vec![0.0; column.bin_count() * width], vec![0; column.bin_count()]);
            for (at, &row) in rows.iter().enumerate() {
                let bin = usize::from(column.bins[row]);
                add(&mut sums[bin * width..][..width], values(at));
                counts[bin] += 1;
            }
            let used: Vec<_> = (0..counts.len()).filter(|&bin| counts[bin] > 0).collect();
            let (mut below, mut above, mut count) = (vec![0.0; width], all.clone(), 0);
            for pair in used.windows(2) {
                for (answer, sum) in sums[pair[0] * width..][..width].iter().enumerate() {
                    below[answer] += sum;
                    above[answer] -= sum;
                }
                count += counts[pair[0]];
                let cost = cost(&below, &above);
                if cost < bar - NOISE && count.min(rows.len() - count) >= self.least_rows {
                    (bar, best) = (cost, Some((index, pair[0], pair[1])));
                }
            }
        }
        best.map(|(column, below, above)| Cut { column, threshold: self.columns[column].threshold(below, above) })
    }

    /// Splits greedily on `slots`. Of two features that do equally well, the plot's earlier one is taken.
    pub fn grow(&self, rows: &[usize], slots: &[u8], depth: u32) -> Draft {
        let sums = self.sums(rows);
        let cost = |below: &[f64], above: &[f64]| self.impurity(below) + self.impurity(above);
        let cut = || self.best_cut(rows, slots, |at| self.losses(rows[at]), cost, self.impurity(&sums));
        match (depth > 0 && sums[least(&sums)] > NOISE).then(cut).flatten() {
            None => Draft::Leaf(least(&sums)),
            Some(cut) => {
                let (below, above) = self.part(cut, rows);
                Draft::Split(cut, Box::new([below, above].map(|rows| self.grow(&rows, slots, depth - 1))))
            }
        }
    }

    /// Removes the splits that save less than `penalty` for each leaf. Returns the loss with the penalties.
    pub fn prune(&self, draft: &mut Draft, rows: &[usize], penalty: f64) -> f64 {
        let sums = self.sums(rows);
        let as_leaf = sums[least(&sums)] + penalty;
        if let Draft::Split(cut, sides) = draft {
            let (below, above) = self.part(*cut, rows);
            let as_split = self.prune(&mut sides[0], &below, penalty) + self.prune(&mut sides[1], &above, penalty);
            if as_split < as_leaf - NOISE {
                return as_split;
            }
        }
        *draft = Draft::Leaf(least(&sums));
        as_leaf
    }

    /// Moves each cut to where it loses least, given the trees under it. Growing could only guess at those.
    pub fn refine(&self, draft: &mut Draft, rows: &[usize], slots: &[u8]) {
        let Draft::Split(cut, sides) = draft else { return };
        let either = |&row| [0, 1].map(|side| self.losses(row)[self.answer(&sides[side], row)]);
        let losses: Vec<_> = rows.iter().map(either).collect();
        let now = rows.iter().zip(&losses).map(|(&row, loss)| f64::from(loss[usize::from(self.is_above(*cut, row))]));
        let better = self.best_cut(rows, slots, |at| &losses[at], |below, above| below[0] + above[1], now.sum());
        *cut = better.unwrap_or(*cut);
        let (below, above) = self.part(*cut, rows);
        self.refine(&mut sides[0], &below, slots);
        self.refine(&mut sides[1], &above, slots);
    }

    fn answer(&self, draft: &Draft, row: usize) -> usize {
        match draft {
            Draft::Leaf(answer) => *answer,
            Draft::Split(cut, sides) => self.answer(&sides[usize::from(self.is_above(*cut, row))], row),
        }
    }

    /// What `draft` loses in `rows`.
    pub fn loss(&self, draft: &Draft, rows: &[usize]) -> f64 {
        rows.iter().map(|&row| f64::from(self.losses(row)[self.answer(draft, row)])).sum()
    }

    /// Adds, for each slot, the impurity that splits on it remove.
    pub fn credit(&self, draft: &Draft, rows: &[usize], importance: &mut [f64; Features::SLOTS]) {
        let Draft::Split(cut, sides) = draft else { return };
        let (below, above) = self.part(*cut, rows);
        let [whole, low, high] = [rows, &below, &above].map(|rows| self.impurity(&self.sums(rows)));
        importance[usize::from(self.columns[cut.column].slot)] += whole - low - high;
        self.credit(&sides[0], &below, importance);
        self.credit(&sides[1], &above, importance);
    }

    /// The tree in the form that a model holds.
    pub fn finish(&self, draft: &Draft) -> Tree<usize> {
        match draft {
            Draft::Leaf(answer) => Tree::of(*answer),
            Draft::Split(cut, sides) => Tree::split(
                self.columns[cut.column].slot,
                cut.threshold,
                self.finish(&sides[0]),
                self.finish(&sides[1]),
            ),
        }
    }

    /// `draft`, pruned and refined in turn.
    pub fn polish(&self, mut draft: Draft, rows: &[usize], slots: &[u8], penalty: f64) -> Draft {
        self.prune(&mut draft, rows, penalty / 2.0);
        for _ in 0..2 {
            self.refine(&mut draft, rows, slots);
            self.prune(&mut draft, rows, penalty);
        }
        draft
    }

    /// A polished tree from every row.
    pub fn tree(&self, slots: &[u8], depth: u32, penalty: f64) -> Tree<usize> {
        let rows = self.rows();
        self.finish(&self.polish(self.grow(&rows, slots, depth), &rows, slots, penalty))
    }
}

fn add(sums: &mut [f64], values: &[f32]) {
    sums.iter_mut().zip(values).for_each(|(sum, &value)| *sum += f64::from(value));
}
