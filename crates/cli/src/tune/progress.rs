//! The progress bar, which is drawn on standard error if that is a terminal.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use trimtab_tune::session::{Gain, Phase, Progress};
use trimtab_tune::spec::Spec;

use super::wording::{amount, change, settings};
use crate::words::{count, harmless, time};

const STEPS: u64 = 1000;

pub struct Bar<'a> {
    spec: &'a Spec,
    bar: ProgressBar,
}

impl<'a> Bar<'a> {
    pub fn new(spec: &'a Spec, is_quiet: bool) -> Bar<'a> {
        let style =
            ProgressStyle::with_template("{spinner} {bar:24} {prefix}\n  {wide_msg}").expect("a valid template");
        let bar = if is_quiet { ProgressBar::hidden() } else { ProgressBar::new(STEPS) };
        Bar { spec, bar: bar.with_style(style).with_finish(ProgressFinish::AndClear) }
    }

    pub fn show(&self, progress: &Progress) {
        if self.bar.is_hidden() {
            return;
        }
        let trials = match progress.most_trials {
            Some(most) => format!("{} of {}", progress.trials, count(most, "trial")),
            None => count(progress.trials, "trial"),
        };
        let doing = match progress.phase {
            Phase::Baseline => "measuring the baseline".into(),
            Phase::Search => trials,
            Phase::Confirm => format!("{trials}; measuring the best again"),
        };
        let left = progress.left.map(|left| format!(", about {} left", time(left.max(1.0)))).unwrap_or_default();
        let share = match (progress.phase, progress.left) {
            (Phase::Confirm, _) => 1.0,
            (_, Some(left)) => progress.spent / (progress.spent + left),
            (_, None) => 0.0,
        };
        self.bar.set_position((share * STEPS as f64) as u64);
        self.bar.set_prefix(doing + &left);
        if let Some(((config, cost), baseline)) = progress.best.zip(progress.baseline) {
            let objective = &self.spec.objectives[0];
            let change = change(objective, &Gain { baseline, cost, interval: None }, cost);
            self.bar.set_message(harmless(&format!(
                "best so far {} ({change}): {}",
                amount(objective, cost),
                settings(config)
            )));
        }
        self.bar.tick();
    }

    /// Makes room for a message.
    pub fn aside(&self, write: impl FnOnce()) {
        self.bar.suspend(write);
    }
}
