//! What the history holds.

use std::fmt;

use serde::{Deserialize, Serialize};
use trimtab_space::params::{Config, Outcome};

/// The plugin of a search whose parameters the user names.
pub const COMMAND_PLUGIN: &str = "command";

/// Says which trials can be compared with each other.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Key {
    /// What is tuned, across builds and inputs.
    pub program: String,
    /// The kind of machine.
    pub machine: String,
    /// What gave the parameters.
    pub plugin: String,
    /// A digest of the program's files.
    pub build: String,
    /// A digest of all else that makes trials comparable.
    pub setup: String,
}

/// What a study was asked to do.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct About {
    /// The command, with its parameters' places still open.
    #[serde(default)]
    pub command: Vec<String>,
    /// The space, in the tuner's own form.
    #[serde(default)]
    pub space: serde_json::Value,
    /// The name of each cost.
    pub objectives: Vec<String>,
    /// The name of each input.
    #[serde(default)]
    pub inputs: Vec<String>,
}

/// A study's number in one history. It is never given to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct StudyId(pub i64);

impl fmt::Display for StudyId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// The trials of one key.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Study {
    /// Its number.
    pub id: StudyId,
    /// Whose trials they are.
    #[serde(flatten)]
    pub key: Key,
    /// What it was asked to do.
    #[serde(flatten)]
    pub about: About,
}

/// Why a trial was run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// To measure the untuned program.
    Baseline,
    /// The search asked for it.
    Search,
    /// To measure a possible winner again.
    Confirm,
}

impl Role {
    /// What files call it.
    pub fn name(self) -> &'static str {
        match self {
            Role::Baseline => "baseline",
            Role::Search => "search",
            Role::Confirm => "confirm",
        }
    }

    pub(crate) fn named(name: &str) -> anyhow::Result<Role> {
        let role = [Role::Baseline, Role::Search, Role::Confirm].into_iter().find(|role| name == role.name());
        role.ok_or_else(|| anyhow::anyhow!("the role {name:?} is not baseline, search or confirm"))
    }
}

/// One config, run once on one input.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trial {
    /// What was tried.
    pub config: Config,
    /// Why.
    pub role: Role,
    /// The input's name.
    #[serde(default)]
    pub input: String,
    /// What it gave.
    pub outcome: Outcome,
    /// Why it failed.
    pub note: Option<String>,
    /// How long it took.
    #[serde(default)]
    pub seconds: f64,
    /// When it ended, in Unix milliseconds, or 0 if that is not known.
    #[serde(default)]
    pub at: u64,
    /// The tuner's own notes. May be null.
    #[serde(default)]
    pub details: serde_json::Value,
}

impl Trial {
    /// A trial of a search, of which nothing else is known.
    pub fn new(config: Config, outcome: Outcome) -> Trial {
        let (input, details) = (String::new(), serde_json::Value::Null);
        Trial { config, role: Role::Search, input, outcome, note: None, seconds: 0.0, at: 0, details }
    }

    /// Its first cost, if it finished.
    pub fn cost(&self) -> Option<f64> {
        match &self.outcome {
            Outcome::Costs(costs) => costs.first().copied(),
            _ => None,
        }
    }
}
