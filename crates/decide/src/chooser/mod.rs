//! The choice at one site: start from the model, watch the launches, and now and then try a neighbouring config.

mod trial;

use trimtab_space::model::{Feature, Setting};
use trimtab_space::{Config, Context, Grain, Observation, Space, Why};

use self::trial::{SPILL_OVER, Trial};
use crate::budget::Budget;
use crate::guide::Guide;
use crate::jitter::Jitter;
use crate::memory::{Memory, Settled};
use crate::model::{Model, permitted};
use crate::samples::Samples;

/// The work that is assumed before any is measured.
pub const ASSUMED_WORK_NS: f64 = 100_000.0;
/// Reading the clock costs little when it is done this far apart.
const SAMPLE_INTERVAL_NS: f64 = 25_000.0;
const MOST_UNOBSERVED: u32 = 255;
/// A full window of samples, or less where that would take longer than `WINDOW_NS`.
const WINDOW: u32 = 32;
const WINDOW_NS: f64 = 4e6;
/// The model is asked again when the work has changed by this factor.
const DRIFT: f64 = 2.0;
/// Threads that are suddenly slow may have new neighbours, not more work. By this time the context would say so.
const DOUBT_NS: u64 = 40_000_000;
/// The rests between trials that changed nothing double from the first of these to the second.
const REST_NS: (u64, u64) = (2_000_000, 4_000_000_000);
/// The longest first rest under a load that has come back.
const RECALLED_REST_NS: u64 = 64_000_000;

/// What an earlier run learned.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Prior {
    /// Nanoseconds that one thread needs for a phase.
    pub work_ns: f64,
    /// The threads that were fastest on an idle machine, or zero.
    pub idle_threads: u32,
}

/// What to do next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Choice {
    /// The config to use.
    pub config: Config,
    /// How loops whose schedule is open are dealt.
    pub grain: Grain,
    /// Why.
    pub why: Why,
    /// How many launches may use it unobserved before one is observed.
    pub unobserved: u32,
}

/// See the module's summary.
pub struct Chooser {
    model: Model,
    guide: Option<Guide>,
    config: Config,
    grain: Grain,
    why: Why,
    work_ns: f64,
    /// Before any is measured, the work is known from the site's launches at other sizes.
    is_foreseen: bool,
    /// One thread has been timed on warm launches.
    is_work_seen: bool,
    /// The work when the config was last chosen. Zero until some is measured.
    chosen_for_ns: f64,
    idle_threads: u32,
    window: Samples,
    /// Windows start at one sample and double, since first launches are cold.
    window_size: u32,
    /// The time of one observation, however many phases it has.
    launch_ns: f64,
    trial: Option<Trial>,
    next_trial: u64,
    rest_ns: u64,
    /// Counts trials, so that they go through the neighbours in turn.
    turn: usize,
    jitter: Jitter,
    /// A config that won a trial on shared cores is dropped when its phases take this long.
    beaten_ns: f64,
    /// When phases became much slower than the work explains.
    slow_since: Option<u64>,
    /// What an abandoned trial had reserved and lost, until the budget is next at hand.
    unsettled: Option<(f64, f64)>,
    memory: Box<Memory>,
}

impl Chooser {
    /// A chooser that has measured nothing, and has only the cost curve.
    pub fn new(space: Space, context: Context, prior: Option<Prior>) -> Chooser {
        Chooser::guided(space, context, prior, None, None)
    }

    /// One that asks `guide` first. `foreseen_ns` is the work that the site's other sizes imply.
    pub fn guided(
        space: Space,
        context: Context,
        prior: Option<Prior>,
        guide: Option<Guide>,
        foreseen_ns: Option<f64>,
    ) -> Chooser {
        let is_time = |ns: f64| ns.is_finite() && ns > 0.0;
        let (prior, foreseen_ns) =
            (prior.filter(|prior| is_time(prior.work_ns)), foreseen_ns.filter(|&ns| is_time(ns)));
        let mut chooser = Chooser {
            model: Model::new(space, context),
            guide,
            config: Config::ALONE,
            grain: Grain::Coarse,
            why: Why::FirstGuess,
            work_ns: prior.map(|prior| prior.work_ns).or(foreseen_ns).unwrap_or(ASSUMED_WORK_NS),
            is_foreseen: foreseen_ns.is_some(),
            is_work_seen: prior.is_some(),
            chosen_for_ns: 0.0,
            idle_threads: 0,
            window: Samples::default(),
            window_size: 1,
            launch_ns: f64::INFINITY,
            trial: None,
            next_trial: 0,
            rest_ns: REST_NS.0,
            turn: 0,
            jitter: Jitter::new(),
            beaten_ns: f64::INFINITY,
            slow_since: None,
            unsettled: None,
            memory: Box::default(),
        };
        let Some(prior) = prior else {
            chooser.guess();
            return chooser;
        };
        chooser.window_size = WINDOW / 4;
        chooser.idle_threads = if chooser.is_frozen() { 0 } else { prior.idle_threads };
        chooser.consult_model();
        let is_told = matches!(chooser.why, Why::Alone | Why::OwnThreads | Why::Learned | Why::Recognised);
        if !is_told && !chooser.is_frozen() {
            chooser.why = Why::Remembered;
        }
        chooser
    }

    /// What it asks for advice.
    pub fn guide(&mut self) -> Option<&mut Guide> {
        self.guide.as_mut()
    }

    fn is_frozen(&self) -> bool {
        self.guide.as_ref().is_some_and(Guide::is_frozen)
    }

    /// What a learned model advises. `work_ns` is NaN if it is not known.
    fn advice(&mut self, work_ns: f64) -> Option<(Config, Why)> {
        let model @ Model { space, context } = self.model;
        self.grain = Grain::Coarse;
        let verdict = self.guide.as_ref().filter(|_| space.members > 1)?.advise(space, context, work_ns)?;
        let Setting { config, grain } = verdict.setting?;
        let config = if config.threads == 1 { model.fitting(1) } else { permitted(config, space, context)? };
        self.grain = grain;
        Some((config, verdict.why.unwrap_or(model.reason(config))))
    }

    /// Chooses for a site that has not been timed.
    fn guess(&mut self) {
        let (config, why) = match self.is_foreseen {
            true => self.advice(self.work_ns).unwrap_or_else(|| self.model.best(self.work_ns)),
            false => self.advice(f64::NAN).unwrap_or_else(|| self.model.first(self.work_ns)),
        };
        let is_told = self.is_foreseen || matches!(why, Why::Alone | Why::OwnThreads | Why::Learned);
        (self.config, self.why) = (config, if is_told { why } else { Why::FirstGuess });
    }

    /// What is worth keeping for the next run.
    pub fn learned(&self) -> Option<Prior> {
        (self.chosen_for_ns > 0.0).then_some(Prior { work_ns: self.work_ns, idle_threads: self.idle_threads })
    }

    /// The expected time of one observation, once there has been one.
    pub fn launch_ns(&self) -> Option<f64> {
        self.launch_ns.is_finite().then_some(self.launch_ns)
    }

    /// Takes in a change of circumstances. The next choice already suits them.
    pub fn adapt(&mut self, space: Space, context: Context) {
        let model = Model::new(space, context);
        if model != self.model {
            self.change_model(model);
        }
    }

    fn change_model(&mut self, model: Model) {
        let old = std::mem::replace(&mut self.model, model);
        if let Some(trial) = self.trial.take() {
            self.unsettled = Some((trial.reserved, SPILL_OVER * trial.regret));
        }
        (self.window, self.slow_since) = (Samples::default(), None);
        if self.chosen_for_ns == 0.0 {
            return self.guess();
        }
        let Chooser { config, why, chosen_for_ns: work_ns, beaten_ns, rest_ns, .. } = *self;
        self.memory.keep(Settled { model: old, config, why, work_ns, beaten_ns, rest_ns });
        self.consult_model();
        (self.rest_ns, self.next_trial, self.turn) = (REST_NS.0, 0, 0);
        if let Some(settled) = self.memory.recall(model) {
            self.rest_ns = settled.rest_ns.min(RECALLED_REST_NS);
            if settled.why == Why::Measured {
                (self.config, self.why) = (settled.config, settled.why);
                (self.work_ns, self.chosen_for_ns, self.beaten_ns) =
                    (settled.work_ns, settled.work_ns, settled.beaten_ns);
            }
        }
    }

    /// The config for the coming launches.
    pub fn choose(&mut self) -> Choice {
        let (config, why) = match &self.trial {
            Some(trial) if trial.incumbent.count == trial.length => (trial.challenger, Why::Trial),
            _ => (self.config, self.why),
        };
        let settled = self.trial.is_none() && self.window_size == WINDOW;
        let gap = if settled { ((SAMPLE_INTERVAL_NS / self.launch_ns) as u32).min(MOST_UNOBSERVED / 2) } else { 0 };
        Choice { config, grain: self.grain, why, unobserved: self.jitter.up_to(2 * gap) }
    }

    /// Takes in what the latest choice cost.
    pub fn observe(&mut self, observation: Observation, budget: &mut Budget) {
        let elapsed = observation.ended.saturating_sub(observation.began).max(1) as f64;
        let phase_ns = elapsed / observation.phases.max(1) as f64;
        if let Some(guide) = &mut self.guide {
            guide.features[Feature::Phases] = observation.phases.max(1) as f32;
        }
        if let Some((reserved, lost)) = self.unsettled.take() {
            budget.settle(reserved, lost);
        }
        if self.trial.is_some() {
            return self.observe_trial(observation, phase_ns, budget);
        }
        self.launch_ns = if self.window_size < WINDOW {
            elapsed
        } else {
            self.launch_ns + (elapsed.min(16.0 * self.launch_ns) - self.launch_ns) / 8.0
        };
        self.window.add(phase_ns);
        let is_long = self.window.total >= WINDOW_NS && self.window.count >= self.window_size.min(4);
        if self.window.count >= self.window_size || is_long {
            self.close_window(observation.ended, budget);
        }
    }

    fn close_window(&mut self, now: u64, budget: &mut Budget) {
        let phase_ns = std::mem::take(&mut self.window).trimmed().mean();
        if phase_ns > self.beaten_ns {
            // A short trial can miss the stalls of a shared core.
            self.rest_ns = self.rest_ns.max(RECALLED_REST_NS);
            self.rest(now);
            return self.consult_model();
        }
        // Threads' time leaves the work in doubt. If the least that it can be calls for one thread, that settles it.
        let is_in_doubt = !self.is_work_seen && self.model.space.carriable;
        let work_ns = self.model.work(self.config, phase_ns, if is_in_doubt { phase_ns / 4.0 } else { self.work_ns });
        self.is_work_seen |= self.config.threads == 1 && self.window_size > 1;
        let ramping = self.window_size < WINDOW;
        if !ramping && self.config.threads > 1 && work_ns > DRIFT * self.work_ns {
            if now.saturating_sub(*self.slow_since.get_or_insert(now)) < DOUBT_NS {
                return;
            }
        } else {
            self.slow_since = None;
        }
        self.work_ns = if ramping { work_ns } else { (self.work_ns * work_ns).sqrt() };
        self.window_size = (2 * self.window_size).min(WINDOW);
        let drifted = !(1.0 / DRIFT..DRIFT).contains(&(self.work_ns / self.chosen_for_ns.max(1e-3)));
        if drifted {
            // What was found at another size says nothing of this one.
            (self.idle_threads, self.rest_ns) = (0, self.rest_ns / 2);
            self.next_trial = self.next_trial.min(now.saturating_add(RECALLED_REST_NS));
        }
        if drifted || self.is_frozen() || ramping && self.why != Why::Remembered {
            self.consult_model();
        } else if now >= self.next_trial && self.window_size == WINDOW {
            self.begin_trial(now, budget);
        }
    }

    fn is_idle(&self) -> bool {
        !self.model.context.contended && self.model.space.carriable
    }

    fn consult_model(&mut self) {
        let Model { space, context } = self.model;
        // Threads that did not help on an idle machine will not help on what is left of it.
        let fits = space.carriable && (1..=context.free.min(space.members)).contains(&self.idle_threads);
        let advice = self.advice(self.work_ns);
        (self.config, self.why) = match fits {
            true => (self.model.fitting(self.idle_threads), Why::Measured),
            false => advice.unwrap_or_else(|| self.model.best(self.work_ns)),
        };
        self.beaten_ns = f64::INFINITY;
        self.chosen_for_ns = self.work_ns;
    }

    fn rest(&mut self, now: u64) {
        self.next_trial = now.saturating_add(self.rest_ns);
        self.rest_ns = (2 * self.rest_ns).clamp(REST_NS.0, REST_NS.1);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_abandoned_trial_returns_its_reservation() {
        let space = Space { members: 2, carriable: true, fixed_wait: None };
        let mut chooser = Chooser::new(space, Context { cores: 2, free: 2, contended: false, starved: false }, None);
        let (mut budget, launch) = (Budget::new(0), Observation { began: 0, ended: 1_000, phases: 1 });
        assert!((0..1_000).any(|_| {
            chooser.observe(launch, &mut budget);
            chooser.trial.is_some()
        }));
        assert_ne!(budget, Budget::new(0));
        chooser.adapt(space, Context { cores: 2, free: 1, contended: true, starved: false });
        chooser.observe(launch, &mut budget);
        assert_eq!(budget, Budget::new(0));
    }
}
