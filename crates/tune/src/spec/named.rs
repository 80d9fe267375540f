//! The files that a recipe's words name.

use std::collections::{BTreeMap, BTreeSet};
use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use trimtab_space::params::{Config, Value};

use super::Spec;
use super::jobs::Filling;
use super::recipe::Step;
use crate::programs::{is_binary, is_executable, parts};

const INTERPRETERS: [&str; 14] =
    ["sh", "bash", "dash", "zsh", "python", "pypy", "perl", "ruby", "node", "Rscript", "julia", "lua", "awk", "java"];
const LONGEST_PATH: usize = 4096;

/// What a word is known to be. A later role says more.
#[derive(Clone, Copy, PartialEq, PartialOrd, Eq, Ord)]
pub enum Role {
    /// Part of a word, as in the text of `sh -c`.
    Part,
    /// A whole word, or what follows `=` in one.
    Word,
    /// A named input, or standard input.
    Input,
    /// What an interpreter is given to run.
    Script,
}

impl Spec {
    /// Fills words in as the key sees them: alike in every search.
    pub(super) fn steady_filling<'a>(&'a self, config: &'a Config, input: usize) -> Filling<'a> {
        let here = self.recipe.base.to_str().unwrap_or(".");
        let directory = if self.recipe.trial_prefix.is_some() { "/dev/null" } else { here };
        Filling { spec: self, config, input, here, directory, id: 0 }
    }

    /// Every piece of text that may be the name of a file.
    pub(super) fn names(&self) -> BTreeMap<String, Role> {
        let mut names = BTreeMap::new();
        let mut add = |text: &str, role: Role| {
            let parts = parts(text).map(|part| (part, Role::Part));
            let value = text.split_once('=').map(|(_, value)| (value, role));
            for (name, role) in parts.chain(value).chain([(text, role)]) {
                if !name.is_empty() && name.len() < LONGEST_PATH {
                    let known = names.entry(name.to_string()).or_insert(role);
                    *known = role.max(*known);
                }
            }
        };
        for (index, input) in self.inputs.iter().enumerate() {
            let filling = self.steady_filling(&self.baseline, index);
            for (_, step) in self.recipe.steps() {
                let words = filling.words(step);
                words.iter().for_each(|word| add(word, Role::Word));
                script(&words).into_iter().for_each(|script| add(script, Role::Script));
            }
            let variables = self.recipe.environment.iter().filter_map(|(_, value)| filling.text(value));
            variables.for_each(|value| add(&value, Role::Word));
            let stdin = self.recipe.stdin.as_ref().and_then(|stdin| filling.text(stdin));
            input.values.values().chain([&input.name]).chain(&stdin).for_each(|value| add(value, Role::Input));
        }
        for parameter in self.space.parameters() {
            for value in parameter.domain.listed() {
                if let Value::Text(text) = value {
                    add(text, Role::Part);
                }
                // Such as ./solver-{variant}.
                let mut config = self.baseline.clone();
                config.insert(parameter.name.clone(), value.clone());
                let words = self.steady_filling(&config, 0).words(&self.recipe.run[self.recipe.launcher_words..]);
                words.first().into_iter().for_each(|program| add(program, Role::Word));
                script(&words).into_iter().for_each(|script| add(script, Role::Script));
            }
        }
        names
    }

    /// The file that a step's first word runs.
    pub(super) fn find_program(&self, name: &str) -> Option<PathBuf> {
        if name.contains('/') {
            return Some(self.recipe.base.join(name)).filter(|path| is_executable(path));
        }
        let set = self.recipe.environment.iter().find(|(name, _)| name == "PATH");
        let set = set.and_then(|(_, value)| self.steady_filling(&self.baseline, 0).text(value));
        let path = set.map(Into::into).or_else(|| env::var_os("PATH")).unwrap_or_else(|| "/bin:/usr/bin".into());
        env::split_paths(&path).map(|dir| self.recipe.base.join(dir).join(name)).find(|path| is_executable(path))
    }

    /// The command's program and script.
    pub(super) fn own_files(&self) -> Vec<PathBuf> {
        let words = self.steady_filling(&self.baseline, 0).words(&self.recipe.run[self.recipe.launcher_words..]);
        let script = script(&words).map(|name| self.recipe.base.join(name)).filter(|path| path.is_file());
        words.first().and_then(|name| self.find_program(name)).into_iter().chain(script).collect()
    }

    /// What the history calls the program: its file, or its script.
    pub(super) fn program_name(&self) -> String {
        let run: &Step = &self.recipe.run;
        let words = self.steady_filling(&self.baseline, 0).words(&run[self.recipe.launcher_words..]);
        let program = script(&words).or(words.first()).map_or("", |word| word);
        let program = if self.recipe.base.join(program).is_file() { Some(program) } else { parts(program).next() };
        self.recipe.name.clone().unwrap_or_else(|| file_name(program.unwrap_or("command")).into())
    }

    /// The names that a trial in a directory of its own must be given as absolute paths. It is an error to name
    /// another existing file: it may be an old output, which trials must not share.
    pub(super) fn find_anchored(&mut self) -> Result<()> {
        let recipe = &self.recipe;
        let filling = self.steady_filling(&self.baseline, 0);
        let outputs = recipe.outputs.iter().filter_map(|file| filling.text(file)).map(PathBuf::from);
        let made = outputs.chain(recipe.templates.iter().map(|deck| deck.file.clone()));
        let made: BTreeSet<_> = made.map(|file| recipe.base.join(file)).collect();
        let (built, build_words) = self.named_by_build();
        let (mut anchored, mut notes) = (BTreeSet::new(), Vec::new());
        for (name, role) in self.names() {
            let path = recipe.base.join(&name);
            if Path::new(&name).is_absolute() || made.contains(&path) || built.contains(&path) || !path.exists() {
                continue;
            }
            let is_program = is_executable(&path) && !(recipe.build.is_some() && is_binary(&path));
            let is_input = role == Role::Input || (role == Role::Script && path.is_file());
            let plain = name.trim_start_matches("./");
            let advice = format!(
                "`{name}` is a file in {}, but each trial runs in a new directory: write {{here}}/{plain} to use that \
                 file, or {{dir}}/{plain} if the trial makes its own",
                recipe.base.display()
            );
            let is_read = is_input || is_program || recipe.sources.contains(&path);
            match role {
                _ if !is_read && build_words.contains(&path) => {}
                Role::Part if path.is_file() && !self.is_value(&name) => notes.push(advice),
                _ if is_read => drop(anchored.insert(name)),
                Role::Word if path.is_file() => bail!(advice),
                _ => {}
            }
        }
        self.recipe.anchored = anchored;
        self.notes.extend(notes);
        Ok(())
    }

    /// The namesakes under `base` of files in the trial's directory: those that the build writes with `-o`, and all
    /// that its arguments name.
    fn named_by_build(&self) -> (BTreeSet<PathBuf>, BTreeSet<PathBuf>) {
        let filling = Filling { directory: ".", ..self.steady_filling(&self.baseline, 0) };
        let words = self.recipe.build.as_ref().map(|build| filling.words(build)).unwrap_or_default();
        let names: Vec<_> = words.iter().skip(1).flat_map(|word| parts(word)).collect();
        let path = |name: &&str| Path::new(name).is_relative().then(|| self.recipe.base.join(name));
        let built = names.windows(2).filter(|pair| pair[0] == "-o").filter_map(|pair| path(&pair[1]));
        (built.collect(), names.iter().filter_map(path).collect())
    }

    fn is_value(&self, text: &str) -> bool {
        let mut values = self.space.parameters().iter().flat_map(|parameter| parameter.domain.listed());
        values.any(|value| matches!(value, Value::Text(value) if value == text))
    }
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// The first argument of an interpreter that is not an option.
pub fn script(words: &[String]) -> Option<&String> {
    let is_interpreter = |word: &String| {
        INTERPRETERS.contains(&file_name(word).trim_end_matches(|c: char| c.is_ascii_digit() || c == '.'))
    };
    let (first, rest) = words.split_first()?;
    rest.iter().find(|word| !word.starts_with('-')).filter(|_| is_interpreter(first))
}
