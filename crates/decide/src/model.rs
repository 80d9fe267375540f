//! The built-in model: which configs are worth considering, and roughly what each costs.
//!
//! Its constants only have to get the first choice nearly right. Trials correct it.

use trimtab_space::{Config, Context, Placement, Space, Wait, Why};

/// Handing work to one spinning thread and hearing back.
const HAND_OVER_NS: f64 = 250.0;
/// Each further doubling of the threads.
const DOUBLING_NS: f64 = 200.0;
/// Switching to a carried member and back.
const GUEST_NS: f64 = 30.0;
/// Switching between two threads on one core.
const YIELD_NS: f64 = 1_500.0;
/// Waking a thread on another core.
const WAKE_NS: f64 = 15_000.0;
/// With this much work for each thread, taking turns with other programs on their cores is worth a trial.
const SHARING_MAY_PAY_NS: f64 = 150_000.0;
/// With this much it is the first choice.
const SHARING_PAYS_NS: f64 = 600_000.0;

/// The configs for one site in one context.
#[derive(Clone, Copy)]
pub struct Model {
    pub space: Space,
    pub context: Context,
}

impl Model {
    fn config(&self, threads: u32, wait: Wait, placement: Placement) -> Config {
        Config { threads, wait: self.space.fixed_wait.unwrap_or(wait), placement }
    }

    /// Threads that each have a core to themselves.
    fn fitting(&self, threads: u32) -> Config {
        if self.context.contended && self.context.free == 1 {
            self.config(threads, Wait::Sleep, Placement::Gathered)
        } else {
            self.config(threads, Wait::Spin, Placement::Spread)
        }
    }

    /// The fewest threads that carry the team in as few turns as `threads` would.
    fn even(&self, threads: u32) -> u32 {
        self.space.members.div_ceil(self.space.members.div_ceil(threads.max(1)))
    }

    /// Every config worth a trial when one thread needs `work_ns` for a phase, by rising number of threads.
    pub fn candidates(&self, work_ns: f64) -> Vec<Config> {
        let Context { cores, free, contended } = self.context;
        let members = self.space.members;
        let mut all = Vec::new();
        if self.space.carriable {
            // Steps of about the square root of two, down from the most that fit.
            let fewer = |&threads: &u32| (threads > 1).then(|| self.even(threads * 5 / 7));
            all.extend(
                std::iter::successors(Some(self.even(free.min(members))), fewer).map(|threads| self.fitting(threads)),
            );
            all.reverse();
        } else if members <= free {
            all.push(self.fitting(members));
        } else if contended && free == 1 {
            all.push(self.config(members, Wait::Sleep, Placement::Gathered));
        } else {
            all.push(self.config(members, Wait::Yield, Placement::Spread));
        }
        let is_long = work_ns / f64::from(members.min(cores)) >= SHARING_MAY_PAY_NS;
        if members > free && cores > 1 && (is_long || !self.space.carriable && free > 1) {
            if self.space.carriable && free < cores && cores < members {
                all.push(self.config(self.even(cores), Wait::Sleep, Placement::Spread));
            }
            all.push(self.config(members, Wait::Sleep, Placement::Spread));
        }
        all.dedup();
        all
    }

    /// How many times faster than one thread `config` does the work itself.
    fn speed_up(&self, config: Config) -> f64 {
        let (members, threads) = (self.space.members, config.threads);
        let turns = members.div_ceil(threads.max(1));
        (f64::from(members) / f64::from(turns)).min(f64::from(self.context.free))
    }

    fn overhead(&self, config: Config) -> f64 {
        let threads = f64::from(config.threads);
        let guests = f64::from(self.space.members.div_ceil(config.threads.max(1)) - 1) * GUEST_NS;
        let per_core = (threads / f64::from(self.context.free)).ceil();
        guests
            + match (config.wait, config.placement) {
                _ if config.threads == 1 => 0.0,
                (Wait::Spin, _) => HAND_OVER_NS + DOUBLING_NS * (threads.log2() - 1.0),
                (Wait::Yield, _) | (_, Placement::Gathered) => YIELD_NS * per_core,
                (Wait::Sleep, _) => WAKE_NS * threads.log2() + YIELD_NS * per_core,
            }
    }

    pub fn cost(&self, config: Config, work_ns: f64) -> f64 {
        work_ns / self.speed_up(config) + self.overhead(config)
    }

    /// The work that a phase of `ns` under `config` implies.
    pub fn work(&self, config: Config, ns: f64) -> f64 {
        (ns - self.overhead(config)).max(ns / 8.0) * self.speed_up(config)
    }

    /// The config to start from.
    pub fn best(&self, work_ns: f64) -> (Config, Why) {
        let Context { cores, free, contended } = self.context;
        let candidates = self.candidates(work_ns);
        // The kernel gives a share of a busy core too, but in slices that only long work can use.
        let shares = |config: &&Config| {
            contended
                && config.threads > free
                && config.placement == Placement::Spread
                && work_ns / f64::from(config.threads) >= SHARING_PAYS_NS
        };
        let cheapest = candidates.iter().min_by(|a, b| self.cost(**a, work_ns).total_cmp(&self.cost(**b, work_ns)));
        let config = candidates
            .iter()
            .filter(|config| config.wait != Wait::Yield)
            .find(shares)
            .or(cheapest)
            .copied()
            .unwrap_or_else(|| self.fitting(1));
        let why = match config.threads {
            _ if self.space.members == 1 => Why::Alone,
            _ if !self.space.carriable => Why::OwnThreads,
            threads if threads < self.even(free.min(self.space.members)) => Why::ShortWork,
            threads if threads < self.even(cores.min(self.space.members)) => Why::CoresTaken,
            _ => Why::LongWork,
        };
        (config, why)
    }
}
