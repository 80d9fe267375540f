//! What a session is given: what to tune, and the world around it.

use std::time::Duration;

use trimtab_search::Method;
use trimtab_space::params::{Config, Space};
use trimtab_store::Trial;

use super::Progress;
use crate::job::{Job, Ran};
use crate::spec::Spec;

/// What the statistics need to know of an objective.
#[derive(Clone, Copy, Debug)]
pub struct Aim {
    /// Its cost is the run's length, so a run can be seen to be hopeless before it ends.
    pub is_wall_time: bool,
    /// It may be the same in every run of a config. The baseline's runs show whether it is.
    pub may_repeat: bool,
}

/// The settings of a session.
#[derive(Clone)]
pub struct Plan {
    /// The configs to choose from.
    pub space: Space,
    /// The untuned config.
    pub baseline: Config,
    /// Whether the baseline is a config of the space like any other, and so is the first trial.
    pub baseline_is_candidate: bool,
    /// Whether some of its values are not the user's own.
    pub baseline_is_guessed: bool,
    /// At least one. The first decides the winner.
    pub aims: Vec<Aim>,
    /// The names of the inputs; at least one.
    pub inputs: Vec<String>,
    /// The most configs to try.
    pub trials: Option<u64>,
    /// The most time to take, all runs included.
    pub time: Option<Duration>,
    /// How to search.
    pub method: Method,
    /// For the search, and the order of repeated runs.
    pub seed: u64,
    /// The tolerance of the output check, if it is on.
    pub tolerance: Option<f64>,
    /// The user's limit for one run.
    pub timeout: Option<Duration>,
}

impl Plan {
    /// The plan for what a user has asked.
    pub fn of(spec: &Spec) -> Plan {
        let aims =
            spec.objectives.iter().map(|aim| Aim { is_wall_time: aim.is_wall_time(), may_repeat: aim.is_repeatable() });
        Plan {
            space: spec.space.clone(),
            baseline: spec.baseline.clone(),
            baseline_is_candidate: !spec.has_baseline_command(),
            baseline_is_guessed: !spec.has_baseline_command() && !spec.guessed.is_empty(),
            aims: aims.collect(),
            inputs: spec.inputs.iter().map(|input| input.name.clone()).collect(),
            trials: spec.budget.runs,
            time: spec.budget.time,
            method: spec.method,
            seed: spec.seed.unwrap_or_else(|| fastrand::u64(..)),
            tolerance: spec.check.is_on.then_some(spec.check.tolerance),
            timeout: spec.timeout,
        }
    }
}

/// What is tuned.
pub trait Subject {
    /// The job for a config, or for the baseline if there is none.
    fn job(&self, config: Option<&Config>, input: usize, id: u64) -> anyhow::Result<Job>;

    /// The costs of a job that has ended, or why it has none.
    fn costs(&self, config: &Config, ran: &Ran) -> Result<Vec<f64>, String>;

    /// Called when a job has ended. Fails if the subject is no longer what it was, so that the job must not count.
    fn inspect(&self) -> anyhow::Result<()> {
        Ok(())
    }

    /// The run without those parts of its output that are meant to differ between configs.
    fn comparable(&self, ran: Ran) -> Ran {
        ran
    }
}

impl Subject for Spec {
    fn job(&self, config: Option<&Config>, input: usize, id: u64) -> anyhow::Result<Job> {
        match config {
            Some(config) => Spec::job(self, config, input, id),
            None => self.baseline_job(input, id),
        }
    }

    fn costs(&self, config: &Config, ran: &Ran) -> Result<Vec<f64>, String> {
        Spec::costs(self, config, ran)
    }

    fn inspect(&self) -> anyhow::Result<()> {
        self.footprint().inspect()
    }

    fn comparable(&self, ran: Ran) -> Ran {
        self.without_scores(&ran)
    }
}

/// The clock, the user and the disk.
pub trait Host {
    /// The time since the session began.
    fn elapsed(&self) -> Duration;

    /// Whether the user has asked to stop.
    fn is_interrupted(&self) -> bool;

    /// Stores a run that has just ended.
    fn keep(&mut self, trial: &Trial);

    /// Called before each wait.
    fn show(&self, progress: &Progress);
}
