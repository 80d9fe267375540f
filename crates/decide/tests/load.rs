//! What the load estimate says of given readings.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use trimtab_decide::{Demand, Load, Usage};
use trimtab_space::Context;

const QUIET: Demand = Demand { cores: 8, online: 8, quota: None, other_runnable: 0, openers: 1 };

fn first(demand: Demand) -> Context {
    Load::default().update(0, demand, || None)
}

#[test]
fn a_quiet_machine_is_all_ours_and_its_usage_is_not_read() {
    let context = Load::default().update(0, QUIET, || panic!("read"));
    assert_eq!(context, Context { cores: 8, free: 8, contended: false, starved: false });
}

#[test]
fn quotas_openers_and_neighbours_count_from_the_first_tick() {
    assert_eq!(
        first(Demand { quota: Some(2.5), ..QUIET }),
        Context { cores: 3, free: 2, contended: true, starved: true }
    );
    assert_eq!(
        first(Demand { quota: Some(0.5), ..QUIET }),
        Context { cores: 1, free: 1, contended: true, starved: true }
    );
    assert_eq!(first(Demand { openers: 4, ..QUIET }), Context { cores: 8, free: 2, contended: true, starved: false });
    assert_eq!(
        first(Demand { other_runnable: 3, ..QUIET }),
        Context { cores: 8, free: 5, contended: true, starved: false }
    );
    assert_eq!(first(Demand { other_runnable: 3, online: 16, ..QUIET }).free, 8);
}

#[test]
fn a_burst_of_two_ticks_is_ignored() {
    let mut load = Load::default();
    for (tick, other_runnable) in (0..).zip([0, 0, 5, 5, 0, 0, 0]) {
        assert_eq!(load.update(tick * 5_000_000, Demand { other_runnable, ..QUIET }, || None).free, 8);
    }
}

fn count() -> impl Strategy<Value = u32> {
    prop_oneof![8 => 0..9u32, 4 => 0..300u32, 1 => Just(u32::MAX)]
}

fn reading() -> impl Strategy<Value = (u64, Demand, Option<Usage>)> {
    let time = || prop_oneof![8 => 0..100_000_000u64, 1 => Just(u64::MAX)];
    let quota = prop::option::of(prop_oneof![0.0..300.0, Just(f64::NAN), Just(f64::INFINITY)]);
    let demand = (prop_oneof![4 => Just(8), 1 => count()], count(), quota, count(), count()).prop_map(
        |(cores, online, quota, other_runnable, openers)| Demand { cores, online, quota, other_runnable, openers },
    );
    let usage = (time(), time()).prop_map(|(idle_ns, own_ns)| Usage { idle_ns, own_ns });
    (time(), demand, prop::option::of(usage))
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_readings_give_a_sound_context_and_leave_no_trace(readings in prop::collection::vec(reading(), 1..40)) {
        let mut load = Load::default();
        for (now, demand, usage) in readings {
            let Context { cores, free, contended, .. } = load.update(now, demand, || usage);
            prop_assert!(1 <= free && free <= cores && cores <= demand.cores.max(1));
            prop_assert!(contended || free >= demand.cores);
        }
        let quiet = [0, 1, 2].map(|tick| load.update(1_000_000_000 + tick * 5_000_000, QUIET, || None));
        prop_assert_eq!(quiet[2], Context { cores: 8, free: 8, contended: false, starved: false });
    }
}
