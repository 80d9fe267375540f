//! How soon, and how steadily, the load estimate finds the cores that are left.

use crate::kernel::{Kernel, TICK_NS};

const SIZES: [u32; 5] = [2, 4, 16, 64, 256];
const TICKS_PER_SECOND: u64 = 1_000_000_000 / TICK_NS;

/// Milliseconds from a change in the neighbours until the estimate stays right for 100 ms. We spin on all that it
/// calls free. Too many cores stall a team, whereas a few too few cost little.
fn delay_ms(mut kernel: Kernel, cores: u32, hogs: (u32, u32), change: u64) -> u64 {
    let (truth, mut ours, mut right_since) = ((cores - hogs.1).max(1), 1, change);
    for tick in 0..change + TICKS_PER_SECOND {
        ours = kernel.tick(tick * TICK_NS, f64::from(ours), if tick < change { hogs.0 } else { hogs.1 }, None).free;
        if tick >= change && !(truth - truth / 20..=truth).contains(&ours) {
            right_since = tick + 1;
        } else if tick >= right_since + TICKS_PER_SECOND / 10 {
            break;
        }
    }
    // The change came up to a tick before it could be seen.
    (right_since - change + 1) * TICK_NS / 1_000_000
}

/// The longest delay at each size, over every pair of loads.
fn longest_delays(title: &str, host: impl Fn(&mut Kernel)) -> [u64; 5] {
    let delays = SIZES.map(|cores| {
        let loads = [0, 1, cores / 4, cores / 2, cores];
        let pairs = loads.into_iter().flat_map(|before| loads.map(|after| (before, after)));
        let delay = |(hogs, seed)| {
            let mut kernel = Kernel::new(cores, seed);
            host(&mut kernel);
            delay_ms(kernel, cores, hogs, 60 + seed % 7)
        };
        pairs.cycle().zip(0..100).map(delay).max().unwrap_or(0)
    });
    println!("\nsimulated longest ms to follow a load on {SIZES:?} cores, {title}: {delays:?}");
    delays
}

#[test]
fn a_load_is_followed_within_50_ms() {
    assert!(longest_delays("whole machine", |_| ()).iter().all(|&ms| ms <= 50));
}

#[test]
fn a_load_is_followed_on_part_of_a_quiet_host() {
    assert!(longest_delays("part of a quiet host", |kernel| kernel.online *= 4).iter().all(|&ms| ms <= 50));
}

/// Short of the 50 ms beyond two cores: the run queue says nothing here, and each window shows half of what is left.
#[test]
fn a_load_is_followed_on_part_of_a_busy_host() {
    let busy = |kernel: &mut Kernel| (kernel.elsewhere, kernel.online) = (2 * kernel.online, 4 * kernel.online);
    let delays = longest_delays("part of a busy host", busy);
    assert!(delays.into_iter().zip([50, 60, 100, 140, 180]).all(|(ms, most)| ms <= most));
}

#[test]
fn twins_come_to_share_a_machine_evenly() {
    for (cores, late) in SIZES.into_iter().flat_map(|cores| [0, 1, 2, 3, 50].map(|late| (cores, late))) {
        let (mut kernels, mut threads) = ([Kernel::new(cores, late), Kernel::new(cores, !late)], [0, 0]);
        let mut even = 0;
        for tick in 0..6 * TICKS_PER_SECOND {
            for twin in 0..if tick < late { 1 } else { 2 } {
                let (ours, theirs) = (f64::from(threads[twin]), threads[1 - twin]);
                threads[twin] = kernels[twin].tick(tick * TICK_NS, ours, theirs, None).free;
            }
            let is_even = threads[0] + threads[1] <= cores && threads.iter().all(|&own| own >= cores * 2 / 5);
            even += u64::from(is_even && tick >= 2 * TICKS_PER_SECOND);
        }
        assert!(even >= 4 * TICKS_PER_SECOND * 9 / 10, "{cores} cores, {late} ticks late: {even}, {threads:?}");
    }
}

#[test]
fn work_that_gives_way_does_not_keep_us_off_our_cores() {
    for cores in SIZES {
        let (mut kernel, mut ours, mut full) = (Kernel::new(cores, 1), 1, 0);
        kernel.rival_share = 0.015;
        for tick in 0..4 * TICKS_PER_SECOND {
            ours = kernel.tick(tick * TICK_NS, f64::from(ours), cores / 2, None).free;
            full += u64::from(tick >= 2 * TICKS_PER_SECOND && ours >= cores - cores / 20);
        }
        assert!(full >= 2 * TICKS_PER_SECOND * 9 / 10, "{cores} cores: {full}");
    }
}
