//! Files that the user names for a command's result.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::NamedTempFile;

/// The file that writing to `path` would make or replace, by its real name.
pub fn resolve(path: &Path) -> Result<PathBuf> {
    if let Ok(existing) = fs::canonicalize(path) {
        return Ok(existing);
    }
    ensure!(!path.as_os_str().as_encoded_bytes().ends_with(b"/"), "there is no such directory");
    let path = std::path::absolute(path)?;
    let directory = path.parent().and_then(|parent| fs::canonicalize(parent).ok()).filter(|parent| parent.is_dir());
    let (directory, name) = directory.zip(path.file_name()).context("there is no such directory")?;
    Ok(directory.join(name))
}

/// Replaces a file whole or not at all, with a private one. A pipe or a device is written as it is.
pub fn write(path: &Path, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let fill = |file: &File| -> Result<()> {
        let mut out = BufWriter::new(file);
        write(&mut out)?;
        Ok(out.flush()?)
    };
    if fs::metadata(path).is_ok_and(|metadata| !metadata.is_file()) {
        return fill(&File::options().write(true).open(path)?);
    }
    let path = resolve(path)?;
    let file = NamedTempFile::new_in(path.parent().unwrap_or(&path))?;
    fill(file.as_file())?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    Ok(())
}
