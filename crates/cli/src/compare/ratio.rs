//! The speed-up that paired runs show, and how sure it is.

use serde::Serialize;

#[derive(Clone, Copy, Serialize)]
pub struct Timing {
    /// The limit, for a run that was stopped at it.
    pub seconds: f64,
    pub timed_out: bool,
}

/// Stock time over trimtab's time: the geometric mean over the rounds, with a 95% confidence interval.
#[derive(Debug, Serialize)]
pub struct Ratio {
    pub estimate: f64,
    pub low: f64,
    pub high: f64,
    pub bound: Bound,
    pub verdict: Verdict,
}

/// What time-outs leave of the estimate.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Bound {
    Exact,
    AtLeast,
    AtMost,
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Faster,
    Slower,
    NoClearDifference,
}

impl Ratio {
    /// Needs two pairs.
    pub fn of(stock: &[Timing], trimtab: &[Timing]) -> Option<Ratio> {
        let logs: Vec<_> = stock.iter().zip(trimtab).map(|(a, b)| (a.seconds / b.seconds).ln()).collect();
        let (pairs, freedom) = (logs.len() as f64, logs.len().checked_sub(1).filter(|&n| n > 0)?);
        let mean = logs.iter().sum::<f64>() / pairs;
        let variance = logs.iter().map(|log| (log - mean).powi(2)).sum::<f64>() / freedom as f64;
        let margin = student_t(freedom) * (variance / pairs).sqrt();
        let [low, estimate, high] = [mean - margin, mean, mean + margin].map(f64::exp);

        let bound = match [stock, trimtab].map(|side| side.iter().any(|run| run.timed_out)) {
            [false, false] => Bound::Exact,
            [true, false] => Bound::AtLeast,
            [false, true] => Bound::AtMost,
            [true, true] => Bound::Unknown,
        };
        let verdict = match bound {
            Bound::Exact | Bound::AtLeast if low > 1.0 => Verdict::Faster,
            Bound::Exact | Bound::AtMost if high < 1.0 => Verdict::Slower,
            _ => Verdict::NoClearDifference,
        };
        Some(Ratio { estimate, low, high, bound, verdict })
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

    /// A time of 9 stands for a time-out.
    fn ratio(stock: &[f64], trimtab: &[f64]) -> Option<Ratio> {
        let side = |times: &[f64]| {
            times.iter().map(|&seconds| Timing { seconds, timed_out: seconds == 9.0 }).collect::<Vec<_>>()
        };
        Ratio::of(&side(stock), &side(trimtab))
    }

    #[test]
    fn the_interval_is_students_on_logarithms() {
        let found = ratio(&[2.0, 4.0, 8.0], &[1.0; 3]).unwrap();
        let margin = 2f64.powf(4.303 / 3f64.sqrt());
        for (found, expected) in [(found.estimate, 4.0), (found.low, 4.0 / margin), (found.high, 4.0 * margin)] {
            assert!((found - expected).abs() < 1e-9);
        }
        assert!([(6, 2.447), (10, 2.228), (120, 1.980)].iter().all(|&(n, t)| (student_t(n) - t).abs() < 0.002));
        assert!(ratio(&[1.0], &[1.0]).is_none());
    }

    #[test]
    fn a_verdict_needs_a_clear_interval_and_the_right_bound() {
        for (stock, trimtab, bound, verdict) in [
            ([2.0, 2.1, 1.9], [1.0, 1.0, 1.0], Bound::Exact, Verdict::Faster),
            ([1.0, 1.0, 1.0], [2.0, 2.1, 1.9], Bound::Exact, Verdict::Slower),
            ([1.0, 1.5, 0.9], [1.0, 1.0, 1.0], Bound::Exact, Verdict::NoClearDifference),
            ([9.0, 9.0, 8.0], [1.0, 1.0, 1.0], Bound::AtLeast, Verdict::Faster),
            ([1.0, 1.0, 1.0], [9.0, 9.0, 8.0], Bound::AtMost, Verdict::Slower),
            ([9.0, 9.0, 9.0], [9.0, 1.0, 1.0], Bound::Unknown, Verdict::NoClearDifference),
        ] {
            let found = ratio(&stock, &trimtab).unwrap();
            assert_eq!((found.bound, found.verdict), (bound, verdict));
        }
    }
}
