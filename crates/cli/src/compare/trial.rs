//! One timed run of the command, and what it printed.

use std::process::Command;
use std::time::Duration;

use trimtab_tune::process::{self, Exit, Leftovers, Measured, Rules, Signals};
use trimtab_tune::sameness::sides::Capture;

const ERROR_BYTES: usize = 2000;

pub struct Trial {
    pub time: Duration,
    pub end: Exit,
    pub output: Capture,
    /// The end of its standard error.
    pub errors: Vec<u8>,
}

/// Runs `command` for at most `limit`, and keeps the first `keep` bytes of its output.
pub fn run(command: Command, limit: Duration, keep: usize, signals: &Signals) -> anyhow::Result<Trial> {
    let (mut output, mut errors) = (Capture::new(keep), Vec::new());
    let rules = Rules {
        limit,
        // We may have children that are not the command's, such as the `tee` of `> >(tee log)`.
        leftovers: Leftovers::KillGroup,
        ignores_stop: false,
        stdout: &mut |bytes| output.add(bytes),
        stderr: &mut |bytes| {
            errors.extend(bytes);
            errors.drain(..errors.len().saturating_sub(ERROR_BYTES));
        },
    };
    let Measured { time, exit, .. } = process::run(command, rules, signals)?;
    errors.shrink_to_fit();
    Ok(Trial { time, end: exit, output, errors })
}
