//! Turns a draft's commands and files into a recipe, and decides where its trials are to run.

use anyhow::{Context, Result, bail, ensure};

use super::pattern::Pattern;
use super::recipe::{Deck, Recipe, Step};
use super::text::read_text;
use super::{Draft, Place, Template, sources};
use crate::job::Words;

impl Draft {
    pub(super) fn recipe(&self, place: &Place) -> Result<Recipe> {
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
        let token: String = std::iter::repeat_with(fastrand::alphanumeric).take(12).collect();
        let prefix = scratch.join(format!("trimtab-trial-{token}-")).into_os_string().into_string();
        Ok(Some(prefix.ok().with_context(|| format!("the directory's name {} is not UTF-8", scratch.display()))?))
    }
}
