//! One feature's values, sorted into few enough bins that every threshold can be tried at every node.

const MOST_BINS: usize = 128;

/// A feature's value in each row. Unknown ones are below all others, since a tree sends them that way.
pub struct Column {
    pub slot: u8,
    pub values: Vec<f32>,
    pub bins: Vec<u8>,
    /// The least and greatest value in each bin.
    ranges: Vec<(f32, f32)>,
}

impl Column {
    pub fn new(slot: u8, values: impl Iterator<Item = f32>) -> Column {
        let values: Vec<_> = values.map(|value| if value.is_nan() { f32::NEG_INFINITY } else { value }).collect();
        let mut sorted = values.clone();
        sorted.sort_unstable_by(f32::total_cmp);
        let runs = || sorted.chunk_by(|a, b| a == b);
        let room = if runs().count() <= MOST_BINS { 1 } else { values.len().div_ceil(MOST_BINS - 8) };
        let (mut ranges, mut filled) = (Vec::<(f32, f32)>::new(), 0);
        for run in runs() {
            match ranges.last_mut() {
                Some(last) if filled < room && last.1.is_finite() => (last.1, filled) = (run[0], filled + run.len()),
                _ => {
                    ranges.push((run[0], run[0]));
                    filled = run.len();
                }
            }
        }
        let bins = values.iter().map(|&value| ranges.partition_point(|range| range.1 < value) as u8).collect();
        Column { slot, values, bins, ranges }
    }

    pub fn bin_count(&self) -> usize {
        self.ranges.len()
    }

    /// A round number near the middle of the gap between two bins.
    pub fn threshold(&self, below: usize, above: usize) -> f32 {
        let (low, high) = (self.ranges[below].1, self.ranges[above].0);
        let middle = if low > 0.0 { low.sqrt() * high.sqrt() } else { low / 2.0 + high / 2.0 };
        let rounded = (1..8).filter_map(|decimals| format!("{middle:.decimals$e}").parse().ok());
        rounded.into_iter().find(|value| low < *value && *value < high).unwrap_or(low)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thresholds_part_their_bins_and_unknown_values_have_their_own() {
        let column = Column::new(0, [f32::NAN, 0.0, 1.0, 100.0, 100.00001, -3.0].into_iter());
        assert_eq!(column.bins, [0, 2, 3, 4, 5, 1]);
        assert_eq!(
            [0, 1, 2, 3, 4].map(|bin| column.threshold(bin, bin + 1)),
            [f32::NEG_INFINITY, -1.5, 0.5, 10.0, 100.0]
        );

        let many = Column::new(0, (0..10_000).map(|value| if value == 0 { f32::NAN } else { value as f32 }));
        assert!(many.bin_count() <= MOST_BINS && many.bins.is_sorted() && many.bins[..2] == [0, 1]);
    }
}
