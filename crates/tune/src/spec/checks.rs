//! Mistakes that can be found before any run.

use std::collections::BTreeSet;
use std::path::{Component, Path};

use anyhow::{Context, Result, bail, ensure};
use trimtab_space::params::{Domain, Parameter, hint};

use super::pattern::Pattern;
use super::{Place, Spec};

impl Spec {
    pub(super) fn check_all(&self) -> Result<()> {
        self.check_inputs()?;
        self.check_placeholders()?;
        self.check_inactive()?;
        self.check_counts()?;
        self.check_files()?;
        self.check_programs()
    }

    fn parameter(&self, name: &str) -> Option<&Parameter> {
        self.space.parameters().iter().find(|parameter| parameter.name == name)
    }

    fn is_used(&self, name: &str) -> bool {
        self.recipe.patterns().any(|(_, pattern)| pattern.slots().any(|slot| slot.name == name))
    }

    fn has_inputs(&self) -> bool {
        self.inputs.iter().any(|input| !input.name.is_empty())
    }

    fn check_inputs(&self) -> Result<()> {
        let first = &self.inputs[0];
        let mut names = BTreeSet::new();
        for input in &self.inputs {
            ensure!(names.insert(&input.name), "there are two inputs called `{}`", input.name);
            let is_alike = input.values.keys().eq(first.values.keys());
            ensure!(is_alike, "the inputs `{}` and `{}` must have the same keys", first.name, input.name);
        }
        for key in first.values.keys().map(String::as_str).chain(self.has_inputs().then_some("input")) {
            ensure!(self.parameter(key).is_none(), "`{key}` is both a parameter and a part of the inputs");
        }
        Ok(())
    }

    fn check_placeholders(&self) -> Result<()> {
        let parameters = self.space.parameters();
        let own = self.inputs[0].values.keys().map(String::as_str);
        let mut known: Vec<_> = parameters.iter().map(|parameter| &*parameter.name).chain(own.clone()).collect();
        known.extend(self.has_inputs().then_some("input"));
        known.extend(["here", "dir", "trial"]);
        for (place, pattern) in self.recipe.patterns() {
            ensure!(!pattern.text.contains('\0'), "{place} has a NUL character");
            let has_ranks = self.recipe.ranks.as_ref().is_some_and(|ranks| !std::ptr::eq(ranks, pattern));
            for name in pattern.slots().map(|slot| &*slot.name) {
                ensure!(
                    known.contains(&name) || (has_ranks && name == "ranks"),
                    "{{{name}}} in {place} names no parameter{} To keep the braces, write {{{{{name}}}}}.",
                    hint(name, known.iter().copied())
                );
            }
        }
        for parameter in parameters {
            let name = &parameter.name;
            // One with a single value can still serve the constraints, as in T1 files.
            ensure!(
                self.is_used(name) || parameter.domain.count() == Some(1),
                "nothing uses the parameter `{name}`: put {{{name}}} in the command, a variable or a template"
            );
        }
        for key in own.clone() {
            ensure!(self.is_used(key), "nothing uses the inputs' `{key}`: put {{{key}}} in the command");
        }
        let are_inputs_used = !self.has_inputs() || own.len() > 0 || self.is_used("input");
        ensure!(are_inputs_used, "nothing uses the inputs: put {{input}} in the command");
        Ok(())
    }

    /// What names an inactive parameter is left out. That must not take anything else with it.
    fn check_inactive(&self) -> Result<()> {
        let recipe = &self.recipe;
        let programs = recipe.steps().filter_map(|(_, step)| step.first()).chain(recipe.run.get(recipe.launcher_words));
        let scripts = recipe.steps().flat_map(|(_, step)| step).filter(|word| word.text.contains(char::is_whitespace));
        let needed: Vec<&Pattern> = programs.chain(scripts).chain(&recipe.ranks).collect();
        for (place, pattern) in self.recipe.patterns() {
            let parameters = pattern.slots().filter_map(|slot| Some((slot, self.parameter(&slot.name)?)));
            let parameters: Vec<_> = parameters.collect();
            let dropping = parameters.iter().filter(|(slot, it)| slot.fallback.is_none() && it.when.is_some());
            for (slot, parameter) in dropping {
                let is_needed = needed.iter().any(|it| std::ptr::eq(*it, pattern))
                    || parameters.iter().any(|(_, other)| other.when != parameter.when);
                let name = &slot.name;
                ensure!(
                    !is_needed,
                    "`{name}` may be inactive, but `{}` in {place} cannot be left out: write {{{name}:-TEXT}} to say \
                     what stands in for it",
                    pattern.text.trim()
                );
            }
        }
        Ok(())
    }

    fn check_counts(&self) -> Result<()> {
        let is_count = |text: &str| text.parse::<u32>().is_ok_and(|count| count > 0);
        let check = |name: &str| {
            let names = self.space.parameters().iter().map(|parameter| &*parameter.name);
            let parameter =
                self.parameter(name).with_context(|| format!("`{name}` is no parameter{}", hint(name, names)))?;
            let are_counts = match &parameter.domain {
                Domain::Integers { low, high, .. } => is_count(&low.to_string()) && is_count(&high.to_string()),
                Domain::Reals { .. } => false,
                list => list.listed().iter().all(|value| is_count(&value.to_string())),
            };
            ensure!(are_counts, "the values of `{name}` must be whole numbers above 0");
            Ok(())
        };
        for objective in &self.objectives {
            let context = || format!("the objective `{}`", objective.name());
            objective.workers().iter().try_for_each(|name| check(name)).with_context(context)?;
        }
        let Some(ranks) = &self.recipe.ranks else { return Ok(()) };
        match ranks.lone_slot() {
            Some(slot) if self.parameter(&slot.name).is_some() => check(&slot.name).context("ranks"),
            Some(_) => Ok(()),
            None if is_count(&ranks.text) => Ok(()),
            None => bail!("ranks must be a whole number above 0 or a parameter, not `{}`", ranks.text),
        }
    }

    fn check_files(&self) -> Result<()> {
        let recipe = &self.recipe;
        let is_inside =
            |path: &Path| path.components().all(|it| matches!(it, Component::Normal(_) | Component::CurDir));
        let mut made = BTreeSet::new();
        for deck in &recipe.templates {
            let (file, path) = (deck.file.display(), recipe.base.join(&deck.file));
            let is_file = is_inside(&deck.file) && deck.file.file_name().is_some();
            ensure!(is_file, "a template must be written inside the trial's directory, and `{file}` is not");
            ensure!(
                recipe.trial_prefix.is_some() || path != deck.from,
                "the template `{file}` would be written in its own place: give it another name"
            );
            ensure!(made.insert(path), "two templates are written as `{file}`");
        }
        let (Place::Local { jobs } | Place::Slurm { jobs, .. }) = self.place;
        for output in &recipe.outputs {
            let has = |name: &str| output.slots().any(|slot| slot.name == name);
            let is_own = is_inside(Path::new(&output.text)) && !has("here") && recipe.trial_prefix.is_some();
            ensure!(
                jobs == 1 || is_own || has("trial"),
                "trials that run at once would share the output `{}`: keep it in the trial's own directory",
                output.text
            );
        }
        let may_be_made = recipe.prepare.is_some() || recipe.build.is_some();
        for input in 0..self.inputs.len() {
            let stdin = recipe.stdin.as_ref().and_then(|stdin| self.steady_filling(&self.baseline, input).text(stdin));
            if let Some(path) = stdin.map(|stdin| recipe.base.join(stdin)) {
                let is_there = may_be_made || made.contains(&path) || (path.exists() && !path.is_dir());
                ensure!(is_there, "there is no file {} to be standard input", path.display());
            }
        }
        Ok(())
    }

    /// Only the first step's program must exist already. On Slurm, not even that: nodes have programs of their own.
    fn check_programs(&self) -> Result<()> {
        let recipe = &self.recipe;
        for (name, step) in recipe.steps() {
            ensure!(step.first().is_some_and(|word| !word.text.is_empty()), "{name} is empty");
        }
        let first = recipe.build.as_ref().or(recipe.prepare.as_ref()).unwrap_or(&recipe.run);
        let program = self.steady_filling(&self.baseline, 0).text(&first[0]).unwrap_or_default();
        if matches!(self.place, Place::Slurm { .. }) || self.find_program(&program).is_some() {
            return Ok(());
        }
        let path = recipe.base.join(&program);
        ensure!(!(path.is_file() && program.contains('/')), "{} is not executable", path.display());
        ensure!(!path.is_file(), "`{program}` is not on PATH; did you mean ./{program}?");
        ensure!(!program.contains(' '), "cannot find the program `{program}`; no shell splits it into words");
        bail!("cannot find the program `{program}`")
    }
}
