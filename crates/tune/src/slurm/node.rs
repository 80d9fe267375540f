//! What the supervisor does inside a Slurm job.

use std::path::Path;
use std::time::{Duration, Instant};
use std::{fs, thread};

use anyhow::Context;

use super::spool::{Files, is_gone, write_whole};
use crate::job::{End, Job};
use crate::process::Signals;
use crate::supervisor::report;

const LOOK_EVERY: Duration = Duration::from_secs(10);
/// Slurm signals a job's processes one after another, so the command may die before we learn why.
const SIGNAL_LAG: Duration = Duration::from_secs(1);

/// Runs the job in the file `order`, and writes the report beside it. A job that Slurm stopped gets none.
pub(crate) fn serve(order: &Path, signals: &Signals) -> anyhow::Result<()> {
    let read = || anyhow::Ok(serde_json::from_slice::<Job>(&fs::read(order)?)?);
    let job = read().with_context(|| format!("cannot read {}", order.display()))?;
    let watched = order.to_owned();
    signals.stop_after(move || {
        while !is_gone(&watched) {
            thread::sleep(LOOK_EVERY);
        }
    })?;

    let report = report(&job, signals);
    if !report.as_ref().is_ok_and(|ran| matches!(ran.end, End::Finished | End::TimedOut)) {
        let began = Instant::now();
        while began.elapsed() < SIGNAL_LAG && signals.check().is_ok() {
            signals.wait(&[], SIGNAL_LAG);
        }
    }
    signals.check()?;
    let file = Files::beside(order).report;
    write_whole(&file, &report).with_context(|| format!("cannot write {}", file.display()))
}
