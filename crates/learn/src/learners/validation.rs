//! Holding rows out.

use rand::SeedableRng;
use rand::rngs::SmallRng;
use rand::seq::SliceRandom;

use super::Table;

const FOLDS: usize = 3;
/// Once this many rows were held out, more folds cost time and change little.
const ENOUGH_ROWS: usize = 200;

/// The rows to fit to, and those to score on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Split {
    /// Indices of the rows to fit to.
    pub training: Vec<usize>,
    /// Indices of all the other rows.
    pub held_out: Vec<usize>,
}

/// Splits that hold each row out once, each with its share of every class. With fewer rows than `folds` there is a
/// split for each row.
pub fn stratified_folds(labels: &[u32], folds: usize, seed: u64) -> Vec<Split> {
    let mut order: Vec<usize> = (0..labels.len()).collect();
    order.shuffle(&mut SmallRng::seed_from_u64(seed));
    order.sort_by_key(|&row| labels[row]);
    let split = |fold| {
        let rows = |held: bool| (0..order.len()).filter(move |place| (place % folds == fold) == held);
        let rows = |held| rows(held).map(|place| order[place]).collect();
        Split { training: rows(false), held_out: rows(true) }
    };
    (0..folds.min(labels.len())).map(split).collect()
}

/// Tables to fit to and to score on: three folds of a small table, one of a large one. Every row must have weight.
pub(super) fn validation_tables(table: &Table, seed: u64) -> Vec<(Table, Table)> {
    let rows = table.rows.len();
    if rows == 1 {
        return vec![(table.clone(), table.clone())];
    }
    let splits = stratified_folds(&table.labels, FOLDS, seed).into_iter().take((ENOUGH_ROWS * FOLDS).div_ceil(rows));
    splits.map(|split| (table.subset(&split.training), table.subset(&split.held_out))).collect()
}
