//! Timing, sampling and the table of contexts, on a clock that only the test moves.

use super::{Scope, tuner::Tuner};
use crate::Feature;
use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use trimtab_decide::lattice::{Axis, Shape};

thread_local!(static NOW: Cell<u64> = const { Cell::new(1) });

const MS: u64 = 1_000_000;

fn three_variants(clock: fn() -> u64) -> Tuner {
    Tuner::new("test", Shape::new(&[Axis { len: 3, ordered: false }]).unwrap(), clock)
}

fn begin<'a>(tuner: &'a Tuner, features: &[Feature]) -> Scope<'a, usize> {
    let (point, trial) = tuner.begin(features);
    Scope::new(point.0 as usize, tuner, trial)
}

fn pass(ns: u64) {
    NOW.set(NOW.get() + ns);
}

/// Runs scopes whose variants take `ns`, and returns how many were timed.
fn run(tuner: &Tuner, features: &[Feature], ns: [u64; 3], scopes: usize) -> usize {
    let is_timed = |_: &usize| {
        let (point, trial) = tuner.begin(features);
        let _scope = Scope::new((), tuner, trial);
        pass(ns[point.0 as usize]);
        trial.is_some()
    };
    (0..scopes).filter(is_timed).count()
}

#[test]
fn short_scopes_are_sampled_and_long_ones_all_timed() {
    let tuner = three_variants(|| NOW.get());
    let timed = run(&tuner, &[], [90, 50, 70], 300_000);
    assert!((150..900).contains(&timed), "{timed}");
    assert_eq!(tuner.best(&[]).0, 1);

    run(&tuner, &[], [3 * MS, 2 * MS, MS], 20_000);
    assert_eq!(run(&tuner, &[], [3 * MS, 2 * MS, MS], 100), 100);
    assert_eq!(tuner.best(&[]).0, 2);
}

#[test]
fn short_scopes_that_are_far_apart_are_all_timed() {
    let tuner = three_variants(|| NOW.get());
    for _ in 0..200 {
        pass(MS);
        assert_eq!(run(&tuner, &[], [90, 50, 70], 1), 1);
    }
}

#[test]
fn work_divides_the_time() {
    let tuner = three_variants(|| NOW.get());
    for _ in 0..40 {
        let mut scope = begin(&tuner, &[]);
        let (work, ns) = [(1.0, MS), (10.0, 5 * MS), (2.0, 3 * MS)][*scope];
        scope.set_work(work).unwrap();
        pass(ns);
    }
    assert_eq!(tuner.best(&[]).0, 1);
}

#[test]
fn scopes_that_fail_fast_do_not_win() {
    let failures: [fn(Scope<usize>); 5] = [
        |scope| scope.cancel(),
        |_scope| resume_unwind(Box::new(())),
        |scope| assert!(scope.report(f64::NAN).is_err()),
        |mut scope| assert!(scope.set_work(f64::INFINITY).is_err()),
        |mut scope| scope.set_work(0.0).unwrap(),
    ];
    for fail in failures {
        let tuner = three_variants(|| NOW.get());
        for _ in 0..100 {
            let scope = begin(&tuner, &[]);
            match *scope {
                1 => drop(catch_unwind(AssertUnwindSafe(|| fail(scope)))),
                variant => pass([2 * MS, 0, MS][variant]),
            }
        }
        assert_eq!(tuner.best(&[]).0, 2);
    }
}

#[test]
fn without_a_clock_only_reported_costs_move_it() {
    let tuner = three_variants(|| 0);
    for _ in 0..100_000 {
        assert_eq!(*begin(&tuner, &[]), 0);
        begin(&tuner, &[]).cancel();
    }
    for _ in 0..30 {
        let scope = begin(&tuner, &[1.into()]);
        let cost = [2.0, 3.0, 1.0][*scope];
        scope.report(cost).unwrap();
    }
    assert_eq!(tuner.best(&[1.into()]).0, 2);
}

#[test]
fn contexts_that_never_return_still_get_the_best_and_spare_a_frequent_one() {
    let tuner = three_variants(|| NOW.get());
    let mut misses = [0; 2];
    for id in 0..20_000 {
        for (kind, feature, best) in [(0, Feature::from(&format!("input {id}")), 2), (1, "frequent".into(), 1)] {
            let scope = begin(&tuner, &[feature]);
            pass(if *scope == best { MS } else { 2 * MS });
            misses[kind] += usize::from(id >= 1000 && *scope != best);
        }
    }
    assert!(misses.iter().all(|&misses| misses < 600), "{misses:?}");
}

#[test]
fn a_frequent_context_gets_into_a_full_table() {
    let tuner = three_variants(|| NOW.get());
    let others = |ids: std::ops::Range<usize>| {
        for id in ids {
            run(&tuner, &[(&format!("input {id}")).into()], [MS, 2 * MS, 2 * MS], 1);
        }
    };
    others(0..2000);
    run(&tuner, &["late".into()], [2 * MS, MS, 2 * MS], 3000);
    others(2000..3000);
    assert_eq!(tuner.best(&["late".into()]).0, 1);
    assert_eq!(tuner.best(&["unseen".into()]).0, 0);
}

#[test]
fn a_scope_from_before_a_pin_teaches_nothing() {
    let tuner = three_variants(|| NOW.get());
    let stale = [begin(&tuner, &[]), begin(&tuner, &[])];
    tuner.pin([(0, None)]);
    drop(stale);
    assert_eq!(*begin(&tuner, &[]), 0);
}
