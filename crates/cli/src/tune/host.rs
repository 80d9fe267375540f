//! The real clock, user and history around a session.

use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use trimtab_search::Past;
use trimtab_space::home::Home;
use trimtab_store::{Key, Trial};
use trimtab_tune::process::Signals;
use trimtab_tune::session::{History, Host, Progress};
use trimtab_tune::spec::Spec;

use super::TuneArgs;
use super::progress::Bar;
use crate::streams::say;
use crate::words::count;

pub struct Terminal<'a> {
    start: Instant,
    signals: &'a Signals,
    history: Option<History>,
    bar: Bar<'a>,
}

type Opened = (History, Vec<Trial>, Vec<Past>);

impl<'a> Terminal<'a> {
    /// Also returns the trials that are done, and the related searches.
    pub fn open(options: &TuneArgs, spec: &'a Spec, signals: &'a Signals) -> Result<(Self, Vec<Trial>, Vec<Past>)> {
        let key = (!options.no_history).then(|| spec.key()).transpose()?;
        let opened = key.map(|key| open_history(key, options, spec, signals)).transpose();
        signals.check()?;
        let (history, done, related) = match opened.inspect_err(warn) {
            Ok(Some((history, done, related))) => (Some(history), done, related),
            _ => (None, Vec::new(), Vec::new()),
        };
        if !done.is_empty() && !options.quiet {
            say(format_args!("going on from {} in the history; --fresh starts over", count(done.len(), "run")));
        }
        Ok((Terminal { start: Instant::now(), signals, history, bar: Bar::new(spec, options.quiet) }, done, related))
    }
}

fn open_history(key: Key, options: &TuneArgs, spec: &Spec, signals: &Signals) -> Result<Opened> {
    let home = Home::locate().context("there is no state directory; set TRIMTAB_HOME or HOME")?;
    let mut history = History::open(home.path(), key, spec.about())?;
    if !history.try_take() {
        say("another `trimtab tune` is at work on the same search; waiting for it to end");
        while !history.try_take() {
            signals.check()?;
            signals.wait(&[], Duration::MAX);
        }
    }
    let (done, related) = (history.trials(options.fresh)?, history.related()?);
    Ok((history, done, related))
}

fn warn(error: &anyhow::Error) {
    say(format_args!("warning: trials will not be stored, since the history cannot be used: {error:#}"));
}

impl Host for Terminal<'_> {
    fn elapsed(&self) -> Duration {
        self.start.elapsed()
    }

    fn is_interrupted(&self) -> bool {
        self.signals.check().is_err()
    }

    fn keep(&mut self, trial: &Trial) {
        if let Some(Err(error)) = self.history.as_mut().map(|history| history.add(trial)) {
            self.bar.aside(|| warn(&error));
            self.history = None;
        }
    }

    fn show(&self, progress: &Progress) {
        self.bar.show(progress);
    }
}
