//! Fills a recipe in, to be run or to be copied.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use trimtab_space::params::Config;

use super::pattern::Pattern;
use super::recipe::Step;
use super::{Objective, Spec};
use crate::job::{Job, Words};

/// What placeholders stand for in one trial.
pub(super) struct Filling<'a> {
    pub spec: &'a Spec,
    pub config: &'a Config,
    pub input: usize,
    pub here: &'a str,
    pub directory: &'a str,
    pub id: u64,
}

impl Filling<'_> {
    fn value(&self, name: &str) -> Option<String> {
        if self.spec.space.parameters().iter().any(|parameter| parameter.name == name) {
            return self.config.get(name).map(ToString::to_string);
        }
        let input = &self.spec.inputs[self.input];
        input.values.get(name).cloned().or_else(|| match name {
            "input" => Some(input.name.clone()),
            "here" => Some(self.here.into()),
            "dir" => Some(self.directory.into()),
            "trial" => Some(self.id.to_string()),
            "ranks" => self.text(self.spec.recipe.ranks.as_ref()?),
            _ => None,
        })
    }

    pub fn text(&self, pattern: &Pattern) -> Option<String> {
        pattern.fill(|name| self.value(name))
    }

    /// A word that names an inactive parameter is left out, with the option whose value it is. So is an empty flag.
    pub fn words(&self, step: &[Pattern]) -> Words {
        let mut words = Words::new();
        let mut is_after_option = false;
        for word in step {
            let is_flag = word.lone_slot().is_some_and(|slot| self.is_flag(&slot.name));
            match self.text(word) {
                Some(text) if text.is_empty() && is_flag => {}
                Some(text) => words.push(text),
                None if is_after_option && !is_flag && !word.text.starts_with('-') => drop(words.pop()),
                None => {}
            }
            is_after_option = word.text.starts_with('-')
                && !word.text.contains(['=', '{'])
                && !word.text.trim_start_matches('-').is_empty();
        }
        words
    }

    /// Whether its values are themselves options, as in `,--fast`.
    fn is_flag(&self, name: &str) -> bool {
        let parameter = self.spec.space.parameters().iter().find(|parameter| parameter.name == name);
        let values = parameter.map_or(&[][..], |parameter| parameter.domain.listed());
        let is_option = |text: String| text.is_empty() || (text.starts_with('-') && text.parse::<f64>().is_err());
        !values.is_empty() && values.iter().map(ToString::to_string).all(is_option)
    }

    /// A baseline command stands for the untuned program, so it gets no tuned variable.
    pub fn environment(&self, is_untuned: bool) -> Vec<(String, String)> {
        let is_parameter = |name: &str| self.spec.space.parameters().iter().any(|parameter| parameter.name == name);
        let variables = self.spec.recipe.environment.iter();
        let kept = variables.filter(|(_, value)| !is_untuned || !value.slots().any(|slot| is_parameter(&slot.name)));
        kept.filter_map(|(name, value)| Some((name.clone(), self.text(value)?))).collect()
    }
}

impl Spec {
    /// The trial of a config on one input. Jobs that run at once must have different `id`s.
    pub fn job(&self, config: &Config, input: usize, id: u64) -> Result<Job> {
        Ok(Job { witness: self.footprint().witness(None), ..self.job_running(None, config, input, id)? })
    }

    /// The same for the baseline.
    pub fn baseline_job(&self, input: usize, id: u64) -> Result<Job> {
        let job = self.job_running(self.recipe.baseline.as_ref(), &self.baseline, input, id)?;
        Ok(Job { witness: self.footprint().witness(Some(input)), ..job })
    }

    /// Shell text that builds and runs a config on the first input.
    pub fn command_line(&self, config: &Config) -> String {
        self.line_running(None, config)
    }

    /// The same for the baseline.
    pub fn baseline_line(&self) -> String {
        self.line_running(self.recipe.baseline.as_ref(), &self.baseline)
    }

    fn job_running(&self, untuned: Option<&Step>, config: &Config, input: usize, id: u64) -> Result<Job> {
        ensure!(input < self.inputs.len(), "there is no input {input}");
        let recipe = &self.recipe;
        let here = &*recipe.base.to_string_lossy();
        let directory = recipe.trial_prefix.as_ref().map_or(here.into(), |prefix| format!("{prefix}{id}"));
        let filling = Filling { spec: self, config, input, here, directory: &directory, id };
        let words = |step: &Step| filling.words(step).into_iter().map(|word| self.anchor(word)).collect::<Words>();
        let files = recipe.templates.iter().map(|deck| {
            (deck.file.clone(), deck.lines.iter().filter_map(|line| filling.text(line)).collect::<String>())
        });
        let ranks = recipe.ranks.as_ref().filter(|_| untuned.is_none()).and_then(|ranks| filling.text(ranks));
        let ranks = ranks.map(|text| text.parse().with_context(|| format!("`{text}` is not a number of ranks")));
        let variables = filling.environment(untuned.is_some()).into_iter();
        let stdin = recipe.stdin.as_ref().and_then(|stdin| filling.text(stdin));
        Ok(Job {
            directory: directory.clone().into(),
            owns_directory: recipe.trial_prefix.is_some(),
            files: files.collect(),
            environment: variables.map(|(name, value)| (name, self.anchor(value))).collect(),
            build: recipe.build.as_ref().map(words),
            prepare: recipe.prepare.as_ref().map(words),
            run: words(untuned.unwrap_or(&recipe.run)),
            stdin: stdin.map(|path| Path::new(&directory).join(self.anchor(path))),
            check: recipe.check.as_ref().map(words),
            clean_up: recipe.clean_up.as_ref().map(words),
            limit: self.timeout,
            output_files: recipe.outputs.iter().filter_map(|file| filling.text(file)).map(PathBuf::from).collect(),
            measures_energy: self.objectives.iter().any(Objective::needs_energy),
            measures_memory: self.objectives.iter().any(Objective::needs_memory),
            ranks: ranks.transpose()?,
            witness: None,
        })
    }

    fn anchor(&self, word: String) -> String {
        let absolute = |path: &str| self.recipe.base.join(path.trim_start_matches("./")).display().to_string();
        match word.split_once('=') {
            _ if self.recipe.anchored.contains(&word) => absolute(&word),
            Some((option, path)) if self.recipe.anchored.contains(path) => format!("{option}={}", absolute(path)),
            _ => word,
        }
    }

    fn line_running(&self, untuned: Option<&Step>, config: &Config) -> String {
        let recipe = &self.recipe;
        let filling = Filling { spec: self, config, input: 0, here: ".", directory: ".", id: 0 };
        let variables = filling.environment(untuned.is_some());
        let variables: String = variables.iter().map(|(name, value)| format!("{name}={} ", quoted(value))).collect();
        let mut commands = Vec::new();
        if std::env::current_dir().ok().as_ref() != Some(&recipe.base) {
            commands.push(format!("cd {}", quoted(&recipe.base.to_string_lossy())));
        }
        for step in recipe.build.iter().chain(&recipe.prepare).chain([untuned.unwrap_or(&recipe.run)]) {
            let words: Vec<_> = filling.words(step).iter().map(|word| quoted(word).into_owned()).collect();
            commands.push(format!("{variables}{}", words.join(" ")));
        }
        let mut line = commands.join(" && ");
        if let Some(stdin) = recipe.stdin.as_ref().and_then(|stdin| filling.text(stdin)) {
            line += &format!(" < {}", quoted(&stdin));
        }
        for deck in &recipe.templates {
            let from = deck.from.strip_prefix(&recipe.base).unwrap_or(&deck.from);
            line += &format!("  # fill in {from:?} as {:?} first", deck.file);
        }
        line
    }
}

/// `shlex` alone would also quote `--size=4` and `a,b`, which need no quotes and are hard to read with them.
fn quoted(word: &str) -> Cow<'_, str> {
    let quoted = |text| shlex::Quoter::new().allow_nul(true).quote(text).unwrap_or_default();
    let mut pieces = word.split(['=', ',']);
    if pieces.all(|piece| quoted(piece) == piece) { word.into() } else { quoted(word) }
}
