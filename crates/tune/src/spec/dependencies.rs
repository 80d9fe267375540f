//! The files that may bear on the trials.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::Spec;
use super::named::Role;
use crate::footprint::Kind;
use crate::programs::{is_code, is_executable, named_in, parts, script_text};

/// Their files change by themselves.
const KERNEL_TREES: [&str; 3] = ["/proc", "/sys", "/dev/fd"];
/// How many scripts are searched for the files that they name.
const MOST_SCRIPTS: usize = 256;

#[derive(Clone, Copy)]
pub(super) struct Dependency {
    pub is_program: bool,
    pub kind: Kind,
}

impl Spec {
    /// Fails if writing results to `path` would destroy a file that the search uses, under whatever name.
    pub fn check_unused(&self, path: &Path) -> Result<()> {
        let inode = |path: &Path| path.metadata().ok().filter(|facts| facts.is_file()).map(|it| (it.dev(), it.ino()));
        let Some(target) = inode(path) else { return Ok(()) };
        let templates = self.recipe.templates.iter().map(|deck| deck.from.clone());
        let mut used = self.dependencies().into_keys().chain(templates).chain(self.recipe.origins.iter().cloned());
        ensure!(
            used.all(|file| inode(&file) != Some(target)),
            "the search uses {}, so results cannot be written to it: choose another name",
            path.display()
        );
        Ok(())
    }

    /// They need not exist.
    pub(super) fn dependencies(&self) -> BTreeMap<PathBuf, Dependency> {
        let recipe = &self.recipe;
        let program = |kind| Dependency { is_program: true, kind };
        let mut files = BTreeMap::new();
        let mut scripts = VecDeque::new();
        for (name, role) in self.names() {
            let on_path = self.find_program(&name).filter(|_| !name.contains('/'));
            files.extend(on_path.iter().map(|path| (path.clone(), program(self.named_kind(false)))));
            let path: PathBuf = recipe.base.join(&name).components().collect();
            let is_program = role == Role::Script || is_executable(&path);
            scripts.extend(on_path.into_iter().chain((is_program || is_code(&path)).then(|| path.clone())));
            files.entry(path).or_insert(Dependency { is_program, kind: self.named_kind(false) });
        }
        for path in self.named_by_scripts(scripts) {
            files.entry(path).or_insert(program(self.named_kind(true)));
        }
        files.extend(recipe.sources.iter().map(|path| (path.clone(), program(Kind::Source))));
        if recipe.build.is_none() && recipe.prepare.is_none() {
            files.extend(self.own_files().into_iter().map(|path| (path, program(Kind::Tuned))));
        }

        for input in 0..self.inputs.len() {
            let filling = self.steady_filling(&self.baseline, input);
            for output in recipe.outputs.iter().filter_map(|file| filling.text(file)) {
                files.remove(&recipe.base.join(output));
            }
        }
        for deck in &recipe.templates {
            files.remove(&recipe.base.join(&deck.file));
        }
        // `/dev/stdin` and its like are another file in each process.
        let is_stream = |path: &Path| path.parent() == Some(Path::new("/dev"));
        files.retain(|path, _| {
            path.to_str().is_some() && !is_stream(path) && !KERNEL_TREES.iter().any(|tree| path.starts_with(tree))
        });
        files
    }

    fn named_kind(&self, is_only_code: bool) -> Kind {
        Kind::Named { may_be_built: self.recipe.build.is_some(), is_only_code }
    }

    /// What these scripts may run or import, and so on for the scripts among that.
    fn named_by_scripts(&self, mut scripts: VecDeque<PathBuf>) -> BTreeSet<PathBuf> {
        let (mut found, mut read) = (BTreeSet::new(), BTreeSet::new());
        while let Some(script) = scripts.pop_front().filter(|_| read.len() < MOST_SCRIPTS) {
            let Some(text) = script_text(&script) else { continue };
            if !read.insert(script.canonicalize().unwrap_or_else(|_| script.clone())) {
                continue;
            }
            let named = named_in(&script, &text, &self.recipe.base);
            scripts.extend(named.iter().filter(|path| is_executable(path) || is_code(path)).cloned());
            found.extend(named);
            // The first word of a line of shell text may be a program on the PATH.
            let commands = text.lines().filter_map(|line| parts(line).find(|word| *word != "exec"));
            let commands: BTreeSet<_> = commands.filter(|word| !word.contains('/')).collect();
            found.extend(commands.into_iter().filter_map(|word| self.find_program(word)));
        }
        found
    }
}
