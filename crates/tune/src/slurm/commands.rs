//! `sbatch`, `squeue` and `scancel`, for the jobs that have one name.

use std::collections::HashMap;
use std::io::ErrorKind;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

use anyhow::{Context, anyhow, bail, ensure};

use crate::recorder::excerpt;

/// These would run something else, run it many times or not at all, or hide it from us.
const REFUSED: [&str; 9] = ["--array", "-a", "--wrap", "--wait", "-W", "--test-only", "--quiet", "-Q", "--"];

/// What a job's state means to us. The names are those under "JOB STATE CODES" in squeue(1).
#[derive(Clone, Debug, PartialEq)]
pub(super) enum State {
    /// Queued, running or winding down.
    Live,
    /// Its result may be yet to show on the shared file system.
    Completed,
    /// It ended, for a reason that a second attempt would meet too.
    OverLimit(&'static str),
    /// Its script failed.
    Failed,
    /// It ended through no fault of its own, in this state.
    Lost(String),
}

impl State {
    fn of(name: &str) -> State {
        match name {
            "COMPLETED" => State::Completed,
            "TIMEOUT" => State::OverLimit("it reached Slurm's time limit"),
            "OUT_OF_MEMORY" => State::OverLimit("it reached Slurm's memory limit"),
            "FAILED" => State::Failed,
            "BOOT_FAIL" | "CANCELLED" | "DEADLINE" | "NODE_FAIL" | "PREEMPTED" | "REVOKED" => State::Lost(name.into()),
            _ => State::Live,
        }
    }
}

/// Refuses the user's options for `sbatch` if they cannot work.
pub(super) fn check_options(options: &[String]) -> anyhow::Result<()> {
    let mut takes_value = false;
    for option in options {
        let name = if option.starts_with("--") { option.split('=').next() } else { option.get(..2) };
        ensure!(name.is_none_or(|name| !REFUSED.contains(&name)), "trials cannot be run with sbatch's `{option}`");
        // sbatch would take it for the script.
        ensure!(option.starts_with('-') || takes_value, "`{option}` is not an option of sbatch; write `--name=value`");
        takes_value = option.starts_with('-') && name == Some(option);
    }
    Ok(())
}

/// Our user's jobs of one name.
pub(super) struct Queue {
    pub name: String,
    /// Where `sbatch` sent them, if not to this cluster.
    pub cluster: Option<String>,
}

impl Queue {
    /// Adds a job, and returns its id. `arguments` come last, and so override the user's `options`.
    pub fn submit(&mut self, options: &[String], arguments: &[std::ffi::OsString]) -> anyhow::Result<u64> {
        let mut command = Command::new("sbatch");
        // We retry under a new id, so that an attempt on a node that comes back is not taken for the present one.
        command.args(options).args(["--parsable", "--no-requeue"]).arg(format!("--job-name={}", self.name));
        let printed = output(command.args(arguments))?;
        let (id, cluster) = job_id(&printed).with_context(|| format!("sbatch gave no job id: {}", gist(&printed)))?;
        self.cluster = cluster.map(String::from);
        Ok(id)
    }

    /// The jobs that Slurm remembers. It forgets those that ended some minutes ago.
    pub fn states(&self) -> anyhow::Result<HashMap<u64, State>> {
        let printed = output(self.about("squeue").args(["--noheader", "--all", "--states=all", "--format=%i %T"]))?;
        let jobs = printed.lines().filter_map(|line| line.trim().split_once(' '));
        Ok(jobs.filter_map(|(id, state)| Some((id.parse().ok()?, State::of(state)))).collect())
    }

    /// Cancels them all.
    pub fn cancel(&self) -> anyhow::Result<()> {
        output(&mut self.about("scancel")).map(drop)
    }

    fn about(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.arg(format!("--name={}", self.name)).arg(format!("--user={}", rustix::process::getuid().as_raw()));
        command.args(self.cluster.iter().map(|cluster| format!("--clusters={cluster}")));
        // The user's own defaults, such as SQUEUE_PARTITION, could hide our jobs.
        let prefix = format!("{}_", program.to_uppercase());
        for (name, _) in std::env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with(&prefix)) {
            command.env_remove(name);
        }
        command
    }
}

/// `ID` or `ID;CLUSTER`. A site's wrapper may print more around it.
fn job_id(printed: &str) -> Option<(u64, Option<&str>)> {
    printed.lines().rev().find_map(|line| {
        let mut fields = line.trim().split(';');
        Some((fields.next()?.parse().ok()?, fields.next()))
    })
}

fn output(command: &mut Command) -> anyhow::Result<String> {
    let program = command.get_program().to_string_lossy().into_owned();
    // Ctrl-C must not cut off an `sbatch` whose job would then be queued after we have cancelled the others.
    let output = command.stdin(Stdio::null()).process_group(0).output().map_err(|error| match error.kind() {
        ErrorKind::NotFound => anyhow!("`{program}` was not found; run this where Slurm's commands are on the PATH"),
        _ => anyhow!("cannot run {program}: {error}"),
    })?;
    if !output.status.success() {
        bail!("{program} failed ({}): {}", output.status, gist(&String::from_utf8_lossy(&output.stderr)));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into())
}

/// The last few lines, as one.
pub(super) fn gist(text: &str) -> String {
    let lines: Vec<_> = text.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    lines[lines.len().saturating_sub(4)..].iter().map(|line| excerpt(line, 0)).collect::<Vec<_>>().join("; ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_job_id_is_found_among_other_lines() {
        assert_eq!(job_id("Charged to 12\n345;north\nThank you\n"), Some((345, Some("north"))));
        assert_eq!([job_id("7\n"), job_id("")], [Some((7, None)), None]);
    }

    #[test]
    fn options_that_cannot_work_are_refused() {
        let check = |words: &str| check_options(&words.split(' ').map(String::from).collect::<Vec<_>>());
        for fine in ["-p debug --exclusive", "--time 5 -N2 --wait-all-nodes=1 -A x"] {
            check(fine).unwrap();
        }
        for bad in ["--array=1-4", "-a1-4", "--wrap ls", "debug", "--time=5 job.sh", "-p a b"] {
            assert!(check(bad).is_err(), "{bad}");
        }
    }
}
