//! What a launch costs on a simulated machine. This law shares nothing with the chooser's model.

use trimtab_space::{Config, Placement, Wait};

use crate::random::Random;
use crate::scenario::{Level, Site};

pub struct Machine {
    pub cores: u32,
    hand_over: f64,
    /// For each level of a tree barrier, and for each thread's cache line.
    fan_out: (f64, f64),
    guest: f64,
    switch: f64,
    wake: f64,
    slice: f64,
    /// The chance that a woken thread does not displace a neighbour at once.
    snub: f64,
    /// The cores that saturate memory.
    bandwidth: f64,
    noise: f64,
}

/// A launch takes `ns`, and with some chance a stall as well.
#[derive(Clone, Copy)]
pub struct Cost {
    ns: f64,
    chance: f64,
    stall: f64,
    /// How many of our threads are runnable meanwhile, on average.
    pub runnable: f64,
}

impl Cost {
    pub fn mean(&self) -> f64 {
        self.ns + self.chance * self.stall
    }
}

/// The mean time between interruptions, and their greatest length.
const INTERRUPTIONS_NS: (f64, f64) = (50e6, 2e6);

impl Machine {
    pub fn new(cores: u32, random: &mut Random) -> Machine {
        Machine {
            cores,
            hand_over: random.between(120.0, 600.0),
            fan_out: (random.between(60.0, 400.0), random.between(2.0, 25.0)),
            guest: random.between(15.0, 60.0),
            switch: random.between(800.0, 3_000.0),
            wake: random.between(4_000.0, 40_000.0),
            slice: random.between(1.5e6, 4e6),
            snub: random.between(0.01, 0.1),
            bandwidth: (f64::from(cores) * random.between(0.15, 0.6)).max(1.3),
            noise: random.between(0.02, 0.15),
        }
    }

    pub fn cost(&self, site: &Site, work: f64, config: Config, level: Level) -> Cost {
        let (cores, hogs) = (f64::from(self.cores), f64::from(level.hogs));
        let (threads, members, free) = (f64::from(config.threads), f64::from(site.members), cores - hogs);
        let turns = (members / threads).ceil();
        let guests = (turns - 1.0) * self.guest;
        // The work itself, given so many cores' worth of time.
        let on = |capacity: f64| {
            let width = capacity.min(members / turns);
            let parallel = (1.0 - site.memory) / width + site.memory / width.min(self.bandwidth);
            let uneven = 1.0 + site.imbalance * (1.0 - 1.0 / width.max(1.0)) / turns.sqrt();
            work * (site.serial / capacity.min(1.0) + (1.0 - site.serial) * parallel * uneven) + guests
        };
        let signal = self.hand_over + self.fan_out.0 * (threads.log2() - 1.0) + self.fan_out.1 * threads;
        let (stacked, displaced) = ((threads / cores).ceil(), (threads.min(cores) - free).max(0.0));
        let steady = |ns, runnable| Cost { ns, chance: 0.0, stall: 0.0, runnable };
        let mut cost = if config.threads == 1 || config.placement == Placement::Gathered {
            let turn = if config.wait == Wait::Spin { self.slice } else { self.switch };
            let ns = work + (members - threads) * self.guest + (threads - 1.0) * 1.5 * turn;
            match (free > 0.0, config.wait) {
                (true, _) => steady(ns, 1.0),
                (false, Wait::Yield) if threads > 1.0 => steady(ns + ns.max(self.slice), 1.0),
                (false, _) => self.half_the_time(ns, 1.0),
            }
        } else if config.wait == Wait::Sleep {
            let capacity = threads.min(free) + displaced * stacked / (stacked + 1.0);
            let waking = self.wake * (1.0 + 0.3 * threads.log2()) + 0.2 * self.switch * threads;
            let ns = on(capacity) + waking + self.switch * threads / capacity;
            // A snubbed thread waits for the slice to end, or for a core of ours to fall idle.
            let stall = if free > 0.0 { (work / free).min(self.slice) } else { self.slice } / 2.0;
            let runnable = ((work + threads * self.switch) / ns * threads / capacity).clamp(1.0, threads);
            Cost { ns, chance: 1.0 - (1.0 - self.snub).powf(displaced), stall, runnable }
        } else {
            let turn = if config.wait == Wait::Spin { self.slice } else { self.switch };
            let polite = if config.wait == Wait::Yield { 0.3 * self.switch } else { 0.0 };
            let ns = on(threads / stacked) + signal + polite + (stacked - 1.0) * turn;
            match config.wait {
                _ if displaced == 0.0 => steady(ns, threads),
                // A yield gives the neighbour a whole slice.
                Wait::Yield => steady(ns + ns.max(self.slice), threads),
                // Spinners advance only while all of them are on their cores.
                _ => {
                    let lost = (ns * (displaced.min(40.0).exp2() - 1.0)).min(ns + self.slice);
                    let stall = lost.max(self.slice);
                    Cost { ns, chance: lost / stall, stall, runnable: threads }
                }
            }
        };
        if let Some(quota) = level.quota {
            cost.ns *= (cost.runnable.min(cores) / quota).max(1.0);
        }
        cost
    }

    fn half_the_time(&self, ns: f64, runnable: f64) -> Cost {
        Cost { ns, chance: (ns / self.slice).min(1.0), stall: ns.max(self.slice), runnable }
    }

    /// The least mean cost of any thread count, wait and placement; and the least without spinning on more threads
    /// than there are cores left, which the engine refuses for the sake of neighbours and quotas.
    pub fn best(&self, site: &Site, work: f64, level: Level) -> (f64, f64) {
        let left = f64::from(self.cores - level.hogs).min(level.quota.unwrap_or(f64::MAX)).max(1.0);
        let mut best = (f64::MAX, f64::MAX);
        for threads in if site.carriable { 1 } else { site.members }..=site.members {
            for wait in [Wait::Spin, Wait::Yield, Wait::Sleep] {
                for placement in [Placement::Spread, Placement::Gathered] {
                    let ns = self.cost(site, work, Config { threads, wait, placement }, level).mean();
                    let is_allowed = wait != Wait::Spin || f64::from(threads) <= left;
                    best = (best.0.min(ns), if is_allowed { best.1.min(ns) } else { best.1 });
                }
            }
        }
        best
    }

    /// The time of some launches, and the interruption that any config would have met in them.
    pub fn draw(&self, cost: Cost, launches: u32, random: &mut Random) -> (f64, f64) {
        let launches = f64::from(launches);
        let stalls = (launches * cost.chance + random.unit()).floor();
        let ns = cost.ns * (launches + launches.sqrt() * self.noise * 3.46 * (random.unit() - 0.5));
        let is_interrupted = random.unit() * INTERRUPTIONS_NS.0 < ns;
        (ns + stalls * cost.stall, if is_interrupted { random.between(2e4, INTERRUPTIONS_NS.1) } else { 0.0 })
    }
}
