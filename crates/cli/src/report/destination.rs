//! Writes a report's files, and never over what a report is made from.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use trimtab_space::home::Home;
use trimtab_space::model;

use crate::output;
use crate::streams::print;

/// Fails if writing to one of `paths` would destroy a source, or another of them.
pub fn check(paths: &[&Path], home: &Home) -> Result<()> {
    let history = trimtab_store::FILE_NAME;
    let journal = format!("{history}-journal");
    let names = [history, &journal, model::FILE_NAME, "runs", "starts", "profiles"];
    let recordings = home.recordings().into_iter().flat_map(|recording| [recording.tables(), vec![recording.dir]]);
    let sources: Vec<PathBuf> = (names.iter().map(|name| home.path().join(name)))
        .chain([home.recordings_path()])
        .chain(recordings.flatten())
        .chain(std::env::var_os(model::MODEL_VARIABLE).map(PathBuf::from))
        .filter_map(|path| output::resolve(&path).ok())
        .collect();
    let mut taken = Vec::new();
    for path in paths {
        let refusal = |why: &str| format!("cannot write {}: {why}; choose another name", path.display());
        let target = output::resolve(path).with_context(|| format!("cannot write {}", path.display()))?;
        ensure!(!sources.iter().any(|source| target.starts_with(source)), refusal("the report reads from there"));
        ensure!(!target.is_dir(), refusal("it is a directory"));
        // Names come from programs, libraries and debug files, wherever those are.
        ensure!(!is_elf(&target), refusal("it is a program or a library"));
        ensure!(!taken.contains(&target), refusal("--html and --trace both name it"));
        taken.push(target);
    }
    Ok(())
}

fn is_elf(path: &Path) -> bool {
    let mut magic = [0; 4];
    fs::metadata(path).is_ok_and(|facts| facts.is_file())
        && File::open(path).and_then(|mut file| file.read_exact(&mut magic)).is_ok()
        && magic == object::elf::ELFMAG
}

/// `-` is standard output.
pub fn write(path: &Path, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    if path == Path::new("-") {
        let mut bytes = Vec::new();
        return write(&mut bytes).and_then(|()| print(bytes));
    }
    output::write(path, write).with_context(|| format!("cannot write {}", path.display()))
}
