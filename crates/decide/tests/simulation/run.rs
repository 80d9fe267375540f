//! Runs a scenario's program, driving the choosers as the engine does.

use trimtab_decide::{Budget, Choice, Chooser};
use trimtab_space::model::Door;
use trimtab_space::{Config, Context, Observation, Space, Wait};

use crate::guide::guide;
use crate::kernel::{Kernel, TICK_NS};
use crate::machine::Cost;
use crate::random::Random;
use crate::scenario::{Level, Scenario, Site};

/// How often the engine reads the quota.
const QUOTA_NS: u64 = 25_000_000;
const CROWDED_NS: u64 = 48_000_000;

/// The time taken, and the time that the same launches need with hindsight.
#[derive(Clone, Copy, Default)]
pub struct Score {
    pub taken: f64,
    pub best: f64,
    /// The best among the configs that the engine is willing to run.
    pub allowed: f64,
}

impl Score {
    pub fn add(&mut self, other: Score) {
        self.taken += other.taken;
        self.best += other.best;
        self.allowed += other.allowed;
    }

    pub fn over_best(&self) -> f64 {
        100.0 * (self.taken / self.best - 1.0)
    }

    pub fn over_allowed(&self) -> f64 {
        100.0 * (self.taken / self.allowed - 1.0)
    }
}

struct Tuner<'a> {
    site: &'a Site,
    chooser: Chooser,
    context: Context,
    choice: Choice,
    /// The costs under the latest level and size.
    best: Option<((usize, usize), (f64, f64))>,
    cost: Option<(Config, Cost)>,
}

fn space(site: &Site) -> Space {
    Space { members: site.members, carriable: site.carriable, fixed_wait: None }
}

struct World<'a> {
    scenario: &'a Scenario,
    kernel: Kernel,
    now: u64,
    next_tick: u64,
    runnable_ns: f64,
    crowded_until: u64,
    episode: usize,
    quota: Option<f64>,
    context: Context,
}

impl World<'_> {
    fn level(&self) -> Level {
        self.scenario.levels[self.episode].0
    }

    /// Once any site waits awake on too many threads, the engine makes spinners yield for a while.
    fn obey(&mut self, config: Config) -> Config {
        if config.wait != Wait::Sleep && config.threads > self.context.free {
            self.crowded_until = self.now + CROWDED_NS;
        }
        let must_yield = config.wait == Wait::Spin && self.now < self.crowded_until;
        Config { wait: if must_yield { Wait::Yield } else { config.wait }, ..config }
    }

    fn pass(&mut self, ns: f64, runnable: f64) {
        let end = self.now + ns as u64;
        while self.next_tick <= end {
            let ours = (self.runnable_ns + runnable * (self.next_tick - self.now) as f64) / TICK_NS as f64;
            (self.now, self.runnable_ns) = (self.next_tick, 0.0);
            self.next_tick += TICK_NS;
            self.follow_levels();
            if self.now.is_multiple_of(QUOTA_NS) {
                self.quota = self.level().quota;
            }
            self.context = self.kernel.tick(self.now, ours, self.level().hogs, self.quota);
        }
        self.runnable_ns += runnable * (end - self.now) as f64;
        self.now = end;
        self.follow_levels();
    }

    fn follow_levels(&mut self) {
        let levels = &self.scenario.levels;
        self.episode += usize::from(self.now >= levels[self.episode].1 && self.episode + 1 < levels.len());
    }
}

/// One score for each of the scenario's levels.
pub fn run(scenario: &Scenario) -> Vec<Score> {
    let Scenario { machine, sites, levels, seed } = scenario;
    let (mut random, mut kernel) = (Random(*seed), Kernel::new(machine.cores, !*seed));
    let Level { hogs, quota } = levels[0].0;
    let context = kernel.tick(0, 1.0, hogs, quota);
    let mut world = World {
        scenario,
        kernel,
        now: 0,
        next_tick: TICK_NS,
        runnable_ns: 0.0,
        crowded_until: 0,
        episode: 0,
        quota,
        context,
    };
    let mut tuners = Vec::new();
    for site in sites {
        let mut chooser = Chooser::guided(space(site), context, None, Some(guide(Door::Region)), None);
        tuners.push(Tuner { site, choice: chooser.choose(), chooser, context, best: None, cost: None });
    }
    let (mut budget, mut scores) = (Budget::new(0), vec![Score::default(); levels.len()]);
    let mut last_threads = 1;
    while world.now < levels[levels.len() - 1].1 {
        for tuner in &mut tuners {
            let (site, mut left) = (tuner.site, tuner.site.repeats);
            while left > 0 {
                if tuner.context != world.context {
                    tuner.context = world.context;
                    tuner.chooser.adapt(space(site), world.context);
                    tuner.choice = tuner.chooser.choose();
                }
                let config = world.obey(tuner.choice.config);
                let size = (world.now / site.period_ns % 2) as usize;
                let (work, key) = (site.work[size], (world.episode, size));
                let (best, allowed) = match tuner.best {
                    Some((known, best)) if known == key => best,
                    _ => {
                        tuner.cost = None;
                        tuner.best.insert((key, machine.best(site, work, world.level()))).1
                    }
                };
                let cost = match tuner.cost {
                    Some((known, cost)) if known == config => cost,
                    _ => tuner.cost.insert((config, machine.cost(site, work, config, world.level()))).1,
                };
                // Unobserved launches are drawn together, but not past a tick, which may change the plan.
                let until_tick = ((world.next_tick - world.now) as f64 / cost.mean()) as u32;
                let launches = tuner.choice.unobserved.min(left).min(until_tick).max(1);
                let (mut ns, interruption) = machine.draw(cost, launches, &mut random);
                // A site that changes its thread count moves its data between cores.
                if left < site.repeats && last_threads != config.threads {
                    ns += 0.5 * cost.mean().min(200_000.0);
                }
                (last_threads, left) = (config.threads, left - launches);
                scores[world.episode].add(Score {
                    taken: ns + interruption,
                    best: best * f64::from(launches) + interruption,
                    allowed: allowed * f64::from(launches) + interruption,
                });
                let began = world.now;
                world.pass(ns + interruption, cost.runnable);
                if tuner.choice.unobserved > 0 {
                    tuner.choice.unobserved -= launches;
                } else {
                    tuner.chooser.observe(Observation { began, ended: world.now, phases: 1 }, &mut budget);
                    tuner.choice = tuner.chooser.choose();
                }
            }
        }
    }
    scores
}
