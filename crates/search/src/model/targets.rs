//! Outcomes as the numbers that a model is fitted to. Neither the unit nor the sign of the costs matters.

use trimtab_space::params::Outcome;

/// The share of the trials, from the best down, over which badness rises evenly with rank. Beyond, it rises ever less.
const ELITE: f64 = 0.12;
/// The most trials in that share, so that the very best of thousands still stand out.
const LARGEST_ELITE: f64 = 16.0;

/// One number for each outcome, lower for a better one, with mean 0 and deviation 1 unless all are equal. Several
/// objectives are joined by an augmented Chebyshev sum, which can single out any point of the Pareto front.
pub fn targets(outcomes: &[&Outcome], weights: &[f64]) -> Vec<f64> {
    let (mut worst, mut sums) = (vec![0.0f64; outcomes.len()], vec![0.0; outcomes.len()]);
    for (objective, weight) in weights.iter().enumerate() {
        for (i, badness) in badness(outcomes, objective).into_iter().enumerate() {
            worst[i] = worst[i].max(weight * badness);
            sums[i] += weight * badness;
        }
    }
    standardised(worst.iter().zip(sums).map(|(worst, sum)| worst + 0.05 * sum).collect())
}

/// Shifts and scales to mean 0 and deviation 1, or to all 0.
pub fn standardised(targets: Vec<f64>) -> Vec<f64> {
    let count = targets.len() as f64;
    let mean = targets.iter().sum::<f64>() / count;
    let deviation = (targets.iter().map(|target| (target - mean).powi(2)).sum::<f64>() / count).sqrt();
    targets.iter().map(|target| if deviation > 1e-12 { (target - mean) / deviation } else { 0.0 }).collect()
}

/// One of an outcome's costs, if it was measured to the end.
pub fn measured(outcome: &Outcome, objective: usize) -> Option<f64> {
    match outcome {
        Outcome::Costs(costs) => costs.get(objective).copied().filter(|cost| cost.is_finite()),
        _ => None,
    }
}

/// From 0 for the best to 1 for the worst or a failure, by rank. Bad ranks are squeezed together, so that the model
/// spends itself on what tells the good ones apart.
fn badness(outcomes: &[&Outcome], objective: usize) -> Vec<f64> {
    let mut known: Vec<f64> = outcomes.iter().filter_map(|outcome| measured(outcome, objective)).collect();
    known.sort_by(f64::total_cmp);
    let rank = |outcome: &Outcome| match outcome {
        // A trial that was cut short is taken to be typical of those that went beyond its bound.
        Outcome::AtLeast(bound) if objective == 0 => (known.partition_point(|cost| cost <= bound) + known.len()) / 2,
        _ => measured(outcome, objective).map_or(known.len(), |own| known.partition_point(|&cost| cost < own)),
    };
    let count = known.len().max(1) as f64;
    let elite = (ELITE * count).min(LARGEST_ELITE);
    let squeeze = |rank: usize| (rank as f64 / elite).ln_1p() / (count / elite).ln_1p();
    outcomes.iter().map(|outcome| squeeze(rank(outcome))).collect()
}
