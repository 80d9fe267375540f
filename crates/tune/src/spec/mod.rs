//! What to tune and how. A [`Draft`] comes from options or a file, and is checked into a [`Spec`].

mod baseline;
mod budget;
mod checks;
mod dependencies;
mod draft;
mod file;
mod jobs;
mod key;
mod layout;
mod named;
mod objective;
mod pattern;
mod printed;
mod recipe;
mod sources;
#[cfg(test)]
mod tests;
mod text;
mod values;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

pub use budget::{Budget, duration};
pub use draft::{Draft, Template};
pub use named::script;
pub use objective::Objective;
pub use text::split_words;
use trimtab_search::Method;
use trimtab_space::params::{Config, Space};
pub use values::Declared;

use crate::footprint::Footprint;
use crate::job::{End, Ran};

/// A checked description of one search.
#[derive(Clone)]
pub struct Spec {
    /// The parameters and constraints.
    pub space: Space,
    /// At least one.
    pub objectives: Vec<Objective>,
    /// At least one. Where the user named none, its name is empty.
    pub inputs: Vec<Input>,
    /// Only an exhaustive search may have no limit at all.
    pub budget: Budget,
    /// How to search.
    pub method: Method,
    /// The user's seed.
    pub seed: Option<u64>,
    /// How outputs are compared with the baseline's.
    pub check: Check,
    /// The user's limit on one run.
    pub timeout: Option<Duration>,
    /// Where trials run.
    pub place: Place,
    /// The defaults. The space allows it. It is not what the baseline runs if [`Spec::has_baseline_command`].
    pub baseline: Config,
    /// The parameters of `baseline` that had no default, so that their values were chosen here.
    pub guessed: Vec<String>,
    /// What the user should be told before the search starts, such as those values.
    pub notes: Vec<String>,
    recipe: recipe::Recipe,
    footprint: Arc<Mutex<Footprint>>,
}

/// One case that every config is scored on.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Input {
    /// What `{input}` stands for.
    pub name: String,
    /// Its other placeholders.
    pub values: BTreeMap<String, String>,
}

/// The comparison of a trial's output with the baseline's. The user's own check command runs either way.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Check {
    /// Whether outputs are compared.
    pub is_on: bool,
    /// The relative difference allowed between numbers.
    pub tolerance: f64,
}

/// Where trials run.
#[derive(Clone, Debug, PartialEq)]
pub enum Place {
    /// On this machine.
    Local {
        /// How many at once.
        jobs: usize,
    },
    /// As Slurm jobs.
    Slurm {
        /// How many at once.
        jobs: usize,
        /// Passed to `sbatch`.
        options: Vec<String>,
    },
}

impl Spec {
    /// A cost for each objective, lower being better, or why the run has none.
    pub fn costs(&self, config: &Config, ran: &Ran) -> Result<Vec<f64>, String> {
        match &ran.end {
            End::Finished => self.objectives.iter().map(|objective| objective.cost(config, ran)).collect(),
            End::TimedOut => Err("it ran out of time".into()),
            End::Wrong(reason) | End::Failed(reason) => Err(reason.clone()),
        }
    }

    /// The run without the printed numbers that are objectives, which are meant to differ. Compare outputs on this.
    pub fn without_scores(&self, ran: &Ran) -> Ran {
        let mut ran = ran.clone();
        printed::blank(self.objectives.iter().filter_map(Objective::printed), &mut ran);
        ran
    }

    /// Whether the user has a check command.
    pub fn has_own_check(&self) -> bool {
        self.recipe.check.is_some()
    }

    /// Whether the baseline is a command of its own, so that its runs say nothing of the config `baseline`.
    pub fn has_baseline_command(&self) -> bool {
        self.recipe.baseline.is_some()
    }
}
