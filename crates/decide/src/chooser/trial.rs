//! A few launches with a neighbouring config, against as many with the present one.

use trimtab_space::{Config, Observation, Why};

use super::{Chooser, DRIFT};
use crate::budget::Budget;
use crate::samples::Samples;

/// A trial also slows the regions around it, whose data it moves between cores, by about as much again.
pub const SPILL_OVER: f64 = 2.0;
/// Each side of a trial gets between these many samples, as fit into `TRIAL_NS`.
const TRIAL_SAMPLES: (f64, f64) = (4.0, 48.0);
const TRIAL_NS: f64 = 2e6;
/// A challenger's first launches wake threads and move data, and are not counted.
const WARM_UP_NS: u64 = 150_000;

/// The incumbent is measured, and then the challenger, on as many launches.
pub struct Trial {
    pub challenger: Config,
    pub length: u32,
    pub incumbent: Samples,
    /// When the challenger's first launch ended.
    warm_from: Option<u64>,
    samples: Samples,
    /// What the challenger's launches took beyond the incumbent's mean.
    pub regret: f64,
    pub reserved: f64,
}

impl Chooser {
    /// The next config that is worth a trial.
    fn challenger(&self) -> Option<Config> {
        let Chooser { model, config, work_ns, .. } = *self;
        let others = || model.candidates(work_ns).filter(|&other| other != config);
        if !model.space.carriable {
            return others().nth(self.turn % others().count().max(1));
        }
        // Work that does not scale takes as long on fewer threads, which the model cannot know.
        let fewer = others().find(|other| other.threads < config.threads);
        let plausible = |other: &Config| model.cost(*other, work_ns) < 2.0 * model.cost(config, work_ns);
        let more = others().filter(|other| other.threads > config.threads).last().filter(plausible);
        // Where waiting outweighs the work, one step changes too little to be seen.
        let is_murky = model.shares(config) || model.overhead(config) > model.cost(config, work_ns) / 8.0;
        let far_fewer =
            others().find(|other| is_murky && other.threads <= (config.threads / 4).min(config.threads.isqrt()));
        let choices = [far_fewer, fewer, more];
        choices.into_iter().flatten().nth(self.turn % choices.iter().flatten().count().max(1))
    }

    pub(super) fn begin_trial(&mut self, now: u64, budget: &mut Budget) {
        let Some(challenger) = self.challenger() else { return self.rest(now) };
        let cost = |config| self.model.cost(config, self.work_ns);
        let length = (TRIAL_NS / self.launch_ns).clamp(TRIAL_SAMPLES.0, TRIAL_SAMPLES.1);
        let worse = (cost(challenger) / cost(self.config) - 1.0).max(0.1);
        // A hopeless trial is cut short.
        let reserved = SPILL_OVER * self.launch_ns * (worse * (length + 1.0)).min(length + 2.0 * worse);
        if !budget.reserve(now, reserved) {
            // The sites with the most to lose look least often, and so leave the budget to close calls.
            self.next_trial = now.saturating_add((20.0 * reserved) as u64);
            return;
        }
        let (incumbent, samples, length) = (Samples::default(), Samples::default(), length as u32);
        self.trial = Some(Trial { challenger, length, incumbent, warm_from: None, samples, regret: 0.0, reserved });
    }

    pub(super) fn observe_trial(&mut self, observation: Observation, phase_ns: f64, budget: &mut Budget) {
        let Some(trial) = &mut self.trial else { return };
        if trial.incumbent.count < trial.length {
            return trial.incumbent.add(phase_ns);
        }
        let incumbent = trial.incumbent.trimmed();
        trial.regret += (phase_ns - incumbent.mean()) * observation.phases.max(1) as f64;
        match trial.warm_from {
            None => trial.warm_from = Some(observation.began.saturating_add(WARM_UP_NS)),
            Some(warm) if observation.began >= warm => trial.samples.add(phase_ns),
            Some(_) => {}
        }
        let samples = trial.samples.trimmed();
        let is_hopeless = samples.total > incumbent.total || trial.regret > TRIAL_NS + 2.0 * self.launch_ns;
        if trial.samples.count < trial.length && !is_hopeless {
            return;
        }
        // Beside other work a short trial flatters a config: the kernel favours threads that have just woken.
        let least_gain = if self.model.context.contended { 0.15 } else { 0.04 };
        let margin =
            (2.0 * (samples.uncertainty() + incumbent.uncertainty()).sqrt()).max(least_gain * incumbent.mean());
        let challenger = trial.challenger;
        budget.settle(trial.reserved, SPILL_OVER * trial.regret);
        self.trial = None;
        if !is_hopeless && samples.mean() + margin < incumbent.mean() {
            (self.config, self.why, self.rest_ns) = (challenger, Why::Measured, 0);
            self.work_ns = self.model.work(challenger, samples.mean(), self.work_ns);
            self.beaten_ns = if self.model.shares(challenger) { DRIFT * incumbent.mean() } else { f64::INFINITY };
            self.chosen_for_ns = self.work_ns;
        } else {
            self.turn += 1;
        }
        if self.is_idle() {
            self.idle_threads = self.config.threads;
        }
        self.rest(observation.ended);
    }
}
