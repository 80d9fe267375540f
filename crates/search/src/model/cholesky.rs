//! The Cholesky factor of a small matrix. A triangle is stored row after row, each up to its diagonal.

/// Where a row starts in a triangle.
pub fn row_start(row: usize) -> usize {
    row * (row + 1) / 2
}

/// Keeps several sums, which lets the compiler use vector instructions.
fn dot(left: &[f64], right: &[f64]) -> f64 {
    let length = left.len().min(right.len());
    let ((left, left_rest), (right, right_rest)) = (left[..length].as_chunks::<4>(), right[..length].as_chunks::<4>());
    let mut sums = [0.0; 4];
    for (a, b) in left.iter().zip(right) {
        sums = [sums[0] + a[0] * b[0], sums[1] + a[1] * b[1], sums[2] + a[2] * b[2], sums[3] + a[3] * b[3]];
    }
    sums.iter().sum::<f64>() + left_rest.iter().zip(right_rest).map(|(a, b)| a * b).sum::<f64>()
}

/// The lower triangle L of a matrix L Lᵀ.
pub struct Cholesky {
    lower: Vec<f64>,
    size: usize,
}

impl Cholesky {
    /// No pivot is let below `least_pivot`, so that rounding cannot make the matrix singular.
    pub fn new(mut lower: Vec<f64>, size: usize, least_pivot: f64) -> Cholesky {
        for i in 0..size {
            let (done, row) = lower.split_at_mut(row_start(i));
            for j in 0..i {
                let above = &done[row_start(j)..][..=j];
                row[j] = (row[j] - dot(&row[..j], above)) / above[j];
            }
            row[i] = (row[i] - dot(&row[..i], &row[..i])).max(least_pivot).sqrt();
        }
        Cholesky { lower, size }
    }

    pub fn row(&self, row: usize) -> &[f64] {
        &self.lower[row_start(row)..][..=row]
    }

    /// L⁻¹ b, for as many rows as `b` has.
    pub fn solve(&self, b: &[f64]) -> Vec<f64> {
        let mut x = Vec::with_capacity(b.len());
        for (i, b) in b.iter().enumerate() {
            x.push((b - dot(self.row(i), &x)) / self.row(i)[i]);
        }
        x
    }

    /// L⁻ᵀ b, for as many rows as `b` has.
    pub fn solve_transposed(&self, mut b: Vec<f64>) -> Vec<f64> {
        for i in (0..b.len()).rev() {
            let x = b[i] / self.row(i)[i];
            b[..i].iter_mut().zip(self.row(i)).for_each(|(b, l)| *b -= x * l);
            b[i] = x;
        }
        b
    }

    /// The lower triangle of (L Lᵀ)⁻¹.
    pub fn inverse(&self) -> Vec<f64> {
        // The columns of L⁻¹, each from its diagonal down.
        let columns: Vec<Vec<f64>> = (0..self.size)
            .map(|j| {
                let mut column = Vec::with_capacity(self.size - j);
                for i in j..self.size {
                    column.push((f64::from(i == j) - dot(&self.row(i)[j..], &column)) / self.row(i)[i]);
                }
                column
            })
            .collect();
        let mut inverse = Vec::with_capacity(self.lower.len());
        for (i, column) in columns.iter().enumerate() {
            inverse.extend((0..=i).map(|j| dot(column, &columns[j][i - j..])));
        }
        inverse
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn solves_and_inverts() {
        let size = 7;
        let entry = |i: usize, j: usize| 1.0 / (1.0 + i.abs_diff(j) as f64) + if i == j { i as f64 } else { 0.0 };
        let factor = Cholesky::new((0..size).flat_map(|i| (0..=i).map(move |j| entry(i, j))).collect(), size, 1e-9);
        let inverse = factor.inverse();
        for j in 0..size {
            let column: Vec<f64> = (0..size).map(|i| entry(i, j)).collect();
            for (i, solved) in factor.solve_transposed(factor.solve(&column)).into_iter().enumerate() {
                let product: f64 = (0..size).map(|k| inverse[row_start(i.max(k)) + i.min(k)] * column[k]).sum();
                assert!((solved - f64::from(i == j)).abs() < 1e-12 && (product - solved).abs() < 1e-12);
            }
        }
    }
}
