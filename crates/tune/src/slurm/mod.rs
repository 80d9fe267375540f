//! Runs jobs on a Slurm cluster, each as one batch job.

mod commands;
mod handover;
mod node;
mod options;
mod spool;

use std::collections::VecDeque;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{fs, thread};

use anyhow::{Context, bail, ensure};

use crate::job::{End, Executor, Job, Ran};
use crate::supervisor::{Report, SUBCOMMAND};
use commands::{Queue, State, gist};
pub(crate) use node::serve;
pub use options::{Pace, SlurmOptions};
use spool::{Files, Spool};

const MAX_ATTEMPTS: u32 = 3;
const LIST_EVERY: Duration = Duration::from_millis(250);
/// How long `squeue` may keep failing, as while the controller restarts.
const LONGEST_OUTAGE: Duration = Duration::from_secs(600);

/// Jobs that write files in the same directory take turns. Dropping it cancels its jobs.
pub struct Slurm {
    options: SlurmOptions,
    supervisor: PathBuf,
    pace: Pace,
    spool: Spool,
    queue: Queue,
    waiting: VecDeque<Task>,
    sent: Vec<Sent>,
    ended: VecDeque<(u64, Ran)>,
    /// `sbatch` refused while other jobs of ours were in the queue, as it does at a limit on their number.
    is_full: bool,
    query_interval: Duration,
    queried: Instant,
    answered: Instant,
}

struct Task {
    id: u64,
    job: Job,
    attempts: u32,
}

struct Sent {
    task: Task,
    slurm_id: u64,
    files: Files,
    /// When it was first seen to be over, with no report.
    missed: Option<Instant>,
}

impl Slurm {
    /// Cancels what killed tuners left in the spool. `supervisor` is an executable that the nodes see under the
    /// same path, and that serves [`SUBCOMMAND`], as `trimtab` does.
    pub fn new(options: SlurmOptions, supervisor: impl AsRef<Path>) -> anyhow::Result<Slurm> {
        commands::check_options(&options.sbatch)?;
        let supervisor = supervisor.as_ref();
        let supervisor = supervisor.canonicalize().with_context(|| format!("cannot find {}", supervisor.display()))?;
        handover::clear_abandoned(&options.spool);
        let (spool, queue) = Spool::create(&options.spool)
            .with_context(|| format!("cannot make a directory for Slurm's jobs in {}", options.spool.display()))?;
        let (waiting, sent, ended) = Default::default();
        let (pace, now) = (Pace::default(), Instant::now());
        Ok(Slurm {
            options,
            supervisor,
            pace,
            spool,
            queue,
            waiting,
            sent,
            ended,
            is_full: false,
            query_interval: pace.query,
            queried: now,
            answered: now,
        })
    }

    /// Replaces the pace that suits a shared cluster.
    pub fn paced(mut self, pace: Pace) -> Slurm {
        (self.pace, self.query_interval) = (pace, pace.query);
        self
    }

    fn send_waiting(&mut self) -> anyhow::Result<()> {
        while self.sent.is_empty() || self.sent.len() < self.slots() && !self.is_full {
            let is_free = |task: &Task| !self.sent.iter().any(|sent| sent.task.job.clashes_with(&task.job));
            let Some(at) = self.waiting.iter().position(is_free) else { break };
            let Some(task) = self.waiting.remove(at) else { break };
            let files = self.spool.next_attempt();
            match self.send(&task.job, &files) {
                Ok(slurm_id) => {
                    let task = Task { attempts: task.attempts + 1, ..task };
                    self.sent.push(Sent { task, slurm_id, files, missed: None });
                    self.answered = Instant::now();
                }
                Err(error) => {
                    files.remove();
                    if self.sent.is_empty() {
                        return Err(error);
                    }
                    self.waiting.insert(at, task);
                    self.is_full = true;
                }
            }
        }
        Ok(())
    }

    fn send(&mut self, job: &Job, files: &Files) -> anyhow::Result<u64> {
        spool::write_whole(&files.order, job).with_context(|| format!("cannot write {}", files.order.display()))?;
        // The script opens the log, since Slurm would expand a `%` anywhere in its path.
        let mut arguments: Vec<OsString> = vec!["--output=/dev/null".into(), "--error=/dev/null".into()];
        arguments.extend(job.ranks.map(|ranks| format!("--ntasks={ranks}").into()));
        arguments.extend([&self.spool.script(), &files.log, &self.supervisor].map(OsString::from));
        arguments.extend([SUBCOMMAND.into(), files.order.clone().into()]);

        let cluster = self.queue.cluster.clone();
        let slurm_id = self.queue.submit(&self.options.sbatch, &arguments)?;
        if self.queue.cluster != cluster {
            self.spool.sign(&self.queue)?;
        }
        Ok(slurm_id)
    }

    fn take(&mut self, at: usize) -> Task {
        let sent = self.sent.remove(at);
        sent.files.remove();
        self.is_full = false;
        sent.task
    }

    fn collect_reports(&mut self) -> anyhow::Result<()> {
        let listed = self.spool.list().with_context(|| format!("cannot read {}", self.spool.path.display()))?;
        while let Some(at) = self.sent.iter().position(|sent| listed.contains(&sent.files.report)) {
            let file = &self.sent[at].files.report;
            let read = || anyhow::Ok(serde_json::from_slice::<Report>(&fs::read(file)?)?);
            let report = read().with_context(|| format!("cannot read {}", file.display()))?;
            let id = self.take(at).id;
            self.ended.push_back((id, report.map_err(anyhow::Error::msg)?));
        }
        Ok(())
    }

    /// Deals with the jobs that have ended without a report.
    fn query(&mut self) -> anyhow::Result<()> {
        self.spool.touch();
        let states = self.queue.states();
        (self.queried, self.query_interval) = (Instant::now(), (2 * self.query_interval).min(15 * self.pace.query));
        let states = match states {
            Err(_) if self.answered.elapsed() < LONGEST_OUTAGE => return Ok(()),
            states => states?,
        };
        self.answered = Instant::now();
        // One may have been written just before its job ended.
        self.collect_reports()?;
        for at in (0..self.sent.len()).rev() {
            let sent = &mut self.sent[at];
            match states.get(&sent.slurm_id) {
                Some(State::Live) => sent.missed = None,
                Some(State::Completed) | None => {
                    if sent.missed.get_or_insert_with(Instant::now).elapsed() >= self.pace.lag {
                        self.retry(at, "gone without a report");
                    }
                }
                Some(State::Lost(state)) => self.retry(at, state),
                Some(State::OverLimit(why)) => {
                    let id = self.take(at).id;
                    self.ended.push_back((id, Ran::unmeasured(End::Failed((*why).into()))));
                }
                Some(State::Failed) if sent.task.attempts < MAX_ATTEMPTS => self.retry(at, "FAILED"),
                // A failing command still gets a report, so the supervisor itself cannot run.
                Some(State::Failed) => bail!(
                    "Slurm job {} failed, as did the attempts before it; check that the nodes see {} and {}. Its log: {}",
                    sent.slurm_id,
                    self.supervisor.display(),
                    self.options.spool.display(),
                    fs::read(&sent.files.log).map_or("none".into(), |log| gist(&String::from_utf8_lossy(&log))),
                ),
            }
        }
        Ok(())
    }

    fn retry(&mut self, at: usize, state: &str) {
        let task = self.take(at);
        if task.job.owns_directory {
            // It was not there when the job was submitted, so the lost attempt made it.
            let _ = fs::remove_dir_all(&task.job.directory);
        }
        self.query_interval = self.pace.query;
        if task.attempts < MAX_ATTEMPTS {
            self.waiting.push_front(task);
        } else {
            let why = format!("Slurm lost it {MAX_ATTEMPTS} times (last: {state})");
            self.ended.push_back((task.id, Ran::unmeasured(End::Failed(why))));
        }
    }
}

impl Executor for Slurm {
    fn slots(&self) -> usize {
        self.options.jobs.max(1)
    }

    fn submit(&mut self, id: u64, mut job: Job) -> anyhow::Result<()> {
        job.directory = std::path::absolute(Path::new(".").join(&job.directory))?;
        let is_taken = job.owns_directory && job.directory.symlink_metadata().is_ok();
        ensure!(!is_taken, "cannot make the directory {}: it exists", job.directory.display());
        self.waiting.push_back(Task { id, job, attempts: 0 });
        self.send_waiting()
    }

    fn wait(&mut self, patience: Duration) -> anyhow::Result<Option<(u64, Ran)>> {
        let began = Instant::now();
        while self.ended.is_empty() {
            self.send_waiting()?;
            if !self.sent.is_empty() && self.queried.elapsed() >= self.query_interval {
                self.query()?;
            }
            self.collect_reports()?;
            match patience.checked_sub(began.elapsed()) {
                Some(left) if self.ended.is_empty() => thread::sleep(left.min(LIST_EVERY)),
                _ => break,
            }
        }
        Ok(self.ended.pop_front())
    }
}

impl Drop for Slurm {
    fn drop(&mut self) {
        if self.queue.cancel().is_ok() || self.sent.is_empty() {
            let _ = fs::remove_dir_all(&self.spool.path);
        } else {
            // Without their orders the jobs end by themselves, and the next tuner removes the rest.
            self.sent.iter().for_each(|sent| sent.files.remove());
        }
    }
}
