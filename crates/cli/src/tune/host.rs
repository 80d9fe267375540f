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
use crate::words::{count, harmless};

/// Long enough for the run of a killed tuner to end.
const SILENT_WAIT: Duration = Duration::from_millis(500);

pub struct Terminal<'a> {
    start: Instant,
    spec: &'a Spec,
    signals: &'a Signals,
    history: Option<History>,
    has_doubted: bool,
    bar: Bar<'a>,
}

type Opened = (History, Vec<Trial>, Vec<Past>);

impl<'a> Terminal<'a> {
    /// Also returns the trials that are done, and the related searches.
    pub fn open(options: &TuneArgs, spec: &'a Spec, signals: &'a Signals) -> Result<(Self, Vec<Trial>, Vec<Past>)> {
        let turn = wait_for_turn(spec, signals);
        signals.check()?;
        let key = spec.key();
        let opened = (!options.no_history).then(|| turn.and_then(|()| open_history(key, options, spec))).transpose();
        let (history, done, related) = match opened.inspect_err(warn) {
            Ok(Some((history, done, related))) => (Some(history), done, related),
            _ => (None, Vec::new(), Vec::new()),
        };
        if !done.is_empty() && !options.quiet {
            say(format_args!("going on from {} in the history; --fresh starts over", count(done.len(), "run")));
        }
        let bar = Bar::new(spec, options.quiet);
        Ok((Terminal { start: Instant::now(), spec, signals, history, has_doubted: false, bar }, done, related))
    }

    fn store(&mut self, trial: &Trial) -> Result<()> {
        let Some(history) = &self.history else { return Ok(()) };
        if let Some(file) = self.spec.doubted_file().filter(|_| !self.has_doubted) {
            self.has_doubted = true;
            history.retire()?;
            self.bar.aside(|| {
                say(harmless(&format!(
                    "{} has changed, and perhaps not by a trial, so this search will not be resumed; if trials write \
                     it, name it with --output",
                    file.display()
                )));
            });
        }
        history.add(trial)
    }
}

fn wait_for_turn(spec: &Spec, signals: &Signals) -> Result<()> {
    let (began, mut has_said) = (Instant::now(), false);
    while !spec.try_take()? {
        if began.elapsed() > SILENT_WAIT && !std::mem::replace(&mut has_said, true) {
            say("another `trimtab tune` is at work on the same search; waiting for it to end");
        }
        signals.check()?;
        signals.wait(&[], Duration::MAX);
    }
    Ok(())
}

fn open_history(key: Key, options: &TuneArgs, spec: &Spec) -> Result<Opened> {
    let home = Home::locate().context("there is no state directory; set TRIMTAB_HOME or HOME")?;
    let history = History::open(home.path(), key, spec.about(), options.fresh)?;
    let (done, related) = (history.trials()?, history.related()?);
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
        if let Err(error) = self.store(trial) {
            self.bar.aside(|| warn(&error));
            self.history = None;
        }
    }

    fn show(&self, progress: &Progress) {
        self.bar.show(progress);
    }
}
