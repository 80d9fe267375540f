//! The cost curve: which configs are worth considering, and roughly what each costs.
//!
//! It turns times into work, ranks trials, and chooses where no learned model can. Its constants only have to be nearly
//! right, since trials correct it.

use trimtab_space::model::{Feature, Features};
use trimtab_space::{Config, Context, Placement, Space, Wait, Why};

/// Handing work to one spinning thread and hearing back.
const HAND_OVER_NS: f64 = 250.0;
/// Each further doubling of the threads.
const DOUBLING_NS: f64 = 200.0;
/// Each further thread.
const THREAD_NS: f64 = 8.0;
/// Switching to a carried member and back.
const GUEST_NS: f64 = 30.0;
/// Switching between two threads on one core.
const YIELD_NS: f64 = 1_500.0;
/// Waking a thread on another core.
const WAKE_NS: f64 = 15_000.0;
/// With this much work for each of a few threads, taking turns with other programs on theirs is worth a trial.
const SHARING_MAY_PAY_NS: f64 = 150_000.0;
/// The mean wait for a turn on a core that another program is using. On two cores, sharing then pays from 600 µs of
/// work for each thread, as was measured.
const TURN_NS: f64 = 400_000.0;
/// A time slice: the longest such wait.
const SLICE_NS: f64 = 2_000_000.0;

/// The time that one thread would need for a phase that took `phase_ns` under `config`.
pub fn implied_work(config: Config, features: &Features, phase_ns: f64) -> f64 {
    Model::of(features).work(config, phase_ns, f64::INFINITY)
}

/// `config` with the waiting that the user has fixed, unless that would be spinning on a core that another needs.
pub fn permitted(config: Config, space: Space, context: Context) -> Option<Config> {
    let wait = space.fixed_wait.unwrap_or(config.wait);
    (wait != Wait::Spin || config.threads <= context.free).then_some(Config { wait, ..config })
}

/// What the cost curve gives a launch that no learned model decides.
pub fn curve_config(features: &Features) -> Config {
    let (model, work_ns) = (Model::of(features), f64::from(features[Feature::WorkNs]));
    if work_ns.is_nan() { model.first(crate::chooser::ASSUMED_WORK_NS).0 } else { model.best(work_ns).0 }
}

/// The configs for one site in one context.
#[derive(Clone, Copy, PartialEq)]
pub struct Model {
    pub space: Space,
    pub context: Context,
}

impl Model {
    /// Counts of zero are taken as one.
    pub fn new(space: Space, context: Context) -> Model {
        let cores = context.cores.max(1);
        Model {
            space: Space { members: space.members.max(1), ..space },
            context: Context { cores, free: context.free.clamp(1, cores), ..context },
        }
    }

    fn of(features: &Features) -> Model {
        let (members, carriable) = (features[Feature::Members] as u32, features[Feature::Carriable] != 0.0);
        Model::new(Space { members, carriable, fixed_wait: None }, features.context())
    }

    fn config(&self, threads: u32, wait: Wait, placement: Placement) -> Config {
        Config { threads, wait: self.space.fixed_wait.unwrap_or(wait), placement }
    }

    /// Threads that each have a core to themselves.
    pub fn fitting(&self, threads: u32) -> Config {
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

    /// Thread counts from `most` down to one, in steps of about the square root of two.
    fn ladder(self, most: u32) -> impl Iterator<Item = u32> {
        let fewer = move |&threads: &u32| (threads > 1).then(|| self.even((u64::from(threads) * 5 / 7) as u32));
        std::iter::successors(Some(self.even(most)), fewer)
    }

    /// Every config worth a trial when one thread needs `work_ns` for a phase, by falling number of threads.
    pub fn candidates(self, work_ns: f64) -> impl Iterator<Item = Config> {
        let Context { cores, free, contended, starved } = self.context;
        // On a core that is ours alone, a yield hands over in two thirds of the time that a sleep and a wake take.
        let in_turns = if starved || free > 1 { Wait::Sleep } else { Wait::Yield };
        let Space { members, carriable, fixed_wait } = self.space;
        let sleeping = move |threads| self.config(threads, Wait::Sleep, Placement::Spread);
        let is_long = work_ns / f64::from(members.min(cores).min(4)) >= SHARING_MAY_PAY_NS;
        let may_share = members > free && cores > 1 && is_long;
        let own = match () {
            _ if carriable => [None; 3],
            _ if members <= free => [Some(self.fitting(members)), None, None],
            _ => [
                // A yield gives a neighbour a whole time slice.
                (free == cores && (!contended || free > 1))
                    .then(|| self.config(members, Wait::Yield, Placement::Spread)),
                (may_share || free > 1 || cores > 2).then(|| sleeping(members)),
                contended.then(|| self.config(members, in_turns, Placement::Gathered)),
            ],
        };
        let sharing = (carriable && may_share && fixed_wait != Some(Wait::Spin)).then(|| {
            let all = (members > cores).then_some(members);
            all.into_iter().chain(self.ladder(cores).take_while(move |&threads| threads > free)).map(sleeping)
        });
        let fitting = carriable.then(|| self.ladder(free).map(move |threads| self.fitting(threads)));
        own.into_iter().flatten().chain(sharing.into_iter().flatten()).chain(fitting.into_iter().flatten())
    }

    /// How many of the cores that `config` uses are other programs' too.
    fn shared_cores(&self, config: Config) -> f64 {
        match config.placement {
            Placement::Spread => f64::from(config.threads.min(self.context.cores).saturating_sub(self.context.free)),
            Placement::Gathered => 0.0,
        }
    }

    /// How many times faster than one thread `config` does the work itself.
    fn speed_up(&self, config: Config) -> f64 {
        let (members, threads) = (self.space.members, config.threads);
        let cores = match config.placement {
            Placement::Spread => f64::from(self.context.free) + self.shared_cores(config) / 2.0,
            Placement::Gathered => 1.0,
        };
        (f64::from(members) / f64::from(members.div_ceil(threads))).min(cores)
    }

    pub fn overhead(&self, config: Config) -> f64 {
        let threads = f64::from(config.threads);
        // The logarithm, joined up between powers of two. Calling libm would load it into every process.
        let doublings = f64::from(config.threads.ilog2()) + threads / f64::from(1u32 << config.threads.ilog2()) - 1.0;
        let guests = f64::from(self.space.members.div_ceil(config.threads) - 1) * GUEST_NS;
        let per_core = (threads / self.speed_up(config)).ceil();
        guests
            + match (config.wait, config.placement) {
                _ if config.threads == 1 => 0.0,
                (Wait::Spin, _) => HAND_OVER_NS + DOUBLING_NS * (doublings - 1.0) + THREAD_NS * (threads - 2.0),
                (Wait::Yield, _) | (_, Placement::Gathered) => YIELD_NS * per_core,
                (Wait::Sleep, _) => WAKE_NS * doublings.sqrt() + YIELD_NS * per_core,
            }
    }

    /// The kernel gives a share of a busy core too, but in slices that only long work can use.
    fn queueing(&self, config: Config, work_ns: f64) -> f64 {
        let (shared, Context { cores, free, .. }) = (self.shared_cores(config), self.context);
        let for_turn = TURN_NS * (shared / 4.0).clamp(1.0, 3.0).max(f64::from(config.threads) / f64::from(cores));
        match free {
            _ if shared == 0.0 => 0.0,
            // A thread that is kept waiting moves to a free core once the rest have finished there.
            2.. => for_turn.min(work_ns / f64::from(free) / 2.0),
            _ => for_turn,
        }
    }

    pub fn cost(&self, config: Config, work_ns: f64) -> f64 {
        work_ns / self.speed_up(config) + self.overhead(config) + self.queueing(config, work_ns)
    }

    /// Whether `config` takes turns with other programs.
    pub fn shares(&self, config: Config) -> bool {
        self.shared_cores(config) > 0.0
    }

    /// The work that a phase of `ns` under `config` implies. Waiting may have cost more than is modelled, and taking
    /// that for work would call for yet more threads, so `believed_ns` is raised no further than it must be.
    pub fn work(&self, config: Config, ns: f64, believed_ns: f64) -> f64 {
        let busy = (ns - self.overhead(config)).max(ns / 8.0);
        let least = match config.placement {
            _ if self.shares(config) => busy - SLICE_NS,
            Placement::Spread if config.threads > 1 => ns - 4.0 * self.overhead(config),
            _ => busy,
        };
        believed_ns.clamp(least * self.speed_up(config), busy * self.speed_up(config))
    }

    /// The config for a site that has never been timed. It may be one long launch, so it is not gathered.
    pub fn first(&self, work_ns: f64) -> (Config, Why) {
        let Space { members, carriable, .. } = self.space;
        let Context { cores, free, contended, .. } = self.context;
        if contended && members > free && cores > 1 && (free == 1 || !carriable) {
            let (threads, why) =
                if carriable { (self.even(cores), Why::FirstGuess) } else { (members, Why::OwnThreads) };
            return (self.config(threads, Wait::Sleep, Placement::Spread), why);
        }
        self.best(work_ns)
    }

    /// The config to start from.
    pub fn best(&self, work_ns: f64) -> (Config, Why) {
        let costed = self.candidates(work_ns).map(|config| (self.cost(config, work_ns), config));
        let cheapest = costed.min_by(|a, b| a.0.total_cmp(&b.0));
        let config = cheapest.map_or_else(|| self.fitting(self.space.members), |(_, config)| config);
        (config, self.reason(config))
    }

    /// What explains `config`, where no trial does.
    pub fn reason(&self, config: Config) -> Why {
        let Context { cores, free, .. } = self.context;
        match config.threads {
            _ if self.space.members == 1 => Why::Alone,
            _ if !self.space.carriable => Why::OwnThreads,
            threads if threads < self.even(free.min(self.space.members)) => Why::ShortWork,
            threads if threads < self.even(cores.min(self.space.members)) => Why::CoresTaken,
            1 => Why::CoresTaken,
            _ => Why::LongWork,
        }
    }
}
