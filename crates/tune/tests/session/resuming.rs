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
fn a_finished_study_runs_nothing_and_a_larger_budget_goes_on() {
    for seed in 0..20 {
        let mut world = world(seed);
        let first = world.tune();
        world.plan.seed += 1;
        assert_eq!((&world.tune(), world.elapsed), (&first, 0.0));
        world.plan.trials = Some(20);
        let second = world.tune();
        assert_eq!((second.trials.len(), &second.trials[..12]), (20, &first.trials[..]));
    }
}
