//! What makes two searches the same one.

use std::collections::BTreeMap;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde_json::json;
use trimtab_store::{About, Key};

use super::named::{Role, is_binary, is_executable};
use super::written::Suspicion;
use super::{Place, Spec, digest};

/// How much of one file is read, and of all together. Longer files are known by their size and time.
const FILE_BYTES: u64 = 16 << 20;
const TOTAL_BYTES: u64 = 1 << 30;
/// Inherited variables that change how a program runs. Others, such as a terminal's, must not stop a resume.
const VARIABLES: [&str; 8] =
    ["OMP_", "GOMP_", "KMP_", "MKL_", "OPENBLAS_", "LD_PRELOAD", "LD_LIBRARY_PATH", "CUDA_VISIBLE_DEVICES"];
/// Their files change by themselves.
const KERNEL_TREES: [&str; 2] = ["/proc", "/sys"];

/// How a file counts.
#[derive(Clone, Copy)]
struct Use {
    is_program: bool,
    /// `None` if no trial can have written it.
    suspicion: Option<Suspicion>,
}

impl Spec {
    /// Equal for searches whose trials are comparable. Call it before the first trial: it starts the watch for files
    /// that trials write.
    pub fn key(&self) -> Result<Key> {
        let settings = digest::of_bytes(&serde_json::to_vec(&self.settings())?);
        self.written.recall(self.recipe.memory.as_ref().map(|directory| directory.join(&settings)));
        let files = self.files();
        let limit = FILE_BYTES.min(TOTAL_BYTES / (self.names().len() + self.recipe.sources.len()).max(1) as u64);
        let (mut programs, mut data) = (Vec::new(), Vec::new());
        for (path, Use { is_program, suspicion }) in files {
            let name = path.to_string_lossy().into_owned();
            let digest = match suspicion {
                Some(suspicion) => self.written.watch(path, limit, suspicion),
                None => digest::of_path(&path, limit),
            };
            if is_program { &mut programs } else { &mut data }.extend(digest.map(|digest| (name, digest)));
        }
        // By contents alone, so that a copy of a program elsewhere is the same build.
        let programs: Vec<_> = programs.into_iter().map(|(_, digest)| digest).collect();
        Ok(Key {
            program: self.program_name(),
            machine: format!("{:016x}", trimtab_sense::machine::machine_kind()),
            plugin: "command".into(),
            build: digest::of_bytes(&serde_json::to_vec(&programs)?),
            setup: digest::of_bytes(&serde_json::to_vec(&(settings, data))?),
        })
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

    /// Fails if writing results to `path` would destroy a file that the search uses, under whatever name.
    pub fn check_unused(&self, path: &Path) -> Result<()> {
        let inode = |path: &Path| path.metadata().ok().filter(|facts| facts.is_file()).map(|it| (it.dev(), it.ino()));
        let Some(target) = inode(path) else { return Ok(()) };
        let templates = self.recipe.templates.iter().map(|deck| deck.from.clone());
        let mut used = self.files().into_keys().chain(templates).chain(self.recipe.origins.iter().cloned());
        ensure!(
            used.all(|file| inode(&file) != Some(target)),
            "the search uses {}, so results cannot be written to it: choose another name",
            path.display()
        );
        Ok(())
    }

    /// All that decides a trial's outcome, but for the contents of files.
    fn settings(&self) -> serde_json::Value {
        let recipe = &self.recipe;
        let is_weighty = |name: &str| VARIABLES.iter().any(|start| name.starts_with(start));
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
            self.objectives.iter().map(|objective| objective.name()).collect::<Vec<_>>(),
            self.inputs.iter().map(|input| (&input.name, &input.values)).collect::<Vec<_>>(),
            (self.check.is_on, self.check.tolerance, self.timeout),
            place,
        ])
    }

    /// The files that may bear on the trials, whether or not they exist.
    fn files(&self) -> BTreeMap<PathBuf, Use> {
        let recipe = &self.recipe;
        let mut files = BTreeMap::new();
        for (name, role) in self.names() {
            if let Some(path) = self.find_program(&name).filter(|_| !name.contains('/')) {
                files.insert(path, Use { is_program: true, suspicion: Some(Suspicion::Program) });
            }
            let path: PathBuf = recipe.base.join(&name).components().collect();
            let is_program = role == Role::Script || is_executable(&path);
            let suspicion = match is_program {
                true if recipe.build.is_some() && is_binary(&path) => Suspicion::Built,
                true => Suspicion::Program,
                false => Suspicion::Data,
            };
            files.entry(path).or_insert(Use { is_program, suspicion: Some(suspicion) });
        }
        // However often these change while trials run, it is the user who changes them.
        let is_made = recipe.build.is_some() || recipe.prepare.is_some();
        let own = self.own_files().into_iter().filter(|_| !is_made);
        let pinned = own.chain(recipe.sources.iter().cloned());
        files.extend(pinned.map(|path| (path, Use { is_program: true, suspicion: None })));

        for input in 0..self.inputs.len() {
            let filling = self.steady_filling(&self.baseline, input);
            for output in recipe.outputs.iter().filter_map(|file| filling.text(file)) {
                files.remove(&recipe.base.join(output));
            }
        }
        for deck in &recipe.templates {
            files.remove(&recipe.base.join(&deck.file));
        }
        files.retain(|path, _| !KERNEL_TREES.iter().any(|tree| path.starts_with(tree)));
        files
    }
}
