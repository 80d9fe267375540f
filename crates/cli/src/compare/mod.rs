//! `trimtab compare`: does it help this command?

mod input;
mod load;
mod outcome;
mod ratio;
mod text;
mod trial;

use std::ffi::OsString;
use std::num::NonZero;
use std::path::PathBuf;
use std::process::Command;
use std::thread;
use std::time::Duration;

use anyhow::Context;
use trimtab_space::home::{HOME_VARIABLE, Home, RUN_VARIABLE, RunId};
use trimtab_tune::process::{Exit, NotStarted, Signals};

pub use input::Input;
pub use load::Load;
use outcome::{Outcome, Setting, Side};
use trial::Trial;

use crate::args::CompareOptions;
use crate::streams::{print, print_json, say};
use crate::words::{count, time};
use crate::{library, preload, run};

/// How much of all runs' output is kept for comparing line by line.
const OUTPUT_BYTES: usize = 32 << 20;

/// What a comparison holds only while it runs.
pub struct Scratch {
    pub library: PathBuf,
    home: Home,
    run: RunId,
    signals: Signals,
}

/// Compares the user's command.
pub fn compare(options: &CompareOptions, command: &[OsString]) -> anyhow::Result<i32> {
    with_scratch(|scratch| run_plan(options, command, scratch, || Input::from_stdin(&scratch.signals)))
}

/// Lends `body` a state directory of its own. After a signal it tidies up, and then dies of that signal.
pub fn with_scratch(body: impl FnOnce(&Scratch) -> anyhow::Result<i32>) -> anyhow::Result<i32> {
    let signals = Signals::catch()?;
    let dir = tempfile::Builder::new().prefix("trimtab-compare-").tempdir();
    let dir = dir.context("cannot make a scratch directory; set TMPDIR")?;
    let home = Home::at(dir.path().join("state"));
    let library = library::install([&home]).or_else(|| library::install(&Home::locate())).context(library::NO_PLACE)?;
    let scratch = Scratch { library, home, run: RunId::fresh(), signals };
    let result = body(&scratch);
    drop(dir);
    scratch.signals.die_if_caught();
    result
}

/// Announces the runs, makes them and prints the outcome. Returns the exit status.
pub fn run_plan(
    options: &CompareOptions,
    command: &[OsString],
    scratch: &Scratch,
    input: impl FnOnce() -> anyhow::Result<Input>,
) -> anyhow::Result<i32> {
    let busy = options.load.unwrap_or_else(|| thread::available_parallelism().map_or(1, NonZero::get) as u32);
    let loads = if busy == 0 { vec![0] } else { vec![0, busy] };
    let runs = 1 + 2 * loads.len() * options.rounds as usize;
    let beside = if busy == 0 { String::new() } else { format!(" and beside {}", count(busy, "busy loop")) };
    say(format_args!("this runs the command many times ({runs}), with and without trimtab, idle{beside}"));
    say("whatever it writes or changes, it will do each time; Ctrl-C stops");

    let bench = Bench { command, scratch, input: input()?, keep: OUTPUT_BYTES / runs };
    let mut outcome = match bench.measure(options, &loads) {
        Ok(outcome) => outcome,
        Err(error) => return Ok(run::cannot_start(&command[0], &error.downcast::<NotStarted>()?.0)),
    };
    let records = scratch.home.load_run(&scratch.run).records;
    outcome.saw_regions = records.iter().any(|record| !record.regions.is_empty());
    if options.json { print_json(&outcome) } else { print(text::render(&outcome)) }?;
    Ok(i32::from(outcome.failure.is_some()))
}

struct Bench<'a> {
    command: &'a [OsString],
    scratch: &'a Scratch,
    input: Input,
    keep: usize,
}

impl Bench<'_> {
    fn measure(&self, options: &CompareOptions, loads: &[u32]) -> anyhow::Result<Outcome> {
        // This run fills the file cache, and shows at once whether the command works at all.
        let warm_up = self.trial(Side::Stock, options.limit.unwrap_or(Duration::MAX))?;
        let limit = options.limit.unwrap_or((warm_up.time * 10).max(Duration::from_secs(5)));
        let mut settings: Vec<_> = loads.iter().map(|&busy| Setting::new(busy)).collect();
        let mut trials = vec![(Side::Stock, warm_up)];

        let failed =
            |trials: &[(Side, Trial)]| trials.last().is_some_and(|(_, last)| matches!(last.end, Exit::Failed(_)));
        'rounds: for round in 0..if failed(&trials) { 0 } else { options.rounds } {
            // Whatever the first of a pair leaves behind, heat or a cache, favours each side equally.
            let order = if round % 2 == 0 { [Side::Trimtab, Side::Stock] } else { [Side::Stock, Side::Trimtab] };
            for setting in &mut settings {
                let _load = Load::start(setting.busy_loops)?;
                for side in order {
                    let trial = self.trial(side, limit)?;
                    setting.add(side, &trial);
                    trials.push((side, trial));
                    if failed(&trials) {
                        break 'rounds;
                    }
                }
            }
            let latest: Vec<_> = settings.iter().map(text::latest).collect();
            say(format_args!("round {} of {}: {}", round + 1, options.rounds, latest.join("; ")));
            if round == 0 && trials.iter().all(|(_, trial)| trial.end == Exit::TimedOut) {
                say(format_args!("no run has ended within {}; raise --limit", time(limit.as_secs_f64())));
            }
        }
        Ok(Outcome::new(limit, settings, &trials))
    }

    fn trial(&self, side: Side, limit: Duration) -> anyhow::Result<Trial> {
        let Scratch { library, home, run, signals } = self.scratch;
        let mut command = Command::new(&self.command[0]);
        command.args(&self.command[1..]).stdin(self.input.open()?);
        match (side, preload::others()) {
            (Side::Trimtab, _) => command.envs(preload::variables(library, None)).env_remove(trimtab_space::SWITCH),
            // The switch keeps a script that calls `trimtab run` on the stock runtime.
            (Side::Stock, others) if others.is_empty() => {
                command.env_remove(preload::PRELOAD).env(trimtab_space::SWITCH, "off")
            }
            (Side::Stock, others) => command.env(preload::PRELOAD, others).env(trimtab_space::SWITCH, "off"),
        };
        command.env(HOME_VARIABLE, home.path()).env(RUN_VARIABLE, run.to_string());
        trial::run(command, limit, self.keep, signals)
    }
}
