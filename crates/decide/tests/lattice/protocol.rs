//! Runs that overlap, fail or give strange costs.

use crate::world::{range, variants};
use proptest::prelude::*;
use trimtab_decide::lattice::{Axis, Chooser, Point, Shape};

/// Runs `cost`, whose `None` abandons a run, and returns the chooser and the points that it ran.
fn drive(shape: &Shape, runs: usize, cost: impl Fn(Point) -> Option<f64>) -> (Chooser, Vec<Point>) {
    let mut chooser = Chooser::new(shape, Point(0));
    let run = |_| {
        let point = chooser.ask();
        match cost(point) {
            Some(cost) => chooser.tell(shape, point, cost),
            None => chooser.abandon(shape, point),
        }
        point
    };
    let points = (0..runs).map(run).collect();
    (chooser, points)
}

#[test]
fn empty_and_oversized_lattices_are_refused() {
    assert!(Shape::new(&[range(3), variants(0)]).is_none());
    assert!(Shape::new(&[range(1 << 32), range(1 << 32)]).is_none());
    assert!(Shape::new(&[range(u64::MAX)]).is_some());
}

#[test]
fn the_unit_of_cost_makes_no_difference() {
    let shape = Shape::new(&[range(1000)]).unwrap();
    let points = |unit: f64| drive(&shape, 3000, |point| Some(unit * (50 + point.0.abs_diff(321)) as f64)).1;
    assert_eq!(points(1.0 / (1u64 << 40) as f64), points((1u64 << 40) as f64));
}

#[test]
fn ties_stay_on_the_first_value() {
    let shape = Shape::new(&[variants(3), range(100)]).unwrap();
    for cost in [0.0, 1.0, f64::INFINITY] {
        let (chooser, points) = drive(&shape, 5000, |_| Some(cost));
        assert_eq!(chooser.best(), Point(0));
        assert!(points.iter().filter(|point| point.0 != 0).count() < 300, "at a cost of {cost}");
    }
}

#[test]
fn points_that_never_give_a_cost_are_left() {
    let shape = Shape::new(&[variants(4)]).unwrap();
    for failure in [None, Some(f64::INFINITY)] {
        let (chooser, points) =
            drive(&shape, 10_000, |point| [failure, Some(2.0), failure, Some(1.0)][point.0 as usize]);
        assert_eq!(chooser.best(), Point(3));
        assert!(points.iter().filter(|point| point.0 % 2 == 0).count() < 150);
    }
}

#[test]
fn a_small_lattice_hides_nothing() {
    let shape = Shape::new(&[variants(4), range(6)]).unwrap();
    for needle in 0..24 {
        assert_eq!(drive(&shape, 60, |point| Some(if point.0 == needle { 1.0 } else { 2.0 })).0.best().0, needle);
    }
}

#[test]
fn overlapping_runs_mostly_get_the_best_and_still_teach() {
    let shape = Shape::new(&[variants(4)]).unwrap();
    let mut chooser = Chooser::new(&shape, Point(0));
    for _ in 0..20 {
        let best = chooser.best();
        let points: Vec<_> = (0..64).map(|_| chooser.ask()).collect();
        assert!(points.iter().filter(|&&point| point != best).count() <= 6);
        points.iter().rev().for_each(|&point| chooser.tell(&shape, point, [4.0, 3.0, 1.0, 2.0][point.0 as usize]));
    }
    assert_eq!(chooser.best(), Point(2));
}

#[test]
fn lost_runs_do_not_stop_the_search() {
    let shape = Shape::new(&[variants(3)]).unwrap();
    let mut chooser = Chooser::new(&shape, Point(0));
    for run in 0..1000 {
        let point = chooser.ask();
        if run % 7 > 2 {
            chooser.tell(&shape, point, 3.0 - point.0 as f64);
        }
    }
    assert_eq!(chooser.best(), Point(2));
}

proptest! {
    #[test]
    fn any_costs_keep_points_inside_the_lattice_and_its_pins(
        axes in prop::collection::vec(prop_oneof![
            (1..6u64).prop_map(variants), (1..40u64).prop_map(range),
            (1..=u64::MAX).prop_map(range), Just(range(u64::MAX)),
        ], 1..4),
        is_pinned: bool,
        costs in prop::collection::vec(prop_oneof![8 => 0.0..10.0, 1 => prop::num::f64::ANY], 1..50),
    ) {
        let axes: &[Axis] = if Shape::new(&axes).is_some() { &axes } else { &axes[..1] };
        let mut shape = Shape::new(axes).unwrap();
        shape.pin(0, is_pinned.then_some(axes[0].len / 2));
        let mut chooser = Chooser::new(&shape, Point(0));
        for &cost in costs.iter().cycle().take(600) {
            let point = chooser.ask();
            prop_assert!(point.0 < axes.iter().map(|axis| axis.len).product());
            prop_assert!(!is_pinned || shape.position(point, 0) == axes[0].len / 2);
            chooser.tell(&shape, point, cost);
        }
    }
}
