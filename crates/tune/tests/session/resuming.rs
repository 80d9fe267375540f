//! Sessions that go on from stored trials.

use std::collections::HashSet;

use trimtab_store::Role;
use trimtab_tune::session::{Stop, Verdict};

use crate::world::{World, x};

fn world(seed: u64) -> World {
    let mut world = World::new(100, 12, seed, |call| if call.x == 0 { 1.0 } else { 0.5 });
    world.plan.inputs = vec!["a".into(), "b".into()];
    world.slots = 1 + seed as usize % 3;
    world
}

#[test]
fn a_stop_after_any_run_loses_and_repeats_nothing() {
    for patience in 1..60 {
        let mut world = World { patience, ..world(patience as u64) };
        let stopped = world.tune();
        assert_eq!((stopped.stop, stopped.verdict), (Stop::Interrupted, Verdict::Unconfirmed));
        world.patience = usize::MAX;
        let findings = world.tune();
        assert_eq!((findings.verdict, findings.trials.len()), (Verdict::Better, 12));
        assert!(stopped.trials.iter().all(|trial| findings.trials.contains(trial)));
        let searched: Vec<_> = world.stored.iter().filter(|trial| trial.role == Role::Search).collect();
        let distinct: HashSet<_> = searched.iter().map(|trial| (x(&trial.config), &trial.input)).collect();
        assert_eq!((searched.len(), distinct.len()), (22, 22));
    }
}

#[test]
fn runs_that_had_finished_when_the_search_was_stopped_are_kept() {
    let mut world = World { slots: 4, patience: 2, noise: 0.0, drift: 0.0, ..World::new(100, 12, 1, |_| 1.0) };
    world.tune();
    assert_eq!(world.stored.len(), 3);
}

#[test]
fn a_finished_study_runs_nothing_and_a_larger_budget_goes_on() {
    for seed in 0..20 {
        let mut world = world(seed);
        let first = world.tune();
        world.plan.seed += 1;
        assert_eq!((&world.tune(), world.elapsed), (&first, 0.0));
        world.plan.trials = Some(20);
        let second = world.tune();
        assert_eq!((second.trials.len(), &second.trials[..12]), (20, &first.trials[..]));

        world.plan.trials = Some(12);
        let again = world.tune();
        assert_eq!((again.beyond_budget, world.elapsed), (8, 0.0));
        assert_eq!((again.trials, again.rival, again.gains), (first.trials, first.rival, first.gains));
        world.plan.trials = Some(5);
        assert_eq!(world.tune().trials, second.trials[..5]);
        world.plan.trials = Some(20);
        assert_eq!((world.tune().gains, world.elapsed), (second.gains, 0.0));
    }
}
