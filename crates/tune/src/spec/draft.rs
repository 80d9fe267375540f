//! What the user asked for, before it is checked.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, bail, ensure};
use trimtab_search::Method;
use trimtab_space::params::{Space, t1};

use super::pattern::Pattern;
use super::recipe::{Deck, Recipe, Step};
use super::spelling::hint;
use super::{Budget, Check, Declared, Input, Objective, Place, Spec, baseline, digest, sources};
use crate::job::Words;

const USUAL_RUNS: u64 = 100;
const USUAL_SLURM_JOBS: usize = 8;
const MOST_JOBS: usize = 1024;
const MOST_TEXT_BYTES: u64 = 16 << 20;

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
    /// The directory in which to remember, between searches, which files a command writes.
    pub memory: Option<PathBuf>,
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

/// Splits a command that was given as one string. Quotes group words as in a shell, and nothing is expanded.
pub fn split_words(text: &str) -> Result<Words> {
    let words = shlex::split(text).with_context(|| format!("`{text}` has an unclosed quote"))?;
    let is_operator = |word: &&String| ["|", "||", "&&", ";", ">", ">>", "<", "2>", "2>&1"].contains(&word.as_str());
    if let Some(operator) = words.iter().filter(is_operator).find(|&it| text.split_whitespace().any(|raw| raw == it)) {
        bail!("no shell runs this command, so `{operator}` would be an argument; write sh -c '...' to have one");
    }
    Ok(words)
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
            written: Default::default(),
            space,
            method,
            place,
            baseline,
            recipe,
        };
        spec.notes = notes(&spec);
        spec.check_all()?;
        if spec.recipe.trial_prefix.is_some() {
            spec.find_anchored()?;
        }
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

    fn recipe(&self, place: &Place) -> Result<Recipe> {
        ensure!(self.base.to_str().is_some(), "the directory's name {} is not UTF-8", self.base.display());
        let step = |words: &Words| words.iter().map(|word| Pattern::new(word)).collect::<Step>();
        let launcher = match (&self.ranks, &self.launcher) {
            (None, None) => Step::new(),
            (None, Some(_)) => bail!("a launcher needs a number of ranks"),
            (Some(_), None) => ["mpirun", "-np", "{ranks}"].map(Pattern::new).into(),
            (Some(_), Some(words)) => {
                let has_count = words.iter().any(|word| Pattern::new(word).slots().next().is_some());
                ensure!(has_count, "the launcher must pass on {{ranks}}, as in: srun -n {{ranks}}");
                step(words)
            }
        };
        let is_name = |text: &str| text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_');
        let ranks = self.ranks.as_deref().map(|text| if is_name(text) { format!("{{{text}}}") } else { text.into() });
        for name in self.environment.keys() {
            let is_valid = is_name(name) && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
            ensure!(is_valid, "`{name}` is not the name of a variable");
        }
        let are_sources_guessed = self.build.is_some() && self.sources.is_empty();
        Ok(Recipe {
            name: self.name.clone(),
            base: self.base.clone(),
            trial_prefix: self.trial_prefix(place)?,
            anchored: Default::default(),
            launcher_words: launcher.len(),
            run: [launcher, step(&self.command)].concat(),
            baseline: self.baseline.as_ref().map(step),
            build: self.build.as_ref().map(step),
            prepare: self.prepare.as_ref().map(step),
            check: self.check.as_ref().map(step),
            clean_up: self.clean_up.as_ref().map(step),
            ranks: ranks.as_deref().map(Pattern::new),
            environment: self.environment.iter().map(|(name, value)| (name.clone(), Pattern::new(value))).collect(),
            templates: self.templates.iter().map(|template| self.deck(template)).collect::<Result<_>>()?,
            stdin: self.stdin.as_deref().map(Pattern::new),
            outputs: step(&self.outputs),
            sources: match are_sources_guessed {
                true => sources::code_under(&self.base)?,
                false => sources::declared(&self.base, &self.sources)?,
            },
            are_sources_guessed,
            origins: self.origins.clone(),
            memory: self.memory.clone(),
        })
    }

    fn deck(&self, template: &Template) -> Result<Deck> {
        let from = self.base.join(&template.from);
        let lines = read_text(&from)?.split_inclusive('\n').map(Pattern::new).collect();
        Ok(Deck { file: template.file.clone(), from, lines })
    }

    fn trial_prefix(&self, place: &Place) -> Result<Option<String>> {
        let (Place::Local { jobs } | Place::Slurm { jobs, .. }) = *place;
        let has_templates = !self.templates.is_empty();
        let has_steps = self.build.is_some() || self.prepare.is_some() || self.clean_up.is_some();
        let would_share = jobs > 1 && (has_templates || has_steps || !self.outputs.is_empty());
        if !self.trial_directory.unwrap_or(would_share || has_templates || self.scratch.is_some()) {
            ensure!(
                jobs == 1 || !(has_templates || self.build.is_some()),
                "trials that run at once cannot build or write templates in one directory: give each its own"
            );
            return Ok(None);
        }
        let scratch = match (&self.scratch, place) {
            (Some(scratch), _) => self.base.join(scratch),
            (None, Place::Local { .. }) => std::path::absolute(std::env::temp_dir())?,
            // Other nodes do not see this one's temporary directory.
            (None, Place::Slurm { .. }) => self.base.clone(),
        };
        ensure!(scratch.is_dir(), "there is no directory {} to make trial directories in", scratch.display());
        let token = digest::of_bytes(format!("{} {:?}", std::process::id(), SystemTime::now()).as_bytes());
        let prefix = scratch.join(format!("trimtab-trial-{token:.12}-")).into_os_string().into_string();
        Ok(Some(prefix.ok().with_context(|| format!("the directory's name {} is not UTF-8", scratch.display()))?))
    }
}

fn notes(spec: &Spec) -> Vec<String> {
    let mut notes = Vec::new();
    if !spec.guessed.is_empty() {
        let values: Vec<_> = spec.guessed.iter().map(|name| format!("{name}={}", spec.baseline[name])).collect();
        notes.push(format!("the baseline takes {}, for want of a --default", values.join(" ")));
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

pub(super) fn read_text(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(MOST_TEXT_BYTES + 1).read_to_end(&mut bytes));
    read.with_context(|| format!("cannot read {}", path.display()))?;
    ensure!(bytes.len() as u64 <= MOST_TEXT_BYTES, "{} is larger than 16 MiB", path.display());
    let text = String::from_utf8(bytes).ok().filter(|text| !text.contains('\0'));
    text.with_context(|| format!("{} is not UTF-8 text; save it as UTF-8", path.display()))
}
