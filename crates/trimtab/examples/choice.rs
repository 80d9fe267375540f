//! Tunes a matrix transpose for each size, then measures what a settled scope costs.
//!
//! `cargo run --release -p trimtab --example choice`

use std::{hint::black_box, time::Instant};
use trimtab::choice::{Choice, Choices, Parameter};

static TRANSPOSE: Choices = Choices::new(
    "transpose",
    &[Parameter::variants("along", &["source", "target"]), Parameter::range("tile", 2..=1024, 2)],
);

fn transpose(source: &[f64], target: &mut [f64], n: usize) {
    TRANSPOSE.run(&[n.into()], |config| {
        let tile = config.integer("tile") as usize;
        match config.variant("along") {
            "source" => for_tiles(n, tile, |i, j| target[j * n + i] = source[i * n + j]),
            _ => for_tiles(n, tile, |i, j| target[i * n + j] = source[j * n + i]),
        }
    });
}

fn for_tiles(n: usize, tile: usize, mut body: impl FnMut(usize, usize)) {
    for top in (0..n).step_by(tile) {
        for left in (0..n).step_by(tile) {
            for i in top..n.min(top + tile) {
                (left..n.min(left + tile)).for_each(|j| body(i, j));
            }
        }
    }
}

/// Prints the median time of a call over 21 batches, on one thread and on two at once.
fn print_cost(what: &str, call: impl Fn() + Sync) {
    let median_ns = || {
        let mut batches: [f64; 21] = std::array::from_fn(|_| {
            let began = Instant::now();
            (0..200_000).for_each(|_| call());
            began.elapsed().as_secs_f64() * 1e9 / 200_000.0
        });
        batches.sort_by(f64::total_cmp);
        batches[10]
    };
    let alone = median_ns();
    let together = std::thread::scope(|threads| {
        threads.spawn(median_ns);
        median_ns()
    });
    println!("{what}: {alone:.1} ns, and {together:.1} ns on two threads");
}

fn main() {
    for n in [100, 1024] {
        let source: Vec<f64> = (0..n * n).map(|index| index as f64).collect();
        let mut target = vec![0.0; n * n];
        (0..600).for_each(|_| transpose(&source, &mut target, n));
        assert_eq!(target[1], source[n]);
        println!("{n} x {n}: {}", TRANSPOSE.best(&[n.into()]));
    }

    let one = Choice::among("empty", &[1, 2, 3]);
    print_cost("a scope with no features", || one.run(&[], |value| _ = black_box(value)));
    print_cost("with a number", || one.run(&[black_box(1000).into()], |value| _ = black_box(value)));
    print_cost("with a text", || one.run(&[black_box("sedov").into()], |value| _ = black_box(value)));
    print_cost("with a number, reading two parameters", || {
        TRANSPOSE.run(&[black_box(7).into()], |config| _ = black_box((config.variant("along"), config.integer("tile"))))
    });
}
