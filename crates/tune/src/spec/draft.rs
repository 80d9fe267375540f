//! What the user asked for, before it is checked.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use trimtab_search::Method;
use trimtab_space::home::Home;
use trimtab_space::params::{Space, hint, t1};

use super::recipe::Recipe;
use super::text::read_text;
use super::{Budget, Check, Declared, Input, Objective, Place, Spec, baseline};
use crate::footprint::Footprint;
use crate::job::Words;

const USUAL_RUNS: u64 = 100;
const USUAL_SLURM_JOBS: usize = 8;
const MOST_JOBS: usize = 1024;

/// The keys of `trimtab.toml`, each of which an option can also set. `None` leaves the choice to [`Draft::finish`].
#[derive(Clone, Default)]
pub struct Draft {
    /// The absolute directory that relative paths start from.
    pub base: PathBuf,
    /// What the history calls the program.
    pub name: Option<String>,
    /// In order, since a condition names earlier ones.
    pub parameters: Vec<Declared>,
    /// What every config must meet.
    pub constraints: Vec<String>,
    /// The step that is measured.
    pub command: Words,
    /// Run in its place for the baseline.
    pub baseline: Option<Words>,
    /// The build step.
    pub build: Option<Words>,
    /// The step before each run.
    pub prepare: Option<Words>,
    /// The user's own check.
    pub check: Option<Words>,
    /// The step after each run.
    pub clean_up: Option<Words>,
    /// The number of MPI processes, or the parameter that gives it.
    pub ranks: Option<String>,
    /// What starts them.
    pub launcher: Option<Words>,
    /// Set for every step.
    pub environment: BTreeMap<String, String>,
    /// Written for each trial.
    pub templates: Vec<Template>,
    /// The file that the command reads.
    pub stdin: Option<String>,
    /// The files that it writes, to be compared.
    pub outputs: Vec<String>,
    /// Paths and patterns of what the program is made from.
    pub sources: Vec<String>,
    /// The cases that every config is scored on.
    pub inputs: Vec<Input>,
    /// Whether each trial has a directory of its own.
    pub trial_directory: Option<bool>,
    /// Where those are made.
    pub scratch: Option<PathBuf>,
    /// As typed: `time`, `max:REGEX`.
    pub objectives: Vec<String>,
    /// Whether outputs are compared with the baseline's.
    pub compare: Option<bool>,
    /// The relative difference allowed in that.
    pub tolerance: Option<f64>,
    /// The limit on the search.
    pub budget: Option<Budget>,
    /// The limit on one run.
    pub timeout: Option<Duration>,
    /// How to search.
    pub method: Option<Method>,
    /// Fixes the search's random choices.
    pub seed: Option<u64>,
    /// `local` or `slurm`.
    pub on: Option<String>,
    /// How many trials run at once.
    pub jobs: Option<usize>,
    /// Options for `sbatch`.
    pub sbatch: Vec<String>,
    /// Where to remember, between searches, which files a command writes.
    pub home: Option<Home>,
    /// The files that all this was read from.
    pub origins: Vec<PathBuf>,
}

/// A file with placeholders.
#[derive(Clone, Debug)]
pub struct Template {
    /// What a trial finds it as, from the trial's directory.
    pub file: PathBuf,
    /// Where it is read from.
    pub from: PathBuf,
}

impl Draft {
    /// One with nothing in it, whose relative paths start from the absolute `base`.
    pub fn new(base: PathBuf) -> Draft {
        Draft { base, ..Draft::default() }
    }

    /// Adds the parameters and constraints of a T1 file.
    pub fn add_t1(&mut self, path: &Path) -> Result<()> {
        let space = t1::read(&read_text(path)?).with_context(|| path.display().to_string())?;
        self.origins.push(path.into());
        self.parameters.extend(space.parameters().iter().cloned().map(Declared::from_parameter));
        self.constraints.extend(space.constraints().iter().cloned());
        Ok(())
    }

    /// The parameter of this name.
    pub fn parameter(&mut self, name: &str) -> Result<&mut Declared> {
        let hint = hint(name, self.parameters.iter().map(Declared::name));
        let found = self.parameters.iter_mut().find(|declared| declared.name() == name);
        found.with_context(|| format!("`{name}` is no parameter{hint}"))
    }

    /// Checks everything that can be checked without a run.
    pub fn finish(self) -> Result<Spec> {
        ensure!(!self.command.is_empty(), "there is no command to tune");
        ensure!(!self.parameters.is_empty(), "there is nothing to choose: give a parameter, as in -p n=1..8");
        let parameters = self.parameters.iter().map(|declared| declared.parameter.clone()).collect();
        let space = Space::new(parameters, self.constraints.clone())?;
        let tolerance = self.tolerance.unwrap_or(0.0);
        ensure!(tolerance.is_finite() && tolerance >= 0.0, "the tolerance must be a number from 0 up, such as 1e-6");
        let place = self.place()?;
        let recipe = self.recipe(&place)?;
        let method = self.method.unwrap_or_default();
        let runs = Some(USUAL_RUNS).filter(|_| !matches!(method, Method::Exhaustive));
        let baseline = baseline::choose(&space, &self.parameters)?;
        let lacks_default = |it: &&Declared| it.parameter.default.is_none() && it.parameter.domain.count() != Some(1);
        let guessed = self.parameters.iter().filter(lacks_default).map(|it| it.name().to_string());
        let mut spec = Spec {
            objectives: self.objectives(&recipe)?,
            inputs: if self.inputs.is_empty() { vec![Input::default()] } else { self.inputs.clone() },
            budget: self.budget.unwrap_or(Budget { runs, time: None }),
            // The user's own check takes the place of ours, unless there is a setting for ours too.
            check: Check { is_on: self.compare.unwrap_or(self.check.is_none() || self.tolerance.is_some()), tolerance },
            guessed: guessed.filter(|name| baseline.contains_key(name) && self.baseline.is_none()).collect(),
            notes: Vec::new(),
            seed: self.seed,
            timeout: self.timeout,
            footprint: Default::default(),
            space,
            method,
            place,
            baseline,
            recipe,
        };
        let shares_meter = matches!(spec.place, Place::Local { jobs: 2.. });
        ensure!(
            !(shares_meter && spec.objectives.iter().any(Objective::needs_energy)),
            "energy is counted for the whole machine, so trials cannot run at once: leave out --jobs"
        );
        spec.notes = notes(&spec);
        spec.check_all()?;
        if spec.recipe.trial_prefix.is_some() {
            spec.find_anchored()?;
        }
        *spec.footprint() = Footprint::new(self.home, &spec.footprint_name());
        Ok(spec)
    }

    fn place(&self) -> Result<Place> {
        let is_allowed = self.jobs.is_none_or(|jobs| (1..=MOST_JOBS).contains(&jobs));
        ensure!(is_allowed, "the number of jobs must be from 1 to {MOST_JOBS}");
        match &*self.on.as_deref().unwrap_or("local").to_lowercase() {
            "slurm" => Ok(Place::Slurm { jobs: self.jobs.unwrap_or(USUAL_SLURM_JOBS), options: self.sbatch.clone() }),
            "local" => {
                ensure!(self.sbatch.is_empty() || self.on.is_some(), "options for sbatch need --on slurm");
                Ok(Place::Local { jobs: self.jobs.unwrap_or(1) })
            }
            other => bail!("trials cannot run on `{other}`{}", hint(other, ["local", "slurm"])),
        }
    }

    fn objectives(&self, recipe: &Recipe) -> Result<Vec<Objective>> {
        let threads = recipe.environment.iter().filter(|(name, _)| name == "OMP_NUM_THREADS").map(|(_, value)| value);
        let workers: Vec<_> =
            threads.chain(&recipe.ranks).filter_map(|it| Some(it.lone_slot()?.name.clone())).collect();
        let usual = ["time".to_string()];
        let mut objectives: Vec<Objective> = Vec::new();
        for text in if self.objectives.is_empty() { &usual[..] } else { &self.objectives } {
            // A regular expression may have commas of its own, so it ends the list.
            let plain = text.split(':').next().unwrap_or_default().matches(',').count();
            for text in text.splitn(plain + 1, ',') {
                let objective = Objective::parse(text, &workers).with_context(|| format!("the objective `{text}`"))?;
                let is_new = objectives.iter().all(|other| other.name() != objective.name());
                ensure!(is_new, "the objective `{text}` is given twice");
                objectives.push(objective);
            }
        }
        Ok(objectives)
    }
}

fn notes(spec: &Spec) -> Vec<String> {
    let mut notes = Vec::new();
    if !spec.guessed.is_empty() {
        let values: Vec<_> = spec.guessed.iter().map(|name| format!("{name}={}", spec.baseline[name])).collect();
        notes.push(format!("the baseline takes {}, for want of a --default", values.join(" ")));
    }
    if spec.budget == Budget::default() && spec.space.combinations().is_none_or(|count| count > USUAL_RUNS.into()) {
        let size = spec.space.combinations().map(|count| format!(", of which there are up to {count}"));
        notes.push(format!("with no --budget, every config will be tried{}", size.unwrap_or_default()));
    }
    if spec.recipe.are_sources_guessed {
        notes.push(format!(
            "the build has no --source, so only a change to source code under {} or to a file that a command names \
             starts a new search",
            spec.recipe.base.display()
        ));
    }
    notes
}
