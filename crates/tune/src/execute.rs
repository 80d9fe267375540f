//! Runs one job's steps, in a process that does nothing else.

use std::fs::File;
use std::io::{ErrorKind, Seek, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::Context;

use crate::energy::Meter;
use crate::job::{End, Job, Output, Ran};
use crate::process::{self, Children, Exit, Leftovers, Measured, MemoryGauge, NotStarted, Rules, Signals};
use crate::recorder::{Recorder, last_line};
use crate::workplace::Workplace;

/// The most output that is kept on disk for the user's check.
const CHECKED_BYTES: u64 = 4 << 30;
/// How long the clean-up step may take once we have been asked to stop.
const HURRIED_CLEAN_UP: Duration = Duration::from_secs(10);
/// How long any other step may take, unless the measured one may take longer still.
const UNTIMED_LIMIT: Duration = Duration::from_secs(3600);

/// Why a job goes no further.
enum Halt {
    /// A fact about its config.
    Ended(End),
    /// Trouble that says nothing about its config, and so must not be recorded as a failed trial.
    Broken(anyhow::Error),
}

impl From<anyhow::Error> for Halt {
    fn from(error: anyhow::Error) -> Halt {
        Halt::Broken(error)
    }
}

/// Runs the job, and kills every other child of this process. An error is no fault of the job's config.
pub(crate) fn execute(job: &Job, signals: &Signals) -> anyhow::Result<Ran> {
    process::adopt_orphans().context("cannot keep track of a trial's processes")?;
    let mut steps = Steps { job, signals, place: Workplace::open(job)? };
    let mut ran = Ran::unmeasured(End::Finished);
    let result = steps.all_but_clean_up(&mut ran);
    let cleaned = steps.clean_up();
    Children::default().kill_all()?;
    signals.check()?;
    match result.and(cleaned) {
        Ok(()) => Ok(ran),
        Err(Halt::Ended(end)) => Ok(Ran { end, ..ran }),
        Err(Halt::Broken(error)) => Err(error),
    }
}

struct Steps<'a> {
    job: &'a Job,
    signals: &'a Signals,
    place: Workplace,
}

impl Steps<'_> {
    fn all_but_clean_up(&mut self, ran: &mut Ran) -> Result<(), Halt> {
        let job = self.job;
        let failed = |step, why| Halt::Ended(End::Failed(format!("the {step} step failed: {why}")));
        if let Some(why) = self.untimed(&job.build, Stdio::null(), false)? {
            return Err(failed("build", why));
        }
        job.output_files.iter().try_for_each(|name| self.place.clear(name))?;
        if let Some(why) = self.untimed(&job.prepare, Stdio::null(), false)? {
            return Err(failed("prepare", why));
        }
        let copy = job.check.as_ref().map(|_| tempfile::tempfile()).transpose();
        let mut copy = copy.context("cannot keep the output for the check; set TMPDIR")?;
        self.timed(ran, copy.as_mut())?;
        let files = job.output_files.iter().map(|name| self.place.read(name));
        ran.files = files.collect::<anyhow::Result<_>>().map_err(|error| failure(format!("{error:#}")))?;
        match self.untimed(&job.check, copy.map_or_else(Stdio::null, Stdio::from), false)? {
            Some(why) => Err(Halt::Ended(End::Wrong(why))),
            None => Ok(()),
        }
    }

    fn clean_up(&self) -> Result<(), Halt> {
        let why = self.untimed(&self.job.clean_up, Stdio::null(), self.signals.check().is_err())?;
        why.map_or(Ok(()), |why| Err(failure(format!("the clean-up step failed: {why}"))))
    }

    /// Runs the measured step, and leaves all that it printed in `copy`, ready to be read.
    fn timed(&self, ran: &mut Ran, mut copy: Option<&mut File>) -> Result<(), Halt> {
        let job = self.job;
        let stdin = match &job.stdin {
            Some(name) => File::open(self.place.directory().join(name))
                .map_err(|error| failure(format!("cannot read the input {}: {error}", name.display())))?
                .into(),
            None => Stdio::null(),
        };
        let (mut stdout, mut stderr) = (Recorder::default(), Recorder::default());
        let (mut printed, mut copied) = (0, Ok(()));
        let rules = Rules {
            limit: job.limit.unwrap_or(Duration::MAX),
            leftovers: Leftovers::KillAll,
            ignores_stop: false,
            stdout: &mut |bytes| {
                stdout.add(bytes);
                printed += bytes.len() as u64;
                if let Some(copy) = copy.as_mut().filter(|_| copied.is_ok() && printed <= CHECKED_BYTES) {
                    copied = copy.write_all(bytes);
                }
            },
            stderr: &mut |bytes| stderr.add(bytes),
        };
        let meter = job.measures_energy.then(Meter::start).transpose()?;
        let gauge = job.measures_memory.then(MemoryGauge::start).transpose().context("cannot measure memory")?;
        let Measured { time, exit, usage } = self.start(&job.run, stdin, rules)?.map_err(failure)?;
        ran.joules = meter.map(Meter::joules).transpose()?;
        ran.peak_bytes = usage.peak_bytes.max(gauge.map_or(0, MemoryGauge::peak_bytes));
        (ran.seconds, ran.cpu_seconds) = (time.as_secs_f64(), usage.cpu_seconds);
        (ran.stdout, ran.stderr) = (stdout.finish(), stderr.finish());

        if exit == Exit::TimedOut {
            return Err(Halt::Ended(End::TimedOut));
        }
        reason(exit, [&ran.stderr]).map_or(Ok(()), |why| Err(failure(why)))?;
        let Some(copy) = copy else { return Ok(()) };
        if printed > CHECKED_BYTES {
            return Err(failure("it printed more than the 4 GiB that a check can be given".into()));
        }
        Ok(copied.and_then(|()| copy.rewind()).context("cannot keep the output for the check; set TMPDIR")?)
    }

    /// Runs a step if the job has it, and says why it failed. What it starts may live until the job ends.
    fn untimed(&self, words: &Option<Vec<String>>, stdin: Stdio, is_hurried: bool) -> anyhow::Result<Option<String>> {
        let Some(words) = words else { return Ok(None) };
        let (mut stdout, mut stderr) = (Recorder::default(), Recorder::default());
        let rules = Rules {
            limit: if is_hurried { HURRIED_CLEAN_UP } else { self.job.limit.unwrap_or_default().max(UNTIMED_LIMIT) },
            leftovers: Leftovers::Spare,
            ignores_stop: is_hurried,
            stdout: &mut |bytes| stdout.add(bytes),
            stderr: &mut |bytes| stderr.add(bytes),
        };
        Ok(match self.start(words, stdin, rules)? {
            Ok(measured) => reason(measured.exit, [&stderr.finish(), &stdout.finish()]),
            Err(why) => Some(why),
        })
    }

    /// Runs a step, or says why it could not be started.
    fn start(&self, words: &[String], stdin: Stdio, rules: Rules) -> anyhow::Result<Result<Measured, String>> {
        let Some((program, arguments)) = words.split_first() else { return Ok(Err("the command is empty".into())) };
        let mut command = Command::new(program);
        let directory = self.place.directory();
        command.args(arguments).stdin(stdin).current_dir(directory).env("PWD", directory);
        command.envs(self.job.environment.iter().map(|(name, value)| (name, value)));
        match process::run(command, rules, self.signals) {
            Ok(measured) => Ok(Ok(measured)),
            Err(error) => Ok(Err(match error.downcast::<NotStarted>()?.0 {
                error if error.kind() == ErrorKind::NotFound => format!("command not found: {program}"),
                error => format!("cannot run {program}: {error}"),
            })),
        }
    }
}

fn failure(why: String) -> Halt {
    Halt::Ended(End::Failed(why))
}

/// How a step failed, with the last line of the first of `streams` that has one.
fn reason<'a>(exit: Exit, streams: impl IntoIterator<Item = &'a Output>) -> Option<String> {
    let how = match exit {
        Exit::Done => return None,
        Exit::TimedOut => "it took too long".into(),
        Exit::Failed(status) => match status.signal() {
            Some(signal) => match signal_hook::low_level::signal_name(signal) {
                Some(name) => format!("killed by {name}"),
                None => format!("killed by signal {signal}"),
            },
            None => format!("exit status {}", status.code().unwrap_or(-1)),
        },
    };
    Some(match streams.into_iter().find_map(|stream| last_line(&stream.tail)) {
        Some(line) => format!("{how}: {line}"),
        None => how,
    })
}
