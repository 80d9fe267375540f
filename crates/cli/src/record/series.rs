//! Makes the runs, and says what they left.

use std::io::{self, IsTerminal};
use std::process::{Command, ExitStatus};
use std::time::UNIX_EPOCH;

use anyhow::Result;
use trimtab_sense::counters;
use trimtab_sense::machine::machine_kind;
use trimtab_space::home::{About, Home, RunId};
use trimtab_space::model::{FEATURES_VARIABLE, MODE_VARIABLE, Mode};
use trimtab_space::recording::{DIRECTORY_VARIABLE, TURN_VARIABLE};
use trimtab_tune::process::{NotStarted, Signals};

use super::RecordArgs;
use super::plan::{self, Step};
use super::relay::{Inherited, Relay, end_as};
use super::shelf::Shelf;
use super::site_names;
use super::tally::Tally;
use crate::compare::{Input, Load};
use crate::streams::say;
use crate::words::{count, harmless};
use crate::{report, run};

struct Series<'a> {
    arguments: &'a RecordArgs,
    shelf: &'a Shelf,
    program: String,
    features: String,
    /// Absent where runs inherit our standard input.
    input: Option<Input>,
    relay: Relay,
    /// What `trimtab report` knows the latest run by.
    run: RunId,
    tally: Tally,
    /// How many runs left a recording.
    kept: usize,
}

pub fn record(arguments: &RecordArgs, shelf: &Shelf, inherited: Inherited) -> Result<i32> {
    let (steps, features) = (plan::steps(arguments)?, plan::features(arguments)?);
    let replay = (steps.len() > 1 && !io::stdin().is_terminal()).then(Signals::catch).transpose()?;
    let input = replay.as_ref().map(Input::from_stdin).transpose();
    let relay = Relay::new(inherited);
    replay.inspect(Signals::die_if_caught);
    let (program, run, tally) = (plan::program_name(&arguments.command), RunId::fresh(), Tally::default());
    let program = arguments.name.clone().unwrap_or(program);
    let mut series = Series { arguments, shelf, program, features, input: input?, relay, run, tally, kept: 0 };
    let ended = series.run_all(&steps);
    if series.kept > 0 {
        series.sum_up();
    } else if ended.is_ok() {
        say(format_args!("nothing was recorded: {}", harmless(&why_nothing(series.run))));
    }
    match ended {
        Ok(status) => Ok(end_as(status)),
        Err(error) => Ok(run::cannot_start(&arguments.command[0], &error.downcast::<NotStarted>()?.0)),
    }
}

impl Series<'_> {
    fn run_all(&mut self, steps: &[Step]) -> Result<ExitStatus> {
        for (done, step) in steps.iter().enumerate() {
            let which = format!("run {} of {}{step}", done + 1, steps.len());
            if let Some(stop) = self.relay.stop() {
                say(format_args!("interrupted before {which}"));
                return Ok(stop);
            }
            if steps.len() > 1 {
                say(&which);
            }
            let left = steps.len() - done;
            let status = self.run_one(step, left)?;
            if !status.success() {
                let rest = if left > 1 {
                    format!(", so the series stops with {} to go", count(left - 1, "run"))
                } else {
                    String::new()
                };
                say(format_args!("the command failed ({status}){rest}"));
                return Ok(status);
            }
        }
        Ok(ExitStatus::default())
    }

    fn run_one(&mut self, step: &Step, wanted: usize) -> Result<ExitStatus> {
        let (RecordArgs { command: words, model, .. }, mode) = (self.arguments, self.arguments.mode());
        let mut command = Command::new(&words[0]);
        command.args(words[1..].iter().map(|word| step.fill(word)));
        if let Some(input) = &self.input {
            command.stdin(input.open()?);
        }
        let load = Load::start(step.beside.unwrap_or(0))?;
        let (Step { beside, size, team }, program) = (*step, self.program.clone());
        let (machine, started) = (format!("{:016x}", machine_kind()), UNIX_EPOCH.elapsed()?.as_secs_f64());
        let (recording, turn) =
            self.shelf.add(About { program, mode, beside, team, size, machine, started }, wanted)?;

        self.run = RunId::for_command();
        command.envs(run::open_run(self.run, model, &words[0]));
        command.env(DIRECTORY_VARIABLE, &recording.dir).env(TURN_VARIABLE, turn.to_string());
        command.env(MODE_VARIABLE, mode.word()).envs(team.map(|team| ("OMP_NUM_THREADS", team.to_string())));
        command.envs((!self.features.is_empty()).then(|| (FEATURES_VARIABLE, step.fill(self.features.as_ref()))));
        let status = self.relay.run(command).map_err(NotStarted);
        drop(load);

        // What a failed or interrupted run timed is still true.
        let before = self.tally.launches;
        self.tally.add(&recording);
        if self.tally.launches > before {
            self.kept += 1;
            if let Err(error) = site_names::keep(&recording) {
                say(format_args!("the regions' names were not kept, so a rebuild will lose them: {error}"));
            }
        } else {
            let _ = recording.remove();
        }
        Ok(status?)
    }

    fn sum_up(&self) {
        let (program, runs) = (harmless(&self.program), count(self.kept, "run"));
        let counters = match counters::available() {
            events if events.iter().any(|event| event.is_hardware()) => "hardware counters were available",
            events if events.is_empty() => "no counters could be read here, so models will use times and code alone",
            _ => "no hardware counters could be read here, only software events",
        };
        say(format_args!("recorded {} of {program} in {runs}; {counters}", self.tally));
        let dir = self.arguments.to.as_ref().map(|dir| format!(" {}", quoted(&dir.to_string_lossy())));
        let dir = harmless(&dir.unwrap_or_default());
        say(match self.arguments.mode() {
            Mode::Exploring => format!("next: trimtab train{dir}"),
            _ => format!("next: trimtab train --score default{dir}, which also needs runs without --watch or --frozen"),
        });
    }
}

/// A path as it is typed in a shell.
fn quoted(path: &str) -> String {
    let path = if path.starts_with('-') { format!("./{path}") } else { path.into() };
    let is_plain = path.chars().all(|c| c.is_alphanumeric() || "/._-+".contains(c));
    if is_plain { path } else { format!("'{}'", path.replace('\'', r"'\''")) }
}

fn why_nothing(run: RunId) -> String {
    if trimtab_space::is_off() {
        return format!("{} turns trimtab off", trimtab_space::SWITCH);
    }
    let summary = report::summarise(run, &Home::locate().map(|home| home.load_run(&run)).unwrap_or_default());
    match summary.why_no_regions {
        Some(why) => {
            let why = if summary.notes.is_empty() { why } else { summary.notes.join(" ") };
            format!("no OpenMP region or trimtab loop was seen. {why}")
        }
        None if summary.regions.iter().all(|region| region.members == [1]) => {
            "every team had one member, so there is no choice to make. Use more CPUs, or --teams.".into()
        }
        None => "regions ran, but no process left a table. It may have been killed, or the disk may be full.".into(),
    }
}
