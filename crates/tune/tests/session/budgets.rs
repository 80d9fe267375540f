//! What a budget buys.

use std::time::Duration;

use trimtab_search::Method;
use trimtab_tune::session::{Stop, Verdict};

use crate::world::{SIZE, World, x};

#[test]
fn a_budget_in_trials_is_met_exactly_on_any_number_of_slots() {
    for (slots, trials) in [(1, 1), (1, 2), (1, 25), (3, 25), (16, 5), (16, 25)] {
        let findings = World { slots, ..World::new(1000, trials, 1, |_| 1.0) }.tune();
        assert_eq!((findings.trials.len() as u64, findings.stop), (trials, Stop::Budget));
        assert!(findings.repeats.len() as u64 <= 2 + trials / 4 + 18 + 20);
    }
}

#[test]
fn a_budget_in_time_includes_the_confirmation() {
    for (slots, seconds) in [(1, 30), (1, 200), (4, 30)] {
        let mut world = World { slots, ..World::new(1000, 0, 2, |call| if call.x == 0 { 1.0 } else { 0.5 }) };
        (world.plan.trials, world.plan.time) = (None, Some(Duration::from_secs(seconds)));
        let findings = world.tune();
        assert_eq!(findings.verdict, Verdict::Better);
        assert!(world.elapsed <= seconds as f64 && world.elapsed > 0.6 * seconds as f64, "{}", world.elapsed);
        assert_eq!((world.tune(), world.elapsed), (findings, 0.0));
    }
}

#[test]
fn a_run_is_abandoned_when_the_time_is_up() {
    let mut world = World::new(10, 10, 3, |_| 100.0);
    world.plan.time = Some(Duration::from_secs(5));
    let findings = world.tune();
    assert_eq!((findings.verdict, findings.baseline, world.stored.len()), (Verdict::Unconfirmed, None, 0));
    assert!(world.elapsed < 5.001);
}

#[test]
fn every_method_ends_when_the_space_is_used_up() {
    for method in ["model", "exhaustive", "random", "individual", "probabilistic", "nelder-mead", "gde3"] {
        let mut world = World { slots: 2, ..World::new(6, 100, 4, |call| 1.0 / (1.0 + call.x as f64)) };
        (world.plan.method, world.noise) = (method.parse::<Method>().unwrap(), 0.01);
        let findings = world.tune();
        assert!(findings.trials.len() <= 6);
        assert_eq!((findings.stop, findings.winner().map(x)), (Stop::NothingLeft, Some(5)), "{method}");
    }
}

#[test]
fn an_exact_objective_wastes_no_runs_whatever_its_sign() {
    for offset in [100.0, 0.0, -10.0, -100.0] {
        let mut world = World::new(30, 30, 5, |_| 1.0);
        world.plan.aims = vec![SIZE];
        world.size = Box::new(move |call| offset + (call.x - 20).abs() as f64);
        let findings = world.tune();
        assert_eq!((findings.verdict, findings.winner().map(x)), (Verdict::Exact, Some(20)));
        assert_eq!((findings.best_costs(), world.stored.len()), (Some(vec![offset]), 38));
    }
}
