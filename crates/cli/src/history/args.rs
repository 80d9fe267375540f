//! The command line of `trimtab history`.

use std::path::PathBuf;
use std::time::Duration;

use clap::builder::NonEmptyStringValueParser as Name;
use clap::{ArgGroup, Args, Subcommand, ValueEnum};

#[derive(Args)]
pub struct HistoryArgs {
    #[command(flatten)]
    pub filter: Filter,
    /// Print one JSON object
    #[arg(long, global = true)]
    pub json: bool,
    #[command(subcommand)]
    pub action: Option<Action>,
}

#[derive(Subcommand)]
pub enum Action {
    /// List the studies, each with its best config (the default)
    List(Filter),
    /// Show one study and its best configs
    Show {
        /// Its number in the list
        study: i64,
    },
    /// Write trials as CSV, JSON or T4 results
    Export(ExportArgs),
    /// Add exports, measured tables, T4 results or Kernel Tuner caches, gzipped or not
    Import(ImportArgs),
    /// Add the studies of other history files
    Merge {
        /// A history.sqlite, or the state directory that holds one
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
    },
    /// Remove the studies that meet every condition given
    Prune(PruneArgs),
}

#[derive(Args, Default)]
pub struct Filter {
    /// Only this program's studies
    #[arg(long, value_name = "NAME")]
    pub program: Option<String>,
    /// Only this machine's studies
    #[arg(long, value_name = "NAME")]
    pub machine: Option<String>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Format {
    Csv,
    Json,
    T4,
}

#[derive(Args)]
pub struct ExportArgs {
    /// Their numbers in the list [default: all]
    #[arg(value_name = "STUDY")]
    pub studies: Vec<i64>,
    #[command(flatten)]
    pub filter: Filter,
    /// T4 holds one study [default: by the ending .json or .t4.json of --output, else csv]
    #[arg(long, ignore_case = true)]
    pub format: Option<Format>,
    /// Replace this file, instead of printing; one that ends in .gz is gzipped
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
}

#[derive(Args)]
pub struct ImportArgs {
    /// Their content says which format they have
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// The program whose searches they should warm [default: what the file says, else its name]
    #[arg(long, value_name = "NAME", value_parser = Name::new())]
    pub program: Option<String>,
    /// Where they were measured [default: what the file says, else unknown]
    #[arg(long, value_name = "NAME", value_parser = Name::new())]
    pub machine: Option<String>,
    /// The plugin whose searches they should warm [default: what the file says, else command]
    #[arg(long, value_name = "NAME", value_parser = Name::new())]
    pub plugin: Option<String>,
    /// What the cost measures, such as time [default: what the file calls it]
    #[arg(long, value_name = "NAME", value_parser = Name::new())]
    pub objective: Option<String>,
}

#[derive(Args)]
#[command(group = ArgGroup::new("conditions").required(true).multiple(true)
    .args(["studies", "program", "machine", "older_than", "keep", "all"]))]
pub struct PruneArgs {
    /// Only the studies with these numbers in the list
    #[arg(value_name = "STUDY")]
    pub studies: Vec<i64>,
    #[command(flatten)]
    pub filter: Filter,
    /// Only studies whose last trial is older than this, such as 12h, 90d, 6w or 1y
    #[arg(long, value_name = "AGE", value_parser = age)]
    pub older_than: Option<Duration>,
    /// Spare each program's N newest studies
    #[arg(long, value_name = "N")]
    pub keep: Option<usize>,
    /// Allow the history to be left empty
    #[arg(long)]
    pub all: bool,
    /// Only say what would be removed
    #[arg(short = 'n', long)]
    pub dry_run: bool,
}

/// There is no default unit, and no `m`, which is minutes to some and months to others: a wrong guess removes trials.
fn age(text: &str) -> Result<Duration, &'static str> {
    const EXPECTED: &str = "expected a number and a unit of h, d, w or y, such as 90d";
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).ok_or(EXPECTED)?);
    let hours = match unit.to_lowercase().as_str() {
        "h" | "hour" | "hours" => 1.0,
        "d" | "day" | "days" => 24.0,
        "w" | "week" | "weeks" => 7.0 * 24.0,
        "y" | "year" | "years" => 365.0 * 24.0,
        _ => return Err(EXPECTED),
    };
    let number: f64 = number.trim().parse().map_err(|_| EXPECTED)?;
    Duration::try_from_secs_f64(number * hours * 3600.0).map_err(|_| EXPECTED)
}
