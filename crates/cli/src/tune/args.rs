//! The options of `trimtab tune`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use clap::Args;
use trimtab_search::Method;
use trimtab_space::home::Home;
use trimtab_tune::spec::{Budget, Declared, Draft, Input, Spec, Template, duration, split_words};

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
    files: Vec<PathBuf>,
    #[command(flatten)]
    live: Live,

    /// How many configs to try (40), how long in all (10m), or both (40,10m) [default: 100; 200 in a replay]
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
struct Live {
    /// The command and its arguments, in which {NAME} stands for a parameter's value
    #[arg(last = true, value_name = "CMD")]
    command: Vec<String>,

    /// A parameter: n=16,32,64  n=1..64  n=0..100:10  n=1..4096:x2  x=0.1..0.9  x=1e-6..1:log  mode=fast,safe
    #[arg(short, long, visible_alias = "param", value_name = "NAME=VALUES", help_heading = SPACE)]
    parameter: Vec<String>,
    /// A parameter's value in the baseline
    #[arg(long, value_name = "NAME=VALUE", help_heading = SPACE)]
    default: Vec<String>,
    /// Makes a parameter conditional on earlier ones: 'chunk: schedule != "static"'
    #[arg(long, value_name = "NAME:CONDITION", help_heading = SPACE)]
    when: Vec<String>,
    /// What every config must meet: 'x * y <= 1024'
    #[arg(long, short, value_name = "CONDITION", allow_hyphen_values = true, help_heading = SPACE)]
    constraint: Vec<String>,
    /// Take parameters and constraints from a T1 file
    #[arg(long, value_name = "FILE", help_heading = SPACE)]
    space: Option<PathBuf>,
    /// Compare with this command in place of the defaults
    #[arg(long, value_name = "CMD", help_heading = SPACE)]
    baseline: Option<String>,

    /// Set a variable, as in OMP_NUM_THREADS={threads}; NAME alone means NAME={NAME}
    #[arg(long, short, value_name = "NAME=TEXT", help_heading = TRIAL)]
    env: Vec<String>,
    /// Start this many MPI processes: a number or a parameter
    #[arg(long, value_name = "N", help_heading = TRIAL)]
    ranks: Option<String>,
    /// What starts them [default: mpirun -np {ranks}]
    #[arg(long, value_name = "CMD", help_heading = TRIAL)]
    launcher: Option<String>,
    /// Fill in the template FROM, and write it as FILE for each trial
    #[arg(long, value_name = "FILE=FROM", help_heading = TRIAL)]
    template: Vec<String>,
    /// Build the program before each run, untimed
    #[arg(long, value_name = "CMD", help_heading = TRIAL)]
    build: Option<String>,
    /// A file, directory or pattern that the program is made from; a change to it starts a new search
    #[arg(long, value_name = "PATH", help_heading = TRIAL)]
    source: Vec<String>,
    /// Run this before each run, untimed
    #[arg(long, value_name = "CMD", help_heading = TRIAL)]
    prepare: Option<String>,
    /// Run this after each run, untimed
    #[arg(long, alias = "cleanup", value_name = "CMD", help_heading = TRIAL)]
    clean_up: Option<String>,
    /// The file that the command reads as standard input
    #[arg(long, value_name = "FILE", help_heading = TRIAL)]
    stdin: Option<String>,
    /// Score every config with {input} as this; may be repeated
    #[arg(long, value_name = "TEXT", help_heading = TRIAL)]
    input: Vec<String>,
    /// Run each trial in a new directory, {dir}; the present one is {here}
    #[arg(long, help_heading = TRIAL)]
    trial_directory: bool,
    /// Run trials in the present directory, even with a template
    #[arg(long, conflicts_with = "trial_directory", help_heading = TRIAL)]
    in_place: bool,
    /// Where trial directories are made [default: the temporary directory; on Slurm, the present one]
    #[arg(long, value_name = "DIR", help_heading = TRIAL)]
    scratch: Option<PathBuf>,
    /// Fail a run after this long: 30, 500ms, 2m
    #[arg(long, value_name = "TIME", value_parser = duration, help_heading = TRIAL)]
    timeout: Option<Duration>,
    /// local or slurm [default: local]
    #[arg(long, value_name = "PLACE", help_heading = TRIAL)]
    on: Option<String>,
    /// How many trials run at once [default: 1; 8 on Slurm]
    #[arg(long, short, value_name = "N", help_heading = TRIAL)]
    jobs: Option<usize>,
    /// An option for sbatch, such as --partition=short; may be repeated
    #[arg(long, value_name = "OPTION", allow_hyphen_values = true, help_heading = TRIAL)]
    sbatch: Vec<String>,

    /// time, memory, energy, edp, efficiency:NAME, or a printed number: min, max, min:REGEX, max:REGEX; may be
    /// repeated [default: time]
    #[arg(long, value_name = "WHAT", help_heading = SCORE)]
    objective: Vec<String>,
    /// A file that the command writes, to be compared with the baseline's; may be repeated
    #[arg(long, value_name = "FILE", help_heading = SCORE)]
    output: Vec<String>,
    /// The relative difference allowed between numbers in the output [default: 0]
    #[arg(long, value_name = "SHARE", allow_negative_numbers = true, help_heading = SCORE)]
    tolerance: Option<f64>,
    /// Judge each run by this command, which reads its output and fails if it is wrong
    #[arg(long, value_name = "CMD", help_heading = SCORE)]
    check: Option<String>,
    /// Do not compare outputs with the baseline's
    #[arg(long, alias = "no-check", help_heading = SCORE)]
    no_compare: bool,
    /// What the history calls the program [default: its file's name]
    #[arg(long, value_name = "NAME", help_heading = RESULT)]
    name: Option<String>,
}

impl TuneArgs {
    /// What the options and the file ask for, checked. Not for a replay.
    pub fn spec(&self) -> Result<Spec> {
        let here = std::env::current_dir().context("cannot find the present directory")?;
        let usual = Path::new("trimtab.toml");
        let mut draft = match (&self.files[..], &self.live.command[..]) {
            ([], [_, ..]) => Draft::new(here.clone()),
            ([], []) if usual.exists() => Draft::read(usual)?,
            ([], []) => bail!("nothing to tune: give a command after `--`, or a trimtab.toml"),
            ([file], _) if self.live.parameter.is_empty() || is_toml(file) => Draft::read(file)?,
            ([first, ..], _) => bail!("put `--` before the command: trimtab tune [OPTIONS] -- {} ...", first.display()),
        };
        self.live.describe_space(&mut draft, &here)?;
        self.live.describe_trials(&mut draft, &here)?;
        replace(&mut draft.budget, self.budget);
        replace(&mut draft.method, self.method);
        replace(&mut draft.seed, self.seed);
        draft.memory = Home::locate().filter(|_| !self.no_history).map(|home| home.path().join("written"));
        draft.finish()
    }
}

impl Live {
    fn describe_space(&self, draft: &mut Draft, here: &Path) -> Result<()> {
        if let Some(file) = &self.space {
            draft.add_t1(&here.join(file))?;
        }
        let earlier = draft.parameters.len();
        for text in &self.parameter {
            let (name, values) = pair(text, &['='], "-p NAME=VALUES")?;
            let declared = Declared::parse(name, values).with_context(|| format!("-p {text}"))?;
            match draft.parameters[..earlier].iter_mut().find(|known| known.name() == name) {
                Some(known) => known.take_values(declared),
                None => draft.parameters.push(declared),
            }
        }
        for text in &self.default {
            let (name, value) = pair(text, &['='], "--default NAME=VALUE")?;
            draft.parameter(name).and_then(|it| it.set_default(value)).with_context(|| format!("--default {text}"))?;
        }
        for text in &self.when {
            let (name, condition) = pair(text, &[':', '='], "--when NAME:CONDITION")?;
            draft.parameter(name).with_context(|| format!("--when {text}"))?.set_condition(condition);
        }
        draft.constraints.extend(self.constraint.iter().cloned());
        Ok(())
    }

    fn describe_trials(&self, draft: &mut Draft, here: &Path) -> Result<()> {
        let steps = [
            ("--baseline", &self.baseline, &mut draft.baseline),
            ("--launcher", &self.launcher, &mut draft.launcher),
            ("--build", &self.build, &mut draft.build),
            ("--prepare", &self.prepare, &mut draft.prepare),
            ("--clean-up", &self.clean_up, &mut draft.clean_up),
            ("--check", &self.check, &mut draft.check),
        ];
        for (option, text, step) in steps {
            replace(step, text.as_deref().map(split_words).transpose().context(option)?);
        }
        for text in &self.env {
            let (name, value) = text.split_once('=').map_or((&**text, format!("{{{text}}}")), |(a, b)| (a, b.into()));
            draft.environment.insert(name.into(), value);
        }
        for text in &self.template {
            let (file, from) = pair(text, &['='], "--template FILE=FROM")?;
            draft.templates.push(Template { file: file.into(), from: here.join(from) });
        }
        let inputs = self.input.iter().map(|name| Input { name: name.clone(), ..Input::default() });
        replace_list(&mut draft.inputs, inputs.collect());
        replace_list(&mut draft.command, self.command.clone());
        replace_list(&mut draft.objectives, self.objective.clone());
        draft.sources.extend(self.source.iter().cloned());
        draft.outputs.extend(self.output.iter().cloned());
        draft.sbatch.extend(self.sbatch.iter().cloned());
        replace(&mut draft.name, self.name.clone());
        replace(&mut draft.ranks, self.ranks.clone());
        replace(&mut draft.stdin, self.stdin.clone());
        replace(&mut draft.on, self.on.clone());
        replace(&mut draft.scratch, self.scratch.as_ref().map(|path| here.join(path)));
        replace(&mut draft.timeout, self.timeout);
        replace(&mut draft.jobs, self.jobs);
        replace(&mut draft.tolerance, self.tolerance);
        replace(&mut draft.compare, self.no_compare.then_some(false));
        replace(&mut draft.trial_directory, (self.trial_directory || self.in_place).then_some(self.trial_directory));
        Ok(())
    }
}

fn is_toml(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
}

fn pair<'a>(text: &'a str, separators: &[char], form: &str) -> Result<(&'a str, &'a str)> {
    let (name, rest) = text.split_once(separators).with_context(|| format!("expected {form}, not `{text}`"))?;
    Ok((name.trim(), rest))
}

fn replace<T>(setting: &mut Option<T>, given: Option<T>) {
    if given.is_some() {
        *setting = given;
    }
}

fn replace_list<T>(setting: &mut Vec<T>, given: Vec<T>) {
    if !given.is_empty() {
        *setting = given;
    }
}
