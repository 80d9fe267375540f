//! Columns cut at their quantiles, so that a split is found by counting and not by sorting.

use super::Question;
use crate::learners::Table;

/// The most bins of a column.
pub const BINS: usize = 256;
/// The bin of unknown values. The known ones follow in ascending order.
pub const UNKNOWN: usize = 0;

pub struct Bins {
    /// For each column, the least and the greatest value in each bin of known values.
    ranges: Vec<Vec<(f32, f32)>>,
    /// The bin of each value, row after row.
    cells: Vec<u8>,
}

impl Bins {
    /// Makes at most `most` bins a column, which is no more than [`BINS`].
    pub fn new(table: &Table, most: usize) -> Bins {
        let ranges: Vec<_> = (0..table.names.len()).map(|column| cut(&table.sorted_column(column), most - 1)).collect();
        let bin = |(value, ranges): (&f32, &Vec<(f32, f32)>)| {
            (if value.is_finite() { 1 + ranges.partition_point(|(_, high)| high < value) } else { UNKNOWN }) as u8
        };
        let cells = table.rows.iter().flat_map(|row| row.iter().zip(&ranges).map(bin)).collect();
        Bins { ranges, cells }
    }

    pub fn row(&self, row: u32) -> &[u8] {
        &self.cells[row as usize * self.ranges.len()..][..self.ranges.len()]
    }

    /// How many bins the column has, with that of unknown values.
    pub fn count(&self, column: usize) -> usize {
        1 + self.ranges[column].len()
    }

    /// A threshold that sends bin `left` left and bin `right` right. If `left` is [`UNKNOWN`], all known values go right.
    pub fn threshold(&self, column: usize, left: usize, right: usize) -> f32 {
        match left {
            UNKNOWN => f32::NEG_INFINITY,
            _ => Question::between(self.ranges[column][left - 1].1, self.ranges[column][right - 1].0),
        }
    }
}

/// Equal values share a bin. Each value has its own if there are bins enough.
fn cut(sorted: &[f32], most: usize) -> Vec<(f32, f32)> {
    let runs: Vec<&[f32]> = sorted.chunk_by(|a, b| a == b).collect();
    let mut ranges: Vec<(f32, f32)> = Vec::new();
    let (mut rows_left, mut room) = (sorted.len(), 0);
    for (index, run) in runs.iter().enumerate() {
        let bins_left = most - ranges.len();
        let shares_a_bin = bins_left == 0 || (run.len() <= room && runs.len() - index > bins_left);
        match ranges.last_mut() {
            Some(last) if shares_a_bin => last.1 = run[0],
            _ => {
                room = rows_left.div_ceil(bins_left);
                ranges.push((run[0], run[0]));
            }
        }
        room = room.saturating_sub(run.len());
        rows_left -= run.len();
    }
    ranges
}

#[cfg(test)]
mod tests {
    use super::cut;

    #[test]
    fn a_frequent_value_does_not_use_up_the_bins() {
        let values = [[0.0; 94].as_slice(), &[1.0, 2.0, 3.0, 4.0, 5.0, 6.0]].concat();
        assert_eq!(cut(&values, 4), [(0.0, 0.0), (1.0, 2.0), (3.0, 4.0), (5.0, 6.0)]);
        assert_eq!(cut(&values, 7).len(), 7);
    }
}
