//! Making one figure of noisy ones.

use std::num::NonZeroUsize;

use anyhow::Result;

pub fn median(values: &[f64]) -> f64 {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    (sorted[(sorted.len() - 1) / 2] + sorted[sorted.len() / 2]) / 2.0
}

pub fn geometric_mean(values: &[f64]) -> f64 {
    (values.iter().map(|value| value.ln()).sum::<f64>() / values.len() as f64).exp()
}

/// The order of turns in a round, which rotates so that nobody always runs first.
pub fn turns(count: usize, round: usize) -> impl Iterator<Item = usize> {
    (0..count).map(move |turn| (turn + round) % count)
}

/// The median of each of `N` measurements, taken by turns.
pub fn interleaved_medians<const N: usize>(
    rounds: NonZeroUsize,
    mut measure: impl FnMut(usize) -> Result<f64>,
) -> Result<[f64; N]> {
    let mut samples = [const { Vec::new() }; N];
    for turn in (0..rounds.get()).flat_map(|round| turns(N, round)) {
        samples[turn].push(measure(turn)?);
    }
    Ok(samples.map(|samples| median(&samples)))
}
