//! `trimtab tune`: the best settings of any command.

mod args;
mod draft;
mod host;
mod json;
mod progress;
mod replay;
mod t4;
mod text;
pub mod wording;

use anyhow::Result;
use trimtab_tune::job::Executor;
use trimtab_tune::local::Local;
use trimtab_tune::process::Signals;
use trimtab_tune::session::{self, Findings, Plan};
use trimtab_tune::slurm::{Slurm, SlurmOptions};
use trimtab_tune::spec::{Objective, Place, Spec};

pub use args::TuneArgs;
use host::Terminal;

use crate::streams::{print, print_json, say};
use crate::words::harmless;

/// It names our executable even after that is replaced.
const OURSELVES: &str = "/proc/self/exe";

/// Tunes, and returns the exit status. After a signal it prints the best so far, and then dies of that signal.
pub fn tune(options: &TuneArgs) -> Result<i32> {
    if let Some(table) = &options.replay {
        return replay::replay(options, table);
    }
    let spec = options.spec()?;
    // A path that cannot be written should not come to light after hours.
    options.t4.as_deref().map(|path| spec.check_unused(path)).transpose()?;
    options.t4.as_deref().map(t4::check_place).transpose()?;
    if !options.quiet {
        spec.notes.iter().for_each(|note| say(harmless(note)));
    }
    let signals = Signals::catch()?;
    let status = search(options, &spec, &signals).and_then(|findings| report(options, &spec, &findings));
    // Dropping it notes how the trials left their files and ends its turn, and a signal would skip that.
    drop(spec);
    signals.die_if_caught();
    status
}

/// No trial is still running when this returns.
fn search(options: &TuneArgs, spec: &Spec, signals: &Signals) -> Result<Findings> {
    let mut executor = executor(spec)?;
    let (mut terminal, done, related) = Terminal::open(options, spec, signals)?;
    session::tune(&Plan::of(spec), spec, &mut *executor, &mut terminal, done, related)
}

fn executor(spec: &Spec) -> Result<Box<dyn Executor>> {
    Ok(match &spec.place {
        &Place::Local { jobs } => {
            if spec.objectives.iter().any(Objective::needs_energy) {
                trimtab_tune::energy::check()?;
            }
            Box::new(Local::new(jobs, OURSELVES))
        }
        Place::Slurm { jobs, options } => {
            // Of all directories, the present one is the likeliest to be seen by the nodes too.
            let spool = std::env::current_dir()?;
            Box::new(Slurm::new(SlurmOptions { jobs: *jobs, sbatch: options.clone(), spool }, OURSELVES)?)
        }
    })
}

fn report(options: &TuneArgs, spec: &Spec, findings: &Findings) -> Result<i32> {
    let printed =
        if options.json { print_json(&json::render(spec, findings)) } else { print(text::render(spec, findings)) };
    options.t4.as_deref().map(|path| t4::write(path, spec, findings)).transpose()?;
    printed?;
    Ok(i32::from(findings.baseline.is_none()))
}
