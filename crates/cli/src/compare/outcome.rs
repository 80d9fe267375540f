//! Everything a comparison found. Its JSON is this, as it stands.

use std::os::unix::process::ExitStatusExt;
use std::time::Duration;

use serde::Serialize;
use trimtab_tune::process::Exit;
use trimtab_tune::sameness::sides::{self, Comparison};

use super::ratio::{Ratio, Timing};
use super::trial::Trial;

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Side {
    Stock,
    Trimtab,
}

#[derive(Serialize)]
pub struct Outcome {
    pub limit_seconds: f64,
    pub settings: Vec<Setting>,
    pub output: Comparison,
    /// Whether any OpenMP region ran on our runtime.
    pub saw_regions: bool,
    /// The run that ended the comparison early.
    pub failure: Option<Failure>,
}

/// The runs at one load.
#[derive(Serialize)]
pub struct Setting {
    pub name: &'static str,
    pub busy_loops: u32,
    pub stock: Vec<Timing>,
    pub trimtab: Vec<Timing>,
    pub speedup: Option<Ratio>,
}

#[derive(Serialize)]
pub struct Failure {
    pub side: Side,
    pub status: Option<i32>,
    pub signal: Option<i32>,
    /// The end of its standard error.
    pub stderr: String,
}

impl Setting {
    pub fn new(busy_loops: u32) -> Setting {
        let name = if busy_loops == 0 { "idle" } else { "loaded" };
        Setting { name, busy_loops, stock: Vec::new(), trimtab: Vec::new(), speedup: None }
    }

    pub fn add(&mut self, side: Side, trial: &Trial) {
        if !matches!(trial.end, Exit::Failed(_)) {
            let timings = if side == Side::Stock { &mut self.stock } else { &mut self.trimtab };
            timings.push(Timing { seconds: trial.time.as_secs_f64(), timed_out: trial.end == Exit::TimedOut });
            self.speedup = Ratio::of(&self.stock, &self.trimtab);
        }
    }
}

impl Outcome {
    pub fn new(limit: Duration, settings: Vec<Setting>, trials: &[(Side, Trial)]) -> Outcome {
        let [stock, trimtab] = [Side::Stock, Side::Trimtab].map(|wanted| {
            let finished = trials.iter().filter(|(side, trial)| *side == wanted && trial.end == Exit::Done);
            finished.map(|(_, trial)| &trial.output).collect::<Vec<_>>()
        });
        let failure = trials.iter().find_map(|(side, trial)| {
            let Exit::Failed(status) = trial.end else { return None };
            let stderr = String::from_utf8_lossy(&trial.errors).into();
            Some(Failure { side: *side, status: status.code(), signal: status.signal(), stderr })
        });
        let output = sides::compare(&stock, &trimtab);
        Outcome { limit_seconds: limit.as_secs_f64(), settings, output, saw_regions: false, failure }
    }
}
