//! The options of `trimtab tune`.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use trimtab_search::Method;
use trimtab_tune::spec::{Budget, duration};

const SPACE: &str = "What to choose";
const TRIAL: &str = "How a trial runs";
const SCORE: &str = "How a trial is judged";
const SEARCH: &str = "The search";
const RESULT: &str = "Results and history";

const EXAMPLES: &str = "Examples:
  trimtab tune -p block=16,32,64 -p k=1..64 --budget 40 -- ./app --block {block} -k {k}
  trimtab tune trimtab.toml
  trimtab tune --replay table.csv.gz --budget 200 --seed 1 --json";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct TuneArgs {
    /// A file that says what to tune; options add to it or override it [default: trimtab.toml, if there is no command]
    #[arg(value_name = "FILE")]
    pub files: Vec<PathBuf>,
    #[command(flatten)]
    pub live: Live,

    /// How many configs to try (40), how long in all (10m), or both (40,10m) [default: 100; 200 in a replay;
    /// all for exhaustive]
    #[arg(long, value_name = "RUNS|TIME", help_heading = SEARCH)]
    pub budget: Option<Budget>,
    /// model, exhaustive, random, individual, probabilistic, nelder-mead or gde3 [default: model]
    #[arg(long, visible_alias = "search", value_name = "NAME", help_heading = SEARCH)]
    pub method: Option<Method>,
    /// Fixes the search's random choices
    #[arg(long, value_name = "N", help_heading = SEARCH)]
    pub seed: Option<u64>,
    /// Search a table of measured configs, and run nothing
    #[arg(long, value_name = "TABLE", conflicts_with_all = ["Live", "files", "t4"], help_heading = SEARCH)]
    pub replay: Option<PathBuf>,
    /// Start a replay from a table of the same program measured elsewhere; may be repeated
    #[arg(long, value_name = "TABLE", conflicts_with_all = ["Live", "files", "no_history"], help_heading = SEARCH)]
    #[arg(requires = "replay")]
    pub history: Vec<PathBuf>,

    /// Print one JSON object
    #[arg(long, help_heading = RESULT)]
    pub json: bool,
    /// Also write the trials to this file, as T4 results
    #[arg(long, value_name = "FILE", help_heading = RESULT)]
    pub t4: Option<PathBuf>,
    /// Forget this command's stored trials, and start again
    #[arg(long, help_heading = RESULT)]
    pub fresh: bool,
    /// Neither read nor write the history
    #[arg(long, help_heading = RESULT)]
    pub no_history: bool,
    /// Show no progress
    #[arg(long, short, help_heading = RESULT)]
    pub quiet: bool,
}

// The options that a replay has no use for.
#[derive(Args)]
pub struct Live {
    /// The command and its arguments, in which {NAME} stands for a parameter's value
    #[arg(last = true, value_name = "CMD")]
    pub command: Vec<String>,

    /// A parameter: n=16,32,64  n=1..64  n=0..100:10  n=1..4096:x2  x=0.1..0.9  x=1e-6..1:log  mode=fast,safe
    #[arg(short, long, visible_alias = "param", value_name = "NAME=VALUES", help_heading = SPACE)]
    pub parameter: Vec<String>,
    /// A parameter's value in the baseline
    #[arg(long, value_name = "NAME=VALUE", help_heading = SPACE)]
    pub default: Vec<String>,
    /// Makes a parameter conditional on earlier ones: 'chunk: schedule != "static"'
    #[arg(long, value_name = "NAME:CONDITION", help_heading = SPACE)]
    pub when: Vec<String>,
    /// What every config must meet: 'x * y <= 1024'
    #[arg(long, short, value_name = "CONDITION", allow_hyphen_values = true, help_heading = SPACE)]
    pub constraint: Vec<String>,
    /// Take parameters and constraints from a T1 file
    #[arg(long, value_name = "FILE", help_heading = SPACE)]
    pub space: Option<PathBuf>,
    /// Compare with this command in place of the defaults
    #[arg(long, value_name = "CMD", help_heading = SPACE)]
    pub baseline: Option<String>,

    /// Set a variable, as in OMP_NUM_THREADS={threads}; NAME alone means NAME={NAME}
    #[arg(long, short, value_name = "NAME=TEXT", help_heading = TRIAL)]
    pub env: Vec<String>,
    /// Start this many MPI processes: a number or a parameter
    #[arg(long, value_name = "N", help_heading = TRIAL)]
    pub ranks: Option<String>,
    /// What starts them [default: mpirun -np {ranks}]
    #[arg(long, value_name = "CMD", help_heading = TRIAL)]
    pub launcher: Option<String>,
    /// Fill in the template FROM, and write it as FILE for each trial
    #[arg(long, value_name = "FILE=FROM", help_heading = TRIAL)]
    pub template: Vec<String>,
    /// Build the program before each run, untimed
    #[arg(long, value_name = "CMD", help_heading = TRIAL)]
    pub build: Option<String>,
    /// A file, directory or pattern that the program is made from; a change to it starts a new search
    #[arg(long, value_name = "PATH", help_heading = TRIAL)]
    pub source: Vec<String>,
    /// Run this before each run, untimed
    #[arg(long, value_name = "CMD", help_heading = TRIAL)]
    pub prepare: Option<String>,
    /// Run this after each run, untimed
    #[arg(long, alias = "cleanup", value_name = "CMD", help_heading = TRIAL)]
    pub clean_up: Option<String>,
    /// The file that the command reads as standard input
    #[arg(long, value_name = "FILE", help_heading = TRIAL)]
    pub stdin: Option<String>,
    /// Score every config with {input} as this; may be repeated
    #[arg(long, value_name = "TEXT", help_heading = TRIAL)]
    pub input: Vec<String>,
    /// Run each trial in a new directory, {dir}; the present one is {here}
    #[arg(long, help_heading = TRIAL)]
    pub trial_directory: bool,
    /// Run trials in the present directory, even with a template
    #[arg(long, conflicts_with = "trial_directory", help_heading = TRIAL)]
    pub in_place: bool,
    /// Where trial directories are made [default: the temporary directory; on Slurm, the present one]
    #[arg(long, value_name = "DIR", help_heading = TRIAL)]
    pub scratch: Option<PathBuf>,
    /// Fail a run after this long: 30, 500ms, 2m
    #[arg(long, value_name = "TIME", value_parser = duration, help_heading = TRIAL)]
    pub timeout: Option<Duration>,
    /// local or slurm [default: local]
    #[arg(long, value_name = "PLACE", help_heading = TRIAL)]
    pub on: Option<String>,
    /// How many trials run at once [default: 1; 8 on Slurm]
    #[arg(long, short, value_name = "N", help_heading = TRIAL)]
    pub jobs: Option<usize>,
    /// An option for sbatch, such as --partition=short; may be repeated
    #[arg(long, value_name = "OPTION", allow_hyphen_values = true, help_heading = TRIAL)]
    pub sbatch: Vec<String>,

    /// time, memory, energy, edp, efficiency:NAME, or a printed number: min, max, min:REGEX, max:REGEX; may be
    /// repeated [default: time]
    #[arg(long, value_name = "WHAT", help_heading = SCORE)]
    pub objective: Vec<String>,
    /// A file that the command writes, to be compared with the baseline's; may be repeated
    #[arg(long, value_name = "FILE", help_heading = SCORE)]
    pub output: Vec<String>,
    /// The relative difference allowed between numbers in the output [default: 0]
    #[arg(long, value_name = "SHARE", allow_negative_numbers = true, help_heading = SCORE)]
    pub tolerance: Option<f64>,
    /// Judge each run by this command, which reads its output and fails if it is wrong
    #[arg(long, value_name = "CMD", help_heading = SCORE)]
    pub check: Option<String>,
    /// Do not compare outputs with the baseline's
    #[arg(long, alias = "no-check", help_heading = SCORE)]
    pub no_compare: bool,
    /// What the history calls the program [default: its file's name]
    #[arg(long, value_name = "NAME", help_heading = RESULT)]
    pub name: Option<String>,
}
