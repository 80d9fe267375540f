//! `Pacer` on made-up machines, against the best pace with hindsight. `--nocapture` prints the table.

#[path = "simulation/guide.rs"]
mod guide;
#[allow(dead_code, reason = "the chooser's simulation uses the rest")]
#[path = "simulation/random.rs"]
mod random;
#[path = "pace/world.rs"]
mod world;

use random::Random;
use trimtab_decide::Budget;
use trimtab_decide::pace::{Form, Pacer, Plan, Surroundings, Timing, Variants};
use trimtab_space::model::Door;
use world::World;

const CORES: [u32; 4] = [2, 8, 64, 256];
const WORK_NS: [f64; 6] = [3e2, 3e3, 3e4, 3e5, 3e6, 3e7];
const SEEDS: u64 = 3;

/// The time of a run's launches, learning included, over that of the best plan for each.
fn slowdown(world: &World, seed: u64) -> f64 {
    let (mut random, mut budget, mut pacer) = (Random(seed), Budget::new(0), None::<Pacer>);
    let (mut now, mut awake_until, mut plan, mut credit) = (0.0, -1.0, Plan::serial(Form::Apart), 0);
    let best = [false, true].map(|is_loaded| world.best_ns(is_loaded));
    let (mut spent, mut ideal) = (0.0, 0.0);
    let launches = world.launches();
    for launch in 0..launches {
        let (is_loaded, is_warm) = (world.is_loaded(launch, launches), now < awake_until);
        let context = world.context(is_loaded);
        // As the engine does, which leaves the plan alone between observed launches.
        if let Some(pacer) = pacer.as_mut().filter(|pacer| credit == 0 && !pacer.is_tiny()) {
            pacer.guide_by(|| guide::guide(Door::Loop));
            pacer.adapt(Surroundings { context, is_warm }, &mut budget);
            plan = pacer.plan();
            assert!((1..=context.cores).contains(&plan.threads) && plan.chunk > 0 && plan.tile <= world.tiles());
        }
        let cold = if launch < 2 { world.cold } else { 1.0 };
        let ns = cold * world.sample_ns(plan, is_loaded, is_warm, &mut random);
        let was_helped = plan.threads > 1 && (is_warm || ns > world.wake_ns);
        let timing = Timing { len: world.len(), began: now as u64, ended: (now + ns) as u64, was_helped };
        awake_until = if plan.threads > 1 { now + ns + world::AWAKE_NS } else { awake_until };
        now += ns + world.gap_ns;
        // The engine plans the first launch without a pacer.
        let Some(pacer) = &mut pacer else {
            pacer = Some(Pacer::new(world.len(), ns, Variants { tiles: world.tiles(), in_place: true }));
            continue;
        };
        (spent, ideal) = (spent + ns, ideal + cold * best[usize::from(is_loaded)]);
        if credit == 0 {
            credit = pacer.observe(timing, &mut budget);
            plan = pacer.plan();
        } else {
            credit -= 1;
        }
    }
    spent / ideal
}

/// Bounds the geometric mean over machines and sizes, and the worst of them.
fn check(name: &str, world: World, mean_bound: f64, worst_bound: f64) {
    let mut table = format!("{name:<14}{}\n", WORK_NS.map(|ns| format!("{:>8} us", ns / 1e3)).concat());
    let mut cells = Vec::new();
    for cores in CORES {
        let row = WORK_NS.map(|work_ns| {
            (0..SEEDS).map(|seed| slowdown(&World { cores, work_ns, ..world }, seed)).sum::<f64>() / SEEDS as f64
        });
        table += &format!("{cores:>8} cores{}\n", row.map(|cell| format!("{cell:>11.2}")).concat());
        cells.extend(row);
    }
    let mean = (cells.iter().map(|cell| cell.ln()).sum::<f64>() / cells.len() as f64).exp();
    let worst = cells.into_iter().fold(0.0, f64::max);
    println!("{table}    mean {mean:.2}, worst {worst:.2}\n");
    assert!(mean < mean_bound && worst < worst_bound, "{name}: mean {mean:.2}, worst {worst:.2}");
}

macro_rules! scenarios {
    ($($name:ident: { $($field:ident: $value:expr),* } within $mean:expr, $worst:expr;)*) => {
        mod little_is_lost_with {
            use super::*;
            $(
                #[test]
                fn $name() {
                    check(stringify!($name), World { $($field: $value,)* ..World::PLAIN }, $mean, $worst);
                }
            )*
        }
    };
}

scenarios! {
    even_work: {} within 1.1, 1.3;
    noise: { noise: 0.3 } within 1.1, 1.4;
    cold_starts: { cold: 10.0 } within 1.1, 1.4;
    slow_wakes: { wake_ns: 200e3, gap_ns: 1e6 } within 1.2, 2.6;
    slow_links: { hand_over_ns: 3e3 } within 1.1, 1.4;
    memory_bound: { most_speed_up: 3.0 } within 1.15, 1.9;
    skewed_work: { skew: 3.0 } within 1.2, 1.9;
    a_good_tiling: { tilings: Some([1.3, 0.5]) } within 1.2, 1.8;
    bad_tilings: { tilings: Some([1.3, 3.0]) } within 1.1, 1.3;
    wider_vectors: { in_place: 1.6 } within 1.2, 1.8;
    steady_load: { load_phases: Some(1) } within 1.1, 1.4;
    passing_load: { load_phases: Some(6) } within 1.1, 1.4;
    sparse_calls: { gap_ns: 1e6 } within 1.2, 3.3;
}
