//! What a launch costs on a made-up machine. It shares no formula or constant with the pacer's model.

use trimtab_decide::pace::{Form, Plan};
use trimtab_space::Context;

use crate::random::Random;

/// How long idle helpers stay awake.
pub const AWAKE_NS: f64 = 200e3;
/// A helper that shares its core loses it this often, for this long.
const SLICE_NS: f64 = 3e6;
const LOOK_NS: f64 = 15.0;
const ITEM_NS: f64 = 3.0;

#[derive(Clone, Copy)]
pub struct World {
    pub cores: u32,
    /// One thread's time for the loop.
    pub work_ns: f64,
    /// The time between launches.
    pub gap_ns: f64,
    pub hand_over_ns: f64,
    pub wake_ns: f64,
    /// Launches vary by this share either way, and one in a hundred is slower by ten times as much.
    pub noise: f64,
    /// The first two launches take this many times as long.
    pub cold: f64,
    /// What the memory allows.
    pub most_speed_up: f64,
    /// The dearest block over the mean one.
    pub skew: f64,
    /// The cost of each tiling over that of none.
    pub tilings: Option<[f64; 2]>,
    /// The cost of the form in place over that of the one apart. At least one.
    pub in_place: f64,
    /// The run has this many equal phases. In every other one, from the first, half of the cores have other work.
    pub load_phases: Option<u32>,
}

impl World {
    pub const PLAIN: World = World {
        cores: 1,
        work_ns: 0.0,
        gap_ns: 200.0,
        hand_over_ns: 400.0,
        wake_ns: 30e3,
        noise: 0.03,
        cold: 1.0,
        most_speed_up: f64::INFINITY,
        skew: 1.0,
        tilings: None,
        in_place: 1.0,
        load_phases: None,
    };

    pub fn len(&self) -> usize {
        (self.work_ns / ITEM_NS) as usize
    }

    pub fn tiles(&self) -> u8 {
        if self.tilings.is_some() { 2 } else { 0 }
    }

    /// About a second at the best pace, as far as a quick test can afford.
    pub fn launches(&self) -> u32 {
        (1e9 / (self.best_ns(false) + self.gap_ns)).clamp(100.0, 20_000.0) as u32
    }

    pub fn is_loaded(&self, launch: u32, launches: u32) -> bool {
        self.load_phases.is_some_and(|phases| (launch * phases / launches).is_multiple_of(2))
    }

    pub fn context(&self, is_loaded: bool) -> Context {
        let free = if is_loaded { self.cores / 2 } else { self.cores };
        Context { cores: self.cores, free, contended: is_loaded, starved: false }
    }

    /// The time of a launch if no helper loses its core, and the chance that one does while it holds work.
    fn outlook(&self, plan: Plan, is_loaded: bool, is_warm: bool) -> (f64, f64) {
        let tiling = self.tilings.zip(plan.tile.checked_sub(1)).map_or(1.0, |(costs, at)| costs[usize::from(at)]);
        let work = self.work_ns * tiling * if plan.form == Form::InPlace { self.in_place } else { 1.0 };
        if plan.threads == 1 {
            return (work, 0.0);
        }
        let threads = f64::from(plan.threads);
        let sharing = f64::from(plan.threads.saturating_sub(self.context(is_loaded).free));
        let (levels, speed_up) = (threads.log2().ceil(), (threads - sharing / 2.0).min(self.most_speed_up));
        let late = if is_warm { 0.0 } else { self.wake_ns * levels };
        let in_blocks = work * (self.skew.min(threads * 0.9) / (threads - sharing / 2.0)).max(1.0 / speed_up);
        let shared = if plan.chunk >= self.len() {
            late + in_blocks
        } else {
            let (chunk, least) = (plan.chunk as f64 * ITEM_NS * tiling, plan.least as f64 * ITEM_NS * tiling);
            let even = (work + late * (speed_up - 1.0)) / speed_up;
            let tail = self.skew * (chunk / 2.0).max(least / 2.0) + self.skew * self.hand_over_ns;
            (even + tail).min(late + in_blocks) * (1.0 + LOOK_NS / chunk)
        };
        // The caller takes back what no helper has begun, but has paid for the call to wake one.
        let ns = shared.min(work) + levels * self.hand_over_ns + if is_warm { 0.0 } else { 3e3 };
        (ns, (1.0 - (-sharing * ns / SLICE_NS).exp()) / 2.0)
    }

    pub fn sample_ns(&self, plan: Plan, is_loaded: bool, is_warm: bool, random: &mut Random) -> f64 {
        let (ns, risk) = self.outlook(plan, is_loaded, is_warm);
        let spike = if random.unit() < 0.01 { 10.0 } else { 0.0 };
        let stall = if random.unit() < risk { SLICE_NS } else { 0.0 };
        (ns + stall) * (1.0 + self.noise * (2.0 * random.unit() - 1.0 + spike))
    }

    /// The mean time of the best plan, kept up from launch to launch.
    pub fn best_ns(&self, is_loaded: bool) -> f64 {
        let mut best = f64::INFINITY;
        for threads in (0..=self.cores.ilog2()).map(|doublings| 1 << doublings) {
            for chunk in (4..20).map(|doublings| 1 << doublings).chain([usize::MAX]) {
                for tile in 0..=self.tiles() {
                    let plan = Plan { tile, ..Plan::shared(threads, chunk) };
                    let (ns, risk) = self.outlook(plan, is_loaded, self.gap_ns < AWAKE_NS);
                    best = best.min(ns + risk * SLICE_NS);
                }
            }
        }
        best * (1.0 + self.noise / 10.0)
    }
}
