//! Relaxes a plate to its steady temperature: a 2-D stencil on views, with its residual from the same pass.
//!
//! `cargo run --release -p trimtab --example heat`

use trimtab::{Max, View, ViewMut, forall, indexed, reduce};

/// It is linear in each coordinate, so the stencil leaves it as it is.
fn steady(n: usize, [i, j]: [usize; 2]) -> f64 {
    (i * j) as f64 / (n * n) as f64
}

/// One Jacobi step. Returns the greatest change.
fn relax(old: View<f64, 2>, mut new: ViewMut<f64, 2>) -> f64 {
    let [rows, columns] = old.shape();
    // Each inner cell of `new` comes with the 3 x 3 cells of `old` that surround it.
    reduce((new.window([1..rows - 1, 1..columns - 1]), old.windows([3, 3])), Max, |(new, old)| {
        *new = 0.25 * (old[[0, 1]] + old[[2, 1]] + old[[1, 0]] + old[[1, 2]]);
        (*new - old[[1, 1]]).abs()
    })
}

fn solve(n: usize) {
    // The edges are held at the answer, and the inside starts cold.
    let mut old = vec![0.0; n * n];
    forall(indexed(&mut ViewMut::new(&mut old, [n, n])), |(cell, temperature)| {
        if cell.contains(&0) || cell.contains(&(n - 1)) {
            *temperature = steady(n, cell);
        }
    });
    let mut new = old.clone();

    let mut steps = 1;
    while relax(View::new(&old, [n, n]), ViewMut::new(&mut new, [n, n])) > 1e-8 {
        std::mem::swap(&mut old, &mut new);
        steps += 1;
    }

    let error = reduce(indexed(View::new(&new, [n, n])), Max, |(cell, found)| (found - steady(n, cell)).abs());
    assert!(error < 1e-4, "off by {error}");
    println!("{n} x {n}: within {error:.1e} after {steps} steps");
}

fn main() {
    // The same loops are tuned apart for each size.
    solve(12);
    solve(100);
    for tuned in trimtab::report() {
        println!("{tuned}");
    }
}
