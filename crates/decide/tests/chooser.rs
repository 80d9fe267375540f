//! What a chooser settles on, and what it never chooses.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use trimtab_decide::{Budget, Chooser, Prior};
use trimtab_space::Placement::{Gathered, Spread};
use trimtab_space::Wait::{Sleep, Spin, Yield};
use trimtab_space::{Config, Context, Observation, Placement, Space, Wait, Why};

const IDLE: Context = Context { cores: 2, free: 2, contended: false, starved: false };
const ONE_LEFT: Context = Context { cores: 2, free: 1, contended: true, starved: false };

fn team(members: u32, carriable: bool) -> Space {
    Space { members, carriable, fixed_wait: None }
}

fn parts(config: Config) -> (u32, Wait, Placement) {
    (config.threads, config.wait, config.placement)
}

/// Runs launches until `end`, and returns the time that trials took.
fn drive(chooser: &mut Chooser, now: &mut u64, end: u64, cost: impl Fn(Config) -> u64) -> u64 {
    let (mut budget, mut on_trial) = (Budget::new(*now), 0);
    while *now < end {
        let choice = chooser.choose();
        let ns = cost(choice.config);
        let began = *now + ns * u64::from(choice.unobserved);
        *now = began + ns;
        on_trial += if choice.why == Why::Trial { ns } else { 0 };
        chooser.observe(Observation { began, ended: *now, phases: 1 }, &mut budget);
    }
    on_trial
}

#[test]
fn two_cores_start_as_real_programs_were_found_to_like() {
    for (space, context, work_ns, expected) in [
        (team(2, true), IDLE, 400.0, (1, Spin, Spread)),
        (team(2, true), IDLE, 700.0, (2, Spin, Spread)),
        (team(16, true), IDLE, 1e4, (2, Spin, Spread)),
        (team(16, false), IDLE, 1e4, (16, Yield, Spread)),
        (team(16, false), IDLE, 1e7, (16, Yield, Spread)),
        (team(2, true), ONE_LEFT, 1e6, (1, Sleep, Gathered)),
        (team(2, false), ONE_LEFT, 1e6, (2, Yield, Gathered)),
        (team(2, false), Context { starved: true, ..ONE_LEFT }, 1e6, (2, Sleep, Gathered)),
        (team(16, false), ONE_LEFT, 5e6, (16, Yield, Gathered)),
        (team(2, true), ONE_LEFT, 1.5e6, (2, Sleep, Spread)),
        (team(2, false), ONE_LEFT, 1.5e6, (2, Sleep, Spread)),
        (team(16, true), ONE_LEFT, 1.5e6, (2, Sleep, Spread)),
        (team(16, false), ONE_LEFT, 1.2e7, (16, Sleep, Spread)),
    ] {
        let config = Chooser::new(space, context, Some(Prior { work_ns, idle_threads: 0 })).choose().config;
        assert_eq!(parts(config), expected, "{space:?} {context:?} {work_ns}");
    }
}

#[test]
fn only_the_first_launch_of_a_short_uncarriable_site_is_spread_beside_load() {
    for start in [IDLE, ONE_LEFT] {
        let mut chooser = Chooser::new(team(2, false), start, None);
        chooser.adapt(team(2, false), ONE_LEFT);
        assert_eq!(parts(chooser.choose().config), (2, Sleep, Spread));
        chooser.observe(Observation { began: 0, ended: 50_000, phases: 1 }, &mut Budget::new(0));
        assert_eq!(parts(chooser.choose().config), (2, Yield, Gathered));
    }
}

#[test]
fn trials_that_never_win_take_about_a_hundredth() {
    let mut chooser = Chooser::new(team(2, true), IDLE, None);
    let on_trial = drive(&mut chooser, &mut 0, 1_000_000_000, |config| 200_000 / u64::from(config.threads));
    assert!((1..=15_000_000).contains(&on_trial), "{on_trial}");
}

#[test]
fn dear_hand_overs_are_not_taken_for_work() {
    let mut chooser =
        Chooser::new(team(256, true), Context { cores: 256, free: 256, contended: false, starved: false }, None);
    let cost = |Config { threads, .. }| u64::from(8_000 / threads + 400 * threads.ilog2() + 25 * threads);
    drive(&mut chooser, &mut 0, 500_000_000, cost);
    let config = chooser.choose().config;
    assert!((4..=20).contains(&config.threads), "{config:?}");
}

#[test]
fn what_won_a_trial_returns_with_the_load() {
    let (mut chooser, mut now) = (Chooser::new(team(2, true), ONE_LEFT, None), 0);
    drive(&mut chooser, &mut now, 2_000_000_000, |config| 800_000 / u64::from(config.threads));
    let won = chooser.choose();
    assert_eq!((parts(won.config), won.why), ((2, Sleep, Spread), Why::Measured));
    chooser.adapt(team(2, true), IDLE);
    assert_eq!(parts(chooser.choose().config), (2, Spin, Spread));
    chooser.adapt(team(2, true), ONE_LEFT);
    assert_eq!(chooser.choose().config, won.config);
}

#[test]
fn stalls_before_a_load_is_noticed_are_not_taken_for_work() {
    let (mut chooser, mut now) = (Chooser::new(team(2, true), IDLE, None), 0);
    drive(&mut chooser, &mut now, 100_000_000, |config| 10_000 / u64::from(config.threads));
    let (before, mut budget) = (chooser.learned(), Budget::new(now));
    for began in (now..).step_by(3_000_000).take(10) {
        chooser.observe(Observation { began, ended: began + 3_000_000, phases: 1 }, &mut budget);
    }
    assert_eq!(chooser.learned(), before);
}

fn count() -> impl Strategy<Value = u32> {
    prop_oneof![8 => 0..9u32, 4 => 0..1_100u32, 1 => Just(u32::MAX)]
}

fn circumstances() -> impl Strategy<Value = (Space, Context)> {
    let wait = prop_oneof![3 => Just(None), 1 => Just(Some(Spin)), 1 => Just(Some(Sleep))];
    (count(), any::<bool>(), wait, count(), count()).prop_map(|(members, carriable, fixed_wait, cores, free)| {
        (
            Space { members, carriable, fixed_wait },
            Context { cores, free: free.min(cores), contended: free < cores, starved: false },
        )
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn every_choice_is_in_the_space(
        steps in prop::collection::vec((circumstances(), 0..64u32, 0..3u64, 1..200u32), 1..8),
        prior in prop::option::of((prop_oneof![any::<f64>(), Just(f64::NAN), 1.0..1e9], count())),
    ) {
        let prior = prior.map(|(work_ns, idle_threads)| Prior { work_ns, idle_threads });
        let mut chooser = Chooser::new(steps[0].0.0, steps[0].0.1, prior);
        let (mut budget, mut now) = (Budget::new(0), 0_u64);
        for ((space, context), magnitude, phases, launches) in steps {
            chooser.adapt(space, context);
            for launch in 0..launches {
                let (config, members) = (chooser.choose().config, space.members.max(1));
                let fewest = if space.carriable { 1 } else { members };
prop_assert!((fewest..=members).contains(&config.threads));
                prop_assert!(space.fixed_wait.is_none_or(|wait| wait == config.wait));
                let is_crowded = config.threads > context.free.max(1);
                prop_assert!(space.fixed_wait.is_some() || config.wait != Spin || !is_crowded);
                let began = now;
                now = now.saturating_add((1 << (magnitude * magnitude / 64)) >> ((launch + config.threads % 7) % 3));
                chooser.observe(Observation { began, ended: now, phases }, &mut budget);
                prop_assert!(chooser.learned().is_none_or(|prior| prior.work_ns.is_finite() && prior.work_ns > 0.0));
            }
        }
    }
}
