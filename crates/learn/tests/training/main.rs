//! From recordings to a model.

mod cases;
mod export;
mod models;
mod scores;
mod world;

use std::path::Path;

use trimtab_learn::cases::Evidence;
use trimtab_space::home::Recording;

fn evidence(dir: &Path) -> Evidence {
    Evidence::read(&Recording::all_in(dir))
}

#[track_caller]
fn assert_near(value: f64, expected: f64) {
    assert!((value / expected - 1.0).abs() < 1e-3, "{value} is not {expected}");
}
