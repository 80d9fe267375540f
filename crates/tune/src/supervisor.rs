//! The process that looks after one job.
//!
//! Each job has its own, which adopts the job's orphans and so knows them from another job's. It is small, so it
//! adds next to nothing to the job's peak memory, and it outlives a killed tuner for long enough to tidy up.

use std::io::{self, BufRead, Write};
use std::path::Path;

use anyhow::Context;

use crate::execute::execute;
use crate::job::{End, Job, Ran};
use crate::process::Signals;

/// An executable that is given this word, and perhaps a path after it, must call [`main`].
pub const SUBCOMMAND: &str = "supervise-job";

/// What a supervisor answers. An error is no fault of the job's config.
pub(crate) type Report = Result<Ran, String>;

/// Runs one job and returns the exit status. The job is in the file `order`, or else on standard input.
pub fn main(order: Option<&Path>) -> i32 {
    let result = Signals::catch().and_then(|signals| match order {
        Some(order) => crate::slurm::serve(order, &signals),
        None => serve_pipe(&signals),
    });
    match result {
        Ok(()) => 0,
        Err(error) => {
            let _ = writeln!(io::stderr(), "trimtab: {error:#}");
            1
        }
    }
}

pub(crate) fn report(job: &Job, signals: &Signals) -> Report {
    let run = || execute(job, signals).map_err(|error| format!("{error:#}"));
    match &job.witness {
        Some(witness) => witness.during(run, |report| report.as_ref().is_ok_and(|ran| ran.end == End::Finished)),
        None => run(),
    }
}

/// Reads one line of JSON, and prints the report as JSON.
fn serve_pipe(signals: &Signals) -> anyhow::Result<()> {
    let mut line = String::new();
    io::stdin().lock().read_line(&mut line)?;
    // The tuner died before it had sent the job.
    if !line.ends_with('\n') {
        return Ok(());
    }
    let job = serde_json::from_str(&line).context("cannot read the job")?;
    drop(line);
    // However the tuner ends, the kernel closes its end of the pipe.
    signals.stop_after(|| drop(io::copy(&mut io::stdin(), &mut io::sink())))?;
    let mut out = io::stdout();
    // Nobody is left to tell if this fails.
    let _ = out.write_all(&serde_json::to_vec(&report(&job, signals))?).and_then(|()| out.flush());
    Ok(())
}
