//! What the choosers do with a learned model.

use trimtab_decide::pace::{Pacer, Surroundings, Timing, Variants};
use trimtab_decide::{Budget, Chooser, DEFAULT_MODEL, Guide, Models};
use trimtab_space::model::*;
use trimtab_space::{Config, Context, Grain, Observation, Placement, Space, Wait, Why};

const THREADED: Action =
    Action { share: Share::Free(0), wait: Wait::Spin, placement: Placement::Spread, grain: Grain::Coarse };

fn idle(cores: u32) -> Context {
    Context { cores, free: cores, contended: false, starved: false }
}

fn team(members: u32) -> Space {
    Space { members, carriable: true, fixed_wait: None }
}

fn always(action: Action) -> Tree<Advice> {
    Tree::of(Advice { action, confidence: 1.0, cases: 1 })
}

fn rule(door: Door, stage: Stage, tree: Tree<Advice>) -> Rule {
    Rule { door, stage, covers: vec![Bound { slot: Feature::Contended as u8, least: 0.0, most: 0.0 }], tree }
}

/// Threads above `threshold` of `feature`.
fn above(door: Door, stage: Stage, feature: Feature, threshold: f32) -> Rule {
    rule(door, stage, Tree::split(feature as u8, threshold, always(Action::SERIAL), always(THREADED)))
}

fn model(rules: Vec<Rule>) -> Model {
    Model { rules, ..Model::empty(Objective::Time, 2) }
}

fn guide(model: Model, is_frozen: bool, door: Door, site: &str, facts: &[(Feature, f32)]) -> Guide {
    let mut features = Features::default();
    facts.iter().for_each(|&(feature, value)| features[feature] = value);
    let models = Box::leak(Box::new(Models::new(Some(model), false, is_frozen)));
    Guide::new(models, door, || site.into(), features, || [0.0; 3])
}

fn chooser(space: Space, context: Context, guide: Guide) -> Chooser {
    Chooser::guided(space, context, None, Some(guide), None)
}

/// The choices of `launches` launches of 1 ms of work that scales perfectly.
fn drive(mut chooser: Chooser, launches: usize) -> Vec<(u32, Why)> {
    let (mut budget, mut now) = (Budget::new(0), 0);
    let launch = |_| {
        let (choice, began) = (chooser.choose(), now);
        now += 1_000_000 / u64::from(choice.config.threads);
        chooser.observe(Observation { began, ended: now, phases: 1 }, &mut budget);
        (choice.config.threads, choice.why)
    };
    (0..launches).map(launch).collect()
}

#[test]
fn the_first_launch_goes_by_its_iterations() {
    let first = |iterations| {
        let model = model(vec![above(Door::Region, Stage::First, Feature::Iterations, 500.0)]);
        drive(chooser(team(2), idle(2), guide(model, false, Door::Region, "", &[(Feature::Iterations, iterations)])), 1)
    };
    assert_eq!([first(500.0), first(501.0)], [[(1, Why::Learned)], [(2, Why::Learned)]]);
    assert_eq!(first(4.0), [(2, Why::FirstGuess)]);
}

#[test]
fn trials_correct_a_wrong_model_unless_it_is_frozen_or_for_efficiency() {
    let run = |objective, is_frozen| {
        let rules = Stage::ALL.iter().map(|&stage| rule(Door::Region, stage, always(Action::SERIAL))).collect();
        let guide = guide(Model { objective, ..model(rules) }, is_frozen, Door::Region, "", &[]);
        drive(chooser(team(2), idle(2), guide), 3000)
    };
    let tuned = run(Objective::Time, false);
    assert_eq!((tuned[0], tuned[2999]), ((1, Why::Learned), (2, Why::Measured)));
    for choices in [run(Objective::Time, true), run(Objective::Efficiency, false)] {
        assert!(choices.iter().all(|&choice| choice == (1, Why::Learned)));
    }
}

#[test]
fn a_known_site_has_its_rules_at_once_and_a_similar_one_from_its_second_launch() {
    let run = |site, loads| {
        let rules = Stage::ALL.iter().map(|&stage| rule(Door::Region, stage, always(Action::SERIAL))).collect();
        let likeness = vec![Bound { slot: Feature::Loads as u8, least: 0.2, most: 0.3 }];
        let known = vec![Known { name: "sweep".into(), sites: vec!["abc+10".into()], likeness, rules }];
        let model = Model { known, recogniser: Some(Tree::of(0)), ..model(Vec::new()) };
        drive(chooser(team(2), idle(2), guide(model, true, Door::Region, site, &[(Feature::Loads, loads)])), 2)
    };
    assert_eq!(run("abc+10", 0.9), [(1, Why::Learned); 2]);
    assert_eq!(run("def+20", 0.25), [(2, Why::FirstGuess), (1, Why::Recognised)]);
    assert_eq!(run("def+20", 0.9), [(2, Why::FirstGuess), (2, Why::LongWork)]);
}

#[test]
fn a_rule_says_nothing_of_a_load_that_it_never_saw() {
    let guide = guide(model(vec![rule(Door::Region, Stage::Timed, always(THREADED))]), false, Door::Region, "", &[]);
    let loaded = Context { cores: 2, free: 1, contended: true, starved: false };
    assert!(guide.advise(team(2), idle(2), 1e3).is_some());
    assert_eq!(guide.advise(team(2), loaded, 1e3), None);
}

#[test]
fn on_a_larger_machine_a_model_only_keeps_a_small_first_launch_serial() {
    let rules = || {
        let timed = rule(Door::Region, Stage::Timed, always(Action::SERIAL));
        vec![above(Door::Region, Stage::First, Feature::Iterations, 500.0), timed]
    };
    for free in [255, 256] {
        let context = Context { cores: 256, free, contended: free < 256, starved: false };
        let threads = |iterations, work_ns| {
            let guide = guide(model(rules()), true, Door::Region, "", &[(Feature::Iterations, iterations)]);
            Chooser::guided(team(256), context, None, Some(guide), work_ns).choose().config.threads
        };
        assert_eq!(threads(100.0, None), 1);
        assert!(threads(1e6, None) > 16 && threads(10.0, Some(3e3)) > 1 && threads(10.0, Some(1e8)) >= 128);
    }
}

#[test]
fn no_advice_shrinks_an_uncarried_team_spins_on_a_taken_core_or_overrules_the_user() {
    for (cores, free, members) in [(1, 1, 4), (2, 1, 2), (2, 2, 8), (64, 9, 64), (64, 64, 3)] {
        let context = Context { cores, free, contended: free < cores, starved: false };
        let shares = [Share::One, Share::Free(0), Share::Free(200), Share::Cores, Share::Members];
        for (share, &wait) in shares.into_iter().flat_map(|share| Wait::ALL.iter().map(move |wait| (share, wait))) {
            for (carriable, fixed_wait) in [(true, None), (false, None), (true, Some(Wait::Sleep))] {
                let tree = always(Action { share, wait, ..THREADED });
                let rules = vec![Rule { covers: Vec::new(), ..rule(Door::Region, Stage::First, tree) }];
                let guide = guide(Model { cores, ..model(rules) }, true, Door::Region, "", &[]);
                let Config { threads, wait, .. } =
                    chooser(Space { members, carriable, fixed_wait }, context, guide).choose().config;
                assert!((1..=members).contains(&threads) && (carriable || threads == members));
                assert!(wait != Wait::Spin || threads <= free, "{share} on {context:?}");
                assert!(fixed_wait.is_none_or(|fixed| fixed == wait));
            }
        }
    }
}

/// The threads of each launch of a loop that takes `ns(threads)`.
fn pace(is_frozen: bool, ns: impl Fn(u32) -> u64) -> Vec<u32> {
    let model = model(vec![above(Door::Loop, Stage::Timed, Feature::WorkNs, 4e3)]);
    let mut pacer = Pacer::new(1000, ns(1) as f64, Variants::default());
    pacer.guide_by(|| guide(model, is_frozen, Door::Loop, "", &[(Feature::OpenSchedule, 1.0)]));
    let (mut budget, mut now) = (Budget::new(0), 0);
    let launch = |_| {
        pacer.adapt(Surroundings { context: idle(2), is_warm: true }, &mut budget);
        let (threads, began) = (pacer.plan().threads, now);
        now += ns(threads);
        pacer.observe(Timing { len: 1000, began, ended: now, was_helped: threads > 1 }, &mut budget);
        threads
    };
    (0..2000).map(launch).collect()
}

#[test]
fn a_loop_follows_its_model_from_the_start_and_leaves_it_where_it_is_wrong() {
    let (scales, slows) = (|threads| 10_000 / u64::from(threads), |threads| 10_000 * u64::from(threads));
    assert_eq!(pace(false, scales)[..20], [2; 20]);
    assert_eq!(pace(true, slows), [2; 2000]);
    assert_eq!(pace(true, |_| 3_000), [1; 2000]);
    let corrected = pace(false, slows);
    assert!(corrected[0] == 2 && corrected.iter().filter(|&&threads| threads == 2).count() < 150);
}

#[test]
fn the_default_model_keeps_brief_work_serial_and_shares_long_work() {
    assert!(DEFAULT_MODEL.parse::<Model>().unwrap().known.is_empty());
    let models = &*Box::leak(Box::new(Models::new(None, true, true)));
    for &door in Door::ALL {
        let mut features = Features::default();
        (features[Feature::Iterations], features[Feature::Warm]) = (1000.0, 1.0);
        let guide = Guide::new(models, door, String::new, features, || [0.0; 3]);
        let threads = |work_ns| guide.advise(team(2), idle(2), work_ns).unwrap().setting.unwrap().config.threads;
        assert_eq!([threads(200.0), threads(2e6)], [1, 2], "{door}");
    }
}
