//! Ranking, warming, merging and pruning.

use trimtab_space::params::Outcome;
use trimtab_store::{Batch, Key, Owner, Prune, Role, Store, StudyId, Trial};

use crate::fixture::{History, assert_refused, config, key, trial};

#[test]
fn the_best_config_ran_on_every_input_and_never_failed() {
    let history = History::new();
    let on = |input: &str, trial| Trial { input: input.into(), ..trial };
    let trials = [
        on("small", trial(1, 0.1)),
        on("small", trial(2, 1.0)),
        on("small", trial(2, 3.0)),
        on("large", trial(2, 18.0)),
        on("small", trial(3, 0.2)),
        on("large", trial(3, 0.2)),
        on("large", Trial::new(config(3), Outcome::Failed)),
        on("small", trial(4, 4.9)),
        on("large", trial(4, 10.0)),
    ];
    let study = history.study(&key("app", "here"), &["time"], &trials);
    let best =
        || history.store.best(study, 9).unwrap().into_iter().map(|it| (it.config, it.cost as f32)).collect::<Vec<_>>();
    assert_eq!(best(), [(config(2), 6.0), (config(4), 7.0)]);
    history.store.add(study, &Trial { role: Role::Confirm, ..on("large", trial(4, 10.0)) }).unwrap();
    assert_eq!(best(), [(config(4), 7.0), (config(2), 6.0)]);
}

#[test]
fn inputs_count_by_ratio_where_costs_have_one_sign() {
    let cases = [
        ([[1.0, 100.0], [4.0, 64.0]], [(0, 10.0), (1, 16.0)]),
        ([[-1.0, -100.0], [-4.0, -64.0]], [(1, -16.0), (0, -10.0)]),
        ([[0.0, 100.0], [4.0, 64.0]], [(1, 34.0), (0, 50.0)]),
        ([[-1.0, -3.0], [4.0, 64.0]], [(0, -2.0), (1, 34.0)]),
    ];
    for (costs, expected) in cases {
        let history = History::new();
        let on = |x, input: usize| Trial { input: input.to_string(), ..trial(x, costs[x as usize][input]) };
        let study = history.study(&key("app", "here"), &["time"], &[on(0, 0), on(0, 1), on(1, 0), on(1, 1)]);
        let best = history.store.best(study, 9).unwrap().into_iter().map(|it| (it.config, it.cost as f32));
        assert_eq!(best.collect::<Vec<_>>(), expected.map(|(x, cost)| (config(x), cost)));
    }
}

#[test]
fn related_studies_share_program_plugin_and_objectives() {
    let history = History::new();
    let own = key("app", "here");
    let both = [Outcome::Costs(vec![9.0, 2.0]), Outcome::AtLeast(9.0)].map(|outcome| Trial::new(config(2), outcome));
    history.study(&own, &["time"], &[trial(0, 1.0)]);
    history.study(&Key { build: "older".into(), ..own.clone() }, &["time"], &[trial(1, 1.0)]);
    history.study(&key("app", "there"), &["memory", "time"], &both);
    history.study(&key("app", "by memory"), &["memory"], &[trial(3, 1.0)]);
    history.study(&key("app", "unused"), &["time"], &[]);
    history.study(&key("other", "here"), &["time"], &[trial(4, 1.0)]);
    history.study(&Key { plugin: "flags".into(), ..key("app", "there") }, &["time"], &[trial(5, 1.0)]);
    assert_eq!(history.store.related(&own, &["time".into()]).unwrap(), [[trial(1, 1.0)], [trial(2, 2.0)]]);
}

#[test]
fn related_studies_are_bounded_and_keep_their_best() {
    let history = History::new();
    (0..17).for_each(|n| _ = history.study(&key("app", &n.to_string()), &["time"], &[trial(n, 1.0)]));
    let table = (0..9000).fold("n,time\n".to_owned(), |text, n| text + &format!("{n},{}\n", 9000 - n));
    history.import("app.csv", table, &Owner::default()).unwrap();
    assert_eq!(history.contents()[17].2.len(), 9000);
    let related = history.store.related(&key("app", "here"), &["time".into()]).unwrap();
    assert_eq!((related.len(), related[0].len()), (16, 100_000 / 16));
    assert!((8400..9000).all(|n| related[0].contains(&trial(n, (9000 - n) as f64))));
    assert!(related[0][0].cost() > Some(8990.0));
}

#[test]
fn merging_both_ways_gives_each_trial_once() {
    let (here, there) = (History::new(), History::new());
    here.study(&key("app", "kind"), &["time"], &[trial(1, 1.0), trial(2, 2.0)]);
    there.study(&key("other", "kind"), &["time"], &[trial(9, 9.0)]);
    there.study(&key("app", "kind"), &["time"], &[trial(2, 2.0), trial(2, 2.0), trial(3, 3.0)]);
    let merge = |to: &History, from: &History| -> u64 {
        to.store.absorb(&[Batch::from_history(from.path()).unwrap()]).unwrap().iter().map(|it| it.added).sum()
    };
    assert_eq!([merge(&here, &there), merge(&there, &here), merge(&here, &there), merge(&here, &here)], [3, 1, 0, 0]);
    assert_eq!(here.contents()[0].2, [trial(1, 1.0), trial(2, 2.0), trial(2, 2.0), trial(3, 3.0)]);
}

#[test]
fn a_merge_that_fails_late_adds_nothing() {
    let (here, there) = (History::new(), History::new());
    here.study(&key("app", "kind"), &["time"], &[trial(1, 1.0)]);
    there.study(&key("other", "kind"), &["time"], &[trial(9, 9.0)]);
    there.study(&key("app", "kind"), &["memory"], &[trial(2, 2.0)]);
    let before = here.contents();
    assert_refused(here.store.absorb(&[Batch::from_history(there.path()).unwrap()]), "has the objectives");
    assert_eq!(here.contents(), before);
}

#[test]
fn a_slow_reader_holds_up_no_writer() {
    let history = History::new();
    let study = history.study(&key("app", "here"), &["time"], &[trial(1, 1.0)]);
    let writer = Store::open(history.path()).unwrap();
    history.store.each_trial(study, |_| writer.add(study, &trial(2, 2.0))).unwrap();
    assert_eq!(history.store.trials(study).unwrap().len(), 2);
}

#[test]
fn pruning_takes_what_meets_every_condition() {
    let history = History::new();
    for (program, machine, at) in [("a", "x", 300), ("a", "y", 100), ("a", "z", 200), ("b", "x", 50)] {
        history.study(&key(program, machine), &["time"], &[Trial { at, ..trial(1, 1.0) }]);
    }
    history.study(&key("b", "never ran"), &["time"], &[]);
    let picked = |prune: Prune| -> Vec<_> {
        history.store.would_prune(&prune).unwrap().iter().map(|summary| summary.study.id.0).collect()
    };
    let none = Prune::default;
    assert_eq!(picked(Prune { keep: 1, ..none() }), [2, 3, 5]);
    assert_eq!(picked(Prune { before: Some(200), ..none() }), [2, 4]);
    assert_eq!(picked(Prune { before: Some(200), keep: 1, ..none() }), [2]);
    assert_eq!(picked(Prune { program: Some("a".into()), machine: Some("x".into()), ..none() }), [1]);
    assert_refused(history.store.prune(&Prune { before: Some(u64::MAX), ..none() }), "every study");
    assert_refused(history.store.prune(&Prune { studies: vec![StudyId(1), StudyId(9)], ..none() }), "no study 9");
    assert_eq!(history.contents().len(), 5);

    history.store.prune(&Prune { program: Some("a".into()), ..none() }).unwrap();
    assert_eq!((history.contents().len(), history.store.trials(StudyId(1)).unwrap().len()), (2, 0));
    history.store.prune(&Prune { may_empty: true, ..none() }).unwrap();
    assert_eq!(history.contents(), []);
}
