//! The settings of a Slurm executor.

use std::path::PathBuf;
use std::time::Duration;

/// How to use the cluster.
#[derive(Clone, Debug)]
pub struct SlurmOptions {
    /// How many jobs are queued or running at once.
    pub jobs: usize,
    /// The user's options for `sbatch`, a word each.
    pub sbatch: Vec<String>,
    /// A directory that the nodes see under the same path. Several tuners may share it.
    pub spool: PathBuf,
}

/// How often Slurm is asked, and how long its file system is waited for.
#[derive(Clone, Copy, Debug)]
pub struct Pace {
    /// The time between calls of `squeue` starts at this, and doubles up to 15 times as long.
    pub query: Duration,
    /// How long a report may take to show. NFS caches a directory for up to a minute.
    pub lag: Duration,
}

impl Default for Pace {
    fn default() -> Pace {
        Pace { query: Duration::from_secs(2), lag: Duration::from_secs(90) }
    }
}
