//! Finds the few columns that do nearly as well as all.

use anyhow::{Result, ensure};

use super::ensemble::Validation;
use super::{Table, greatest, shares};

/// The columns worth keeping, and the evidence.
#[derive(Clone, Debug, PartialEq)]
pub struct Reduction {
    /// The start of `ranking`, up to the knee. It holds at least one column.
    pub columns: Vec<usize>,
    /// All columns, the most important first.
    pub ranking: Vec<usize>,
    /// The importance of each column, in the table's order.
    pub weights: Vec<f32>,
    /// The ensemble's accuracy on held-out rows with the first 1, 2, ... columns of `ranking`. It ends where even a
    /// perfect score would not move the knee. It guided the choice, so it flatters the result: score that on other rows.
    pub accuracy_curve: Vec<f32>,
    /// The same with all columns.
    pub full_accuracy: f32,
}

/// Ranks the columns by the ensemble's importance, and keeps those up to the knee of its accuracy, `most` at most.
pub fn reduce(table: &Table, most: usize, seed: u64) -> Result<Reduction> {
    table.check()?;
    let count = table.names.len();
    ensure!(count > 0, "the table has no column to keep");
    ensure!(most > 0, "at least one column must be kept");
    let table = table.weighed();
    let Validation { accuracy: full_accuracy, importance: weights, .. } = Validation::run(&table, seed)?;
    let mut ranking: Vec<usize> = (0..count).collect();
    ranking.sort_by(|&a, &b| weights[b].total_cmp(&weights[a]));

    let commonest = shares(table.class_weights()).into_iter().fold(0.0, f32::max);
    let slope = (full_accuracy - commonest).max(0.0) / count as f32;
    let mut accuracy_curve = Vec::new();
    for kept in 1..=most.min(count) {
        if knee(&[&accuracy_curve[..], &[1.0]].concat(), slope) < kept {
            break;
        }
        let fewer = (kept < count).then(|| Validation::run(&table.select(&ranking[..kept]), seed)).transpose()?;
        accuracy_curve.push(fewer.map_or(full_accuracy, |validation| validation.accuracy));
    }
    let kept = knee(&accuracy_curve, slope);
    Ok(Reduction { columns: ranking[..kept].to_vec(), ranking, weights, accuracy_curve, full_accuracy })
}

/// How many columns put the curve farthest above a line that rises by `slope` a column.
///
/// The line runs to the accuracy with all columns from that with none, which is the share of the commonest class: from
/// 0 it would be too steep wherever one class prevails. The whole curve is searched, since a column that adds nothing
/// may come before one that does.
fn knee(curve: &[f32], slope: f32) -> usize {
    1 + greatest(curve.iter().enumerate().map(|(index, accuracy)| accuracy - slope * index as f32))
}

#[cfg(test)]
mod tests {
    use super::knee;

    #[test]
    fn the_knee_is_where_gains_fall_below_the_slope() {
        assert_eq!(knee(&[0.5, 0.8, 0.9, 0.91, 0.92], 0.03), 3);
        assert_eq!(knee(&[0.5, 0.5, 0.95, 0.95], 0.03), 3);
        assert_eq!(knee(&[1.0, 1.0, 1.0], 0.0), 1);
    }
}
