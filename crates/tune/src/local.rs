//! Runs jobs on this machine.

use std::collections::{HashMap, VecDeque};
use std::io::{self, Read, Write};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread;
use std::time::Duration;

use anyhow::{Context, anyhow};

use crate::job::{End, Executor, Job, Ran};
use crate::supervisor::{Report, SUBCOMMAND};

/// Jobs that write files in the same directory take turns, however many slots there are.
pub struct Local {
    slots: usize,
    supervisor: PathBuf,
    waiting: VecDeque<(u64, Job)>,
    running: Vec<Running>,
    /// For each directory, the job whose build is the one in it.
    built: HashMap<PathBuf, Job>,
    sender: Sender<Answer>,
    answers: Receiver<Answer>,
}

/// A supervisor's process id, and all that it printed.
type Answer = (u32, io::Result<Vec<u8>>);

struct Running {
    id: u64,
    job: Job,
    /// It stops the job when its standard input is closed.
    supervisor: Child,
}

impl Local {
    /// `supervisor` is an executable that serves [`SUBCOMMAND`], as `trimtab` does.
    pub fn new(slots: usize, supervisor: impl Into<PathBuf>) -> Local {
        let (sender, answers) = channel();
        let (waiting, running, built) = Default::default();
        Local { slots: slots.max(1), supervisor: supervisor.into(), waiting, running, built, sender, answers }
    }

    fn start_waiting(&mut self) -> anyhow::Result<()> {
        while self.running.len() < self.slots {
            let is_free = |(_, job): &(u64, Job)| !self.running.iter().any(|other| other.job.clashes_with(job));
            let Some((id, job)) = self.waiting.iter().position(is_free).and_then(|at| self.waiting.remove(at)) else {
                break;
            };
            self.start(id, job).with_context(|| format!("cannot start a trial with {}", self.supervisor.display()))?;
        }
        Ok(())
    }

    fn start(&mut self, id: u64, job: Job) -> anyhow::Result<()> {
        let is_built = self.built.remove(&job.directory).is_some_and(|last| {
            (&last.build, &last.environment, &last.files) == (&job.build, &job.environment, &job.files)
        });
        let build = job.build.clone().filter(|_| !is_built);
        let order = serde_json::to_string(&Job { build, ..job.clone() })? + "\n";

        // In a group of its own, it survives a signal to ours.
        let mut command = Command::new(&self.supervisor);
        command.arg(SUBCOMMAND).stdin(Stdio::piped()).stdout(Stdio::piped()).process_group(0);
        let mut supervisor = command.spawn()?;
        let (pid, sender, stdout) = (supervisor.id(), self.sender.clone(), supervisor.stdout.take());
        // If it has died already, the missing report says so.
        let _ = supervisor.stdin.as_mut().map(|stdin| stdin.write_all(order.as_bytes()));
        self.running.push(Running { id, job, supervisor });
        let mut stdout = stdout.context("it has no standard output")?;
        thread::Builder::new().spawn(move || {
            let mut bytes = Vec::new();
            let _ = sender.send((pid, stdout.read_to_end(&mut bytes).map(|_| bytes)));
        })?;
        Ok(())
    }
}

impl Executor for Local {
    fn slots(&self) -> usize {
        self.slots
    }

    fn submit(&mut self, id: u64, job: Job) -> anyhow::Result<()> {
        self.waiting.push_back((id, job));
        self.start_waiting()
    }

    fn wait(&mut self, patience: Duration) -> anyhow::Result<Option<(u64, Ran)>> {
        self.start_waiting()?;
        let Ok((pid, bytes)) = self.answers.recv_timeout(patience) else { return Ok(None) };
        let at = self.running.iter().position(|running| running.supervisor.id() == pid).context("a stray report")?;
        let Running { id, job, mut supervisor } = self.running.remove(at);
        let status = supervisor.wait().map_or_else(|error| error.to_string(), |status| status.to_string());
        let report: Report = serde_json::from_slice(&bytes?)
            .map_err(|_| anyhow!("the process that supervised a trial ended without a report ({status})"))?;
        let ran = report.map_err(anyhow::Error::msg)?;
        // A clean-up step may have removed what was built.
        if job.build.is_some() && !job.owns_directory && job.clean_up.is_none() && !matches!(ran.end, End::Failed(_)) {
            self.built.insert(job.directory.clone(), job);
        }
        Ok(Some((id, ran)))
    }
}

impl Drop for Local {
    fn drop(&mut self) {
        // All are told before any is waited for.
        self.running.iter_mut().for_each(|running| drop(running.supervisor.stdin.take()));
        self.running.iter_mut().for_each(|running| drop(running.supervisor.wait()));
    }
}
