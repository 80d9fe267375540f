//! How sure the mean of a few samples is.

/// A mean and its 95% confidence interval, by Student's t.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    /// The middle.
    pub mean: f64,
    /// Half of the width.
    pub margin: f64,
}

impl Interval {
    /// Needs two samples.
    pub fn of(samples: &[f64]) -> Option<Interval> {
        let (count, freedom) = (samples.len() as f64, samples.len().checked_sub(1).filter(|&n| n > 0)?);
        let mean = samples.iter().sum::<f64>() / count;
        let variance = samples.iter().map(|sample| (sample - mean).powi(2)).sum::<f64>() / freedom as f64;
        Some(Interval { mean, margin: student_t(freedom) * (variance / count).sqrt() })
    }

    /// Its low end, its middle and its high end.
    pub fn points(self) -> [f64; 3] {
        [self.mean - self.margin, self.mean, self.mean + self.margin]
    }
}

/// The 97.5th percentile of Student's t. Past the table, a series in 1/n is right to three figures.
fn student_t(freedom: usize) -> f64 {
    let n = freedom as f64;
    [12.706, 4.303, 3.182, 2.776, 2.571]
        .get(freedom - 1)
        .copied()
        .unwrap_or(1.96 + (2.372 + (2.823 + 2.556 / n) / n) / n)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_series_matches_the_tables() {
        assert!([(6, 2.447), (10, 2.228), (120, 1.980)].iter().all(|&(n, t)| (student_t(n) - t).abs() < 0.002));
    }
}
