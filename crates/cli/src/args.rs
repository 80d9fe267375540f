//! The command line.

use std::ffi::OsString;
use std::time::Duration;

use clap::{Args, Parser, Subcommand, value_parser};

use crate::tune::TuneArgs;

/// Runs OpenMP programs fast under any load, with the same answers
#[derive(Parser)]
#[command(name = "trimtab", version)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Run a command on trimtab's OpenMP runtime (TRIMTAB=off runs it untouched)
    Run {
        #[command(flatten)]
        model: crate::model_options::ModelOptions,
        #[command(flatten)]
        target: Target,
    },
    /// Run a command while trying configs across its launches, and keep what each cost for `train`
    Record(Box<crate::record::RecordArgs>),
    /// Print shell text that does the same for every later command: eval "$(trimtab env)"
    Env,
    /// Show the last run: its parallel regions, what was chosen for each, and why
    Report(crate::report::ReportOptions),
    /// List, export, import, merge and prune the trials of earlier searches
    History(crate::history::HistoryArgs),
    /// Run a command many times with and without trimtab, idle and beside load
    Compare {
        #[command(flatten)]
        options: CompareOptions,
        #[command(flatten)]
        target: Target,
    },
    /// Find the best settings of any command, in few runs
    Tune(Box<TuneArgs>),
    /// Make a model from recordings, which later runs use, or score one
    Train(crate::train::TrainArgs),
    /// Show a model: its rules in plain words, the features that matter, and its scores
    Explain(crate::explain::ExplainArgs),
    /// Compare on a bundled example, in under a minute
    Demo {
        /// Print one JSON object
        #[arg(long)]
        json: bool,
    },
    /// Run one trial for `tune`
    #[command(name = trimtab_tune::supervisor::SUBCOMMAND, hide = true)]
    SuperviseJob { order: Option<std::path::PathBuf> },
}

#[derive(Args)]
pub struct CompareOptions {
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
    /// How many pairs of runs to time, both idle and beside load
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = value_parser!(u32).range(2..=1000))]
    pub rounds: u32,
    /// Stop a run after this long [default: 10 times the warm-up run, and at least 5]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub limit: Option<Duration>,
    /// How many busy loops make the load; 0 times idle runs only [default: one for each CPU]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(..=4096))]
    pub load: Option<u32>,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let time = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    time.filter(|time| !time.is_zero()).ok_or("expected a number of seconds above 0")
}

#[derive(Args)]
pub struct Target {
    /// The command and its arguments
    #[arg(required = true, trailing_var_arg = true, value_name = "CMD")]
    pub command: Vec<OsString>,
}
