//! What one process tells `trimtab report`.

use serde::{Deserialize, Serialize};

use crate::{Config, Site};

/// Everything one process has seen so far. It holds no environment value and no command argument.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ProcessRecord {
    /// The executable's path.
    pub program: String,
    /// The machine's host name.
    pub host: String,
    /// The process id.
    pub pid: u32,
    /// The MPI or Slurm rank.
    pub rank: Option<u32>,
    /// The CPUs that the process may use.
    pub cpus: Vec<u32>,
    /// How many CPUs the machine has online.
    pub online_cpus: u32,
    /// When the runtime started, in seconds since 1970.
    pub started: f64,
    /// Seconds from then until this record was written.
    pub seconds: f64,
    /// False until the process exits normally.
    pub finished: bool,
    /// Sentences on the user's settings that limited tuning. They name variables, never their values.
    pub limits: Vec<String>,
    /// Sentences on code that the runtime left to another runtime, or other trouble.
    pub notes: Vec<String>,
    /// One entry for each site and team size.
    pub regions: Vec<RegionRecord>,
    /// The load and the open region over time.
    #[serde(default)]
    pub timeline: Timeline,
}

/// Samples of a process, gathered in equal spans of time. It is empty if no team had a second thread.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Timeline {
    /// The seconds in a span. The first begins when the runtime starts, and the last ends with the record.
    pub step: f64,
    /// The configs that spans refer to.
    pub configs: Vec<Config>,
    /// The spans, in order.
    pub spans: Vec<Span>,
}

/// One stretch of a [`Timeline`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Span {
    /// The means of the cores and of the free cores, if the load was sensed.
    pub load: Option<(f32, f32)>,
    /// What was open. The rest of the span was outside regions.
    pub seen: Vec<Seen>,
}

/// An index in the record's regions, one in the timeline's configs, and the share of the step that the two were seen
/// for, in [`Seen::WHOLE`]ths. Regions that found no room in a span have no index, and those that found none in the
/// record have one past its end.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Seen(pub Option<u32>, pub u32, pub u16);

impl Seen {
    /// The share that is a whole step.
    pub const WHOLE: u16 = 1000;
}

/// One parallel region at one team size.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RegionRecord {
    /// The region's outlined function.
    pub site: Site,
    /// The path of the module that holds it.
    pub module_path: String,
    /// The team size.
    pub members: u32,
    /// The exact number of launches.
    pub launches: u64,
    /// Wall time inside the region. Short launches are sampled.
    pub seconds: f64,
    /// `1 - mean / longest` of the members' running times in sampled launches, where any were sampled.
    pub imbalance: Option<f64>,
    /// Why members must stay on their own threads, if they must.
    pub not_carried: Option<String>,
    /// How open loop schedules were run, if the region has any.
    pub schedule: Option<String>,
    /// The configs that were used.
    pub choices: Vec<ChoiceRecord>,
    /// What the timed launches cost, by size and config. Only the first rank has them, for its longest regions.
    #[serde(default)]
    pub sizes: Vec<SizeRecord>,
}

/// The timed launches of one size class with one config.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SizeRecord {
    /// Their mean number of iterations, or zero if that is not known.
    pub iterations: u64,
    /// The config.
    pub config: Config,
    /// How many there were.
    pub launches: u64,
    /// The mean time of one.
    pub ns: f64,
}

/// How often a config was used, and why.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ChoiceRecord {
    /// The config.
    pub config: Config,
    /// The reason, as a short phrase.
    pub why: String,
    /// Launches that used it for this reason.
    pub launches: u64,
}
