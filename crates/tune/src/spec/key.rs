//! What makes two searches the same one.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{MutexGuard, PoisonError};

use anyhow::Result;
use serde_json::json;
use trimtab_store::{About, COMMAND_PLUGIN, Key};

use super::{Objective, Place, Spec};
use crate::digest;
use crate::footprint::{Digests, Footprint, Kind};
use crate::programs::{is_binary, is_executable, libraries};

/// How much of one file is read, and of all together. Longer files are known by their size and time.
const FILE_BYTES: u64 = 16 << 20;
const TOTAL_BYTES: u64 = 1 << 30;
/// The same for a shared library, of which a program may load hundreds.
const LIBRARY_BYTES: u64 = 1 << 20;
/// Inherited variables that change how a program runs. Others, such as a terminal's, must not stop a resume.
const VARIABLES: [&str; 8] =
    ["OMP_", "GOMP_", "KMP_", "MKL_", "OPENBLAS_", "LD_PRELOAD", "LD_LIBRARY_PATH", "CUDA_VISIBLE_DEVICES"];

impl Spec {
    /// Takes the search for this process. It is false while another tuner, or the last run of a killed one, is at work.
    pub fn try_take(&self) -> Result<bool> {
        // Slurm's jobs have been cancelled by now, and one that was out of reach could run for days.
        Ok(self.footprint().try_take(matches!(self.place, Place::Local { .. }))?)
    }

    /// Equal for searches whose trials are comparable. Call it after [`Spec::try_take`] and before the first trial: it
    /// starts the watch on the files.
    pub fn key(&self) -> Key {
        let files = self.dependencies();
        let limit = FILE_BYTES.min(TOTAL_BYTES / (self.names().len() + self.recipe.sources.len()).max(1) as u64);
        let kinds = files.iter().map(|(path, file)| (path.clone(), file.kind));
        let digests = self.footprint().follow(kinds, limit, |path| self.library_digests(path));
        // Programs count by their contents alone, so that a copy elsewhere is the same build.
        let (mut programs, mut brought_in, mut data) = (Vec::new(), Vec::new(), Vec::new());
        for ((path, file), digests) in files.iter().zip(digests) {
            let Some(Digests { own, libraries }) = digests else { continue };
            match file.kind {
                Kind::Named { is_only_code: true, .. } => brought_in.push(own),
                _ if file.is_program => programs.push(own),
                _ => data.push((path.to_string_lossy(), own)),
            }
            brought_in.extend(Some(libraries).filter(|digests| !digests.is_empty()));
        }
        let build = [programs, brought_in].map(|digests| digest::of_json(&json!(digests)));
        Key {
            program: self.program_name(),
            machine: machine(),
            plugin: COMMAND_PLUGIN.into(),
            build: build.join("+"),
            setup: digest::of_json(&json!([digest::of_json(&self.settings()), data])),
        }
    }

    /// A file that has changed since [`Spec::key`] in a way that the trials do not account for.
    pub fn doubted_file(&self) -> Option<PathBuf> {
        self.footprint().doubt().map(Into::into)
    }

    /// What the history shows of this search.
    pub fn about(&self) -> About {
        About {
            command: self.recipe.run.iter().map(|word| word.text.clone()).collect(),
            space: serde_json::to_value(&self.space).unwrap_or_default(),
            objectives: self.objectives.iter().map(|objective| objective.name().into()).collect(),
            inputs: self.inputs.iter().map(|input| input.name.clone()).collect(),
        }
    }

    pub(crate) fn footprint(&self) -> MutexGuard<'_, Footprint> {
        self.footprint.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Equal for searches that differ only in the contents of their files.
    pub(super) fn footprint_name(&self) -> String {
        format!("{:.16}", digest::of_json(&json!([self.settings(), machine()])))
    }

    fn library_digests(&self, program: &Path) -> String {
        if !is_executable(program) || !is_binary(program) {
            return String::new();
        }
        let environment = self.steady_filling(&self.baseline, 0).environment(false);
        let libraries = libraries(program, &self.recipe.base, &environment);
        libraries.iter().filter_map(|path| digest::of_path(path, LIBRARY_BYTES)).collect()
    }

    /// All that decides a trial's outcome, but for the contents of files.
    fn settings(&self) -> serde_json::Value {
        let recipe = &self.recipe;
        let texts = recipe.patterns().map(|(_, pattern)| &*pattern.text);
        let expanded: BTreeSet<_> = texts.flat_map(shell_variables).collect();
        let is_weighty = |name: &str| expanded.contains(name) || VARIABLES.iter().any(|start| name.starts_with(start));
        let inherited = std::env::vars_os().filter_map(|(name, value)| {
            Some((name.into_string().ok().filter(|name| is_weighty(name))?, value.to_string_lossy().into_owned()))
        });
        let place = match &self.place {
            // Trials that share a machine slow each other.
            Place::Local { jobs } => json!({ "local": jobs }),
            Place::Slurm { options, .. } => json!({ "slurm": options }),
        };
        json!([
            recipe.base.to_string_lossy(),
            recipe.patterns().map(|(place, pattern)| (place, &pattern.text)).collect::<Vec<_>>(),
            recipe.templates.iter().map(|deck| deck.file.to_string_lossy()).collect::<Vec<_>>(),
            recipe.trial_prefix.is_some(),
            inherited.collect::<BTreeMap<_, _>>(),
            self.space,
            self.baseline,
            self.objectives.iter().map(Objective::definition).collect::<Vec<_>>(),
            self.inputs.iter().map(|input| (&input.name, &input.values)).collect::<Vec<_>>(),
            (self.check.is_on, self.check.tolerance, self.timeout),
            place,
        ])
    }
}

/// The names after `$` or `${`, which a shell in the command would expand.
fn shell_variables(text: &str) -> impl Iterator<Item = &str> {
    let starts = text.split('$').skip(1).map(|rest| rest.trim_start_matches('{'));
    starts.filter_map(|rest| rest.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next())
}

fn machine() -> String {
    format!("{:016x}", trimtab_sense::machine::machine_kind())
}
