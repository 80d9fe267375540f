//! The command line of `trimtab record`.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{ArgGroup, Args, value_parser};
use trimtab_space::model::Mode;

use crate::model_options::ModelOptions;

const LONGEST_NAME: usize = 200;

#[derive(Args)]
#[command(group = ArgGroup::new("task").required(true))]
pub struct RecordArgs {
    /// How many times to run the command at each load, size and team
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u32).range(1..=1000))]
    pub runs: u32,
    /// Run it beside each of these numbers of busy loops
    #[arg(long, value_name = "N,…", value_delimiter = ',', value_parser = value_parser!(u32).range(..=4096))]
    pub load: Vec<u32>,
    /// Run it with each of these in place of {size} in its arguments
    #[arg(long, value_name = "N,…", value_delimiter = ',')]
    pub sizes: Vec<u64>,
    /// Choose sizes around each cache of this machine, given the memory that one unit of {size} takes
    #[arg(long, value_name = "B", conflicts_with = "sizes", value_parser = value_parser!(u64).range(1..))]
    pub bytes_per_item: Option<u64>,
    /// Run it with each of these as OMP_NUM_THREADS
    #[arg(long, value_name = "N,…", value_delimiter = ',', value_parser = value_parser!(u32).range(1..=4096))]
    pub teams: Vec<u32>,
    /// Record what an ordinary tuned run chooses, instead of trying every config
    #[arg(long, conflicts_with = "frozen")]
    watch: bool,
    #[command(flatten)]
    pub model: ModelOptions,
    /// What to call the program [default: its file's name, and its script's]
    #[arg(long, value_parser = name)]
    pub name: Option<String>,
    /// Something true of the whole run that a model may ask about, such as deck=sod; may be repeated
    #[arg(long = "feature", value_name = "NAME=VALUE", value_parser = feature)]
    pub features: Vec<String>,
    /// Keep the recordings here [default: `recordings` in the state directory]
    #[arg(long, value_name = "DIR")]
    pub to: Option<PathBuf>,
    /// Show what has been recorded
    #[arg(long, group = "task")]
    pub list: bool,
    /// Delete the recordings of the program with this name
    #[arg(long, value_name = "NAME", group = "task")]
    pub forget: Option<String>,
    /// The command and its arguments
    #[arg(trailing_var_arg = true, value_name = "CMD", group = "task")]
    pub command: Vec<OsString>,
}

impl RecordArgs {
    pub fn mode(&self) -> Mode {
        match (self.model.frozen, self.watch) {
            (true, _) => Mode::Frozen,
            (_, true) => Mode::Tuned,
            _ => Mode::Exploring,
        }
    }
}

fn name(text: &str) -> Result<String, String> {
    let name = trimtab_space::one_line(text);
    let fits = (1..=LONGEST_NAME).contains(&name.chars().count());
    fits.then_some(name).ok_or_else(|| format!("expected 1 to {LONGEST_NAME} characters"))
}

fn feature(text: &str) -> Result<String, &'static str> {
    let (name, value) = text.split_once('=').map(|(name, value)| (name.trim(), value.trim())).unwrap_or_default();
    if name.is_empty() || value.is_empty() {
        return Err("expected NAME=VALUE");
    }
    if text.contains(',') || text.contains(char::is_control) || name.contains(char::is_whitespace) {
        return Err("a feature has no comma, and its name no space; repeat --feature for several");
    }
    Ok(format!("{name}={value}"))
}
