//! Lays the options over the file, if there is one.

use std::path::Path;

use anyhow::{Context, Result, bail};
use trimtab_space::home::Home;
use trimtab_tune::spec::{Declared, Draft, Input, Spec, Template, split_words};

use super::args::{Live, TuneArgs};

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
        draft.home = Home::locate().filter(|_| !self.no_history);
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
