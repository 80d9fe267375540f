//! The size from which threads beat one thread.

/// What threads gave, over some sizes.
#[derive(Debug, PartialEq)]
pub enum Verdict {
    /// No size was measured both ways.
    Unknown,
    NeverPay,
    AlwaysPay,
    PayAbove(f64),
}

/// Takes sizes, each with how many times as fast threads were. The crossover is the divide that gains most overall, so
/// one noisy size does not move it far.
pub fn find(mut speedups: Vec<(f64, f64)>) -> Verdict {
    /// A stall can make a brief launch look a hundred times slower.
    const MOST_GAIN: f64 = 1.0;
    /// Less than this, over all the larger sizes together, may be noise.
    const LEAST_GAIN: f64 = 0.1;
    speedups.retain(|&(size, speedup)| size > 0.0 && speedup > 0.0);
    speedups.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (mut gain, mut best) = (0.0, (LEAST_GAIN, speedups.len()));
    for (index, &(size, speedup)) in speedups.iter().enumerate().rev() {
        gain += speedup.ln().clamp(-MOST_GAIN, MOST_GAIN);
        if gain > best.0 && (index == 0 || speedups[index - 1].0 < size) {
            best = (gain, index);
        }
    }
    match best.1 {
        _ if speedups.is_empty() => Verdict::Unknown,
        0 => Verdict::AlwaysPay,
        all if all == speedups.len() => Verdict::NeverPay,
        first => {
            // Where the line between the two neighbours, on logarithmic axes, passes a speed-up of one.
            let ((small, loss), (large, gain)) = (speedups[first - 1], speedups[first]);
            let along = (loss.ln() / (loss.ln() - gain.ln())).clamp(0.0, 1.0);
            Verdict::PayAbove(small * (large / small).powf(if along.is_nan() { 0.5 } else { along }))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_crossover_lies_where_the_costs_meet() {
        let Verdict::PayAbove(size) = find(vec![(400.0, 2.0), (100.0, 0.5), (10.0, 0.1)]) else { panic!() };
        assert!((size - 200.0).abs() < 1e-6);
        assert_eq!(find(vec![(1.0, 1.1), (2.0, 2.0)]), Verdict::AlwaysPay);
        assert_eq!(find(vec![(1.0, 0.1), (2.0, 0.9)]), Verdict::NeverPay);
        assert_eq!(find(vec![(0.0, 2.0), (1.0, f64::NAN)]), Verdict::Unknown);
    }

    #[test]
    fn one_stalled_size_does_not_move_it() {
        let speedups = [0.2, 0.5, 1.5, 1.8, 1.9, 0.01, 1.9, 2.0];
        let Verdict::PayAbove(size) = find((1..).map(f64::from).zip(speedups).collect()) else { panic!() };
        assert!((2.0..3.0).contains(&size), "{size}");
    }
}
