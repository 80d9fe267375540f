//! The speed-up that paired runs show, and how sure it is.

use serde::Serialize;
use trimtab_tune::interval::Interval;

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
        let [low, estimate, high] = Interval::of(&logs)?.points().map(f64::exp);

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
