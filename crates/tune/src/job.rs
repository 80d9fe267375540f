//! One run of a command, as plain data that can be sent to another machine.

use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

pub use crate::footprint::Witness;

/// A program and its arguments. No shell sees them.
pub type Words = Vec<String>;

/// Its files are written, and then its steps run in turn.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Job {
    /// Where the steps run.
    pub directory: PathBuf,
    /// The directory is made for this job, and removed after it. It must not exist yet.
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
    /// What it reads, by its path from the directory. Otherwise its input is empty.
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
    /// Whether the memory of all its processes together is to be followed, which takes a little time.
    pub measures_memory: bool,
    /// The files whose changes are to be written down.
    pub witness: Option<Witness>,
    /// How many MPI processes `run` starts, if it starts any.
    pub ranks: Option<u32>,
}

impl Job {
    /// Whether the two must not run at once, since one writes files where the other works.
    pub(crate) fn clashes_with(&self, other: &Job) -> bool {
        let writes = |job: &Job| {
            job.owns_directory || job.build.is_some() || !job.files.is_empty() || !job.output_files.is_empty()
        };
        self.directory == other.directory && (writes(self) || writes(other))
            || self.written().any(|path| other.written().any(|theirs| theirs == path))
    }

    fn written(&self) -> impl Iterator<Item = PathBuf> {
        self.files.iter().map(|(name, _)| name).chain(&self.output_files).map(|name| self.directory.join(name))
    }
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
    /// Its last lines, up to 64 KiB.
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
    /// Their peak memory together, if the job measures that. Otherwise that of the largest.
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

impl Ran {
    /// A job that ended before anything was measured.
    pub fn unmeasured(end: End) -> Ran {
        let (stdout, stderr) = Default::default();
        Ran { end, seconds: 0.0, cpu_seconds: 0.0, peak_bytes: 0, joules: None, stdout, stderr, files: Vec::new() }
    }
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
