//! One run of a command, as plain data that can be sent to another machine.

use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

/// A program and its arguments. No shell sees them.
pub type Words = Vec<String>;

/// Its files are written, and then its steps run in turn.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Job {
    /// Where the steps run.
    pub directory: PathBuf,
    /// The directory is made for this job, and removed after it.
    pub owns_directory: bool,
    /// Filled-in templates, by their paths from the directory.
    pub files: Vec<(PathBuf, String)>,
    /// Set for every step.
    pub environment: Vec<(String, String)>,
    /// Untimed.
    pub build: Option<Words>,
    /// Untimed.
    pub prepare: Option<Words>,
    /// The step that is measured.
    pub run: Words,
    /// What it reads. Otherwise its input is empty.
    pub stdin: Option<PathBuf>,
    /// The user's own check, which reads what `run` printed and fails if the result is wrong.
    pub check: Option<Words>,
    /// Untimed, and run however the others ended.
    pub clean_up: Option<Words>,
    /// How long `run` may take.
    pub limit: Option<Duration>,
    /// The files that `run` writes and that are compared, by their paths from the directory.
    pub output_files: Vec<PathBuf>,
    /// Whether energy is to be measured.
    pub measures_energy: bool,
    /// How many MPI processes `run` starts, if it starts any.
    pub ranks: Option<u32>,
}

/// How a job ended.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum End {
    /// Every step succeeded.
    Finished,
    /// `run` reached its limit.
    TimedOut,
    /// The user's check failed, for this reason.
    Wrong(String),
    /// A step failed, for this reason.
    Failed(String),
}

/// What a job's `run` wrote to one stream or file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Output {
    /// A hash of all of it.
    pub digest: String,
    /// All of it, if it is text and is not too long.
    pub text: Option<String>,
    /// Its last lines.
    pub tail: String,
}

/// What became of a job.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ran {
    /// How it ended.
    pub end: End,
    /// The wall time of `run`.
    pub seconds: f64,
    /// The CPU time of its processes.
    pub cpu_seconds: f64,
    /// Its peak resident memory.
    pub peak_bytes: u64,
    /// The energy that the machine used meanwhile.
    pub joules: Option<f64>,
    /// Its standard output.
    pub stdout: Output,
    /// Its standard error.
    pub stderr: Output,
    /// Each of the job's output files, or `None` where it is missing.
    pub files: Vec<Option<Output>>,
}

/// Somewhere that jobs run. Dropping it ends those that have not finished.
pub trait Executor {
    /// How many jobs it takes at once.
    fn slots(&self) -> usize;

    /// Starts or queues a job.
    fn submit(&mut self, id: u64, job: Job) -> anyhow::Result<()>;

    /// A job that has ended, or `None` if none does within `patience`. An error is the executor's own, and no job's.
    fn wait(&mut self, patience: Duration) -> anyhow::Result<Option<(u64, Ran)>>;
}
