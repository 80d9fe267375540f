//! What a fair-share kernel reports, and the real `Load` reading it.

use trimtab_decide::{Demand, Load, Usage};
use trimtab_space::Context;

use crate::random::Random;

pub const TICK_NS: u64 = 5_000_000;
const STAT_STEP_NS: u64 = 10_000_000;
/// The share of ticks on which some daemon happens to be runnable.
const BLIPS: f64 = 0.03;

pub struct Kernel {
    load: Load,
    /// The machine's cores, of which we may use the first few.
    pub online: u32,
    /// Busy threads on the cores that we may not use.
    pub elsewhere: u32,
    /// A neighbour's share of a core that one of our threads wants too.
    pub rival_share: f64,
    idle_ns: Vec<f64>,
    own_ns: f64,
    random: Random,
}

impl Kernel {
    pub fn new(cores: u32, seed: u64) -> Kernel {
        let mut random = Random(seed);
        let idle_ns = (0..cores).map(|_| random.unit() * 1e9).collect();
        Kernel { load: Load::default(), online: cores, elsewhere: 0, rival_share: 0.5, idle_ns, own_ns: 0.0, random }
    }

    /// Ends a tick in which `ours` threads were runnable on average, beside `hogs`.
    pub fn tick(&mut self, now: u64, ours: f64, hogs: u32, quota: Option<f64>) -> Context {
        let cores = self.idle_ns.len() as u32;
        let (free, tick) = (f64::from(cores.saturating_sub(hogs)), TICK_NS as f64);
        let ours = ours.min(f64::from(cores)).min(quota.unwrap_or(f64::MAX));
        self.own_ns += tick * (ours.min(free) + (ours - free).max(0.0) * (1.0 - self.rival_share));
        // Threads wander, so the idle time is spread over the cores.
        let idle = tick * (free - ours).max(0.0) / free.max(1.0);
        self.idle_ns[..free as usize].iter_mut().for_each(|ns| *ns += idle);
        let other_runnable = hogs + self.elsewhere + u32::from(self.random.unit() < BLIPS);
        let demand = Demand { cores, online: self.online, quota, other_runnable, openers: 1 };
        self.load.update(now, demand, || {
            let idle_ns = self.idle_ns.iter().map(|&ns| ns as u64 / STAT_STEP_NS * STAT_STEP_NS).sum();
            Some(Usage { idle_ns, own_ns: self.own_ns as u64 })
        })
    }
}
