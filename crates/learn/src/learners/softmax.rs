//! From scores to probabilities, and the loss that all learners but the forest descend.

use ndarray::Axis;

use super::Matrix;

/// Turns the scores of the classes in each row into probabilities.
pub(super) fn softmax(mut scores: Matrix) -> Matrix {
    scores -= &scores.fold_axis(Axis(0), f32::NEG_INFINITY, |&most, &score| most.max(score));
    scores.mapv_inplace(exp);
    scores *= &scores.sum_axis(Axis(0)).mapv_into(f32::recip);
    scores
}

/// Stops short of the results whose products are subnormal, as those make arithmetic many times slower.
pub(super) fn exp(power: f32) -> f32 {
    power.clamp(-30.0, 30.0).exp()
}

/// The weighted sum of the rows' cross-entropies.
pub(super) fn loss(probabilities: &Matrix, labels: &[u32], weights: &[f32]) -> f64 {
    let of_row = |(row, (&label, weight)): (usize, (&u32, &f32))| -weight * probabilities[[label as usize, row]].ln();
    labels.iter().zip(weights).enumerate().map(of_row).map(f64::from).sum()
}

/// The gradient of each row's cross-entropy by its scores.
pub(super) fn errors(mut probabilities: Matrix, labels: &[u32]) -> Matrix {
    for (row, &label) in labels.iter().enumerate() {
        probabilities[[label as usize, row]] -= 1.0;
    }
    probabilities
}
