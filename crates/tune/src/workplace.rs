//! A job's directory and files. What was there before the job is there again after it.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, ensure};

use crate::job::{Job, Output};
use crate::recorder::Recorder;

/// Dropping it removes the directory if it made that, and otherwise puts back the files that it set aside.
pub(crate) struct Workplace {
    directory: PathBuf,
    /// The directory, if we made it. Held open, it keeps its inode number to itself.
    made: Option<File>,
    templates: Vec<PathBuf>,
    /// Where each file was, and where it is.
    aside: Vec<(PathBuf, PathBuf)>,
}

impl Workplace {
    /// Makes the directory if the job is to own it, and writes the job's files.
    pub fn open(job: &Job) -> anyhow::Result<Workplace> {
        let directory = std::path::absolute(Path::new(".").join(&job.directory))?;
        if job.owns_directory {
            let made = directory.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::create_dir(&directory));
            made.with_context(|| format!("cannot make the directory {}", directory.display()))?;
        }
        ensure!(directory.is_dir(), "there is no directory {}", directory.display());
        let made = job.owns_directory.then(|| File::open(&directory)).transpose()?;
        let mut place = Workplace { directory, made, templates: Vec::new(), aside: Vec::new() };
        for (name, text) in &job.files {
            place.write(name, text).with_context(|| format!("cannot write {}", name.display()))?;
        }
        Ok(place)
    }

    pub fn directory(&self) -> &Path {
        &self.directory
    }

    /// Moves away what an earlier run left under an output file's name.
    pub fn clear(&mut self, name: &Path) -> anyhow::Result<()> {
        let path = self.resolve(name);
        if !self.templates.contains(&path) {
            self.set_aside(&path).with_context(|| format!("cannot use {} as an output file", name.display()))?;
        }
        Ok(())
    }

    /// An output file, unless it is missing.
    pub fn read(&self, name: &Path) -> anyhow::Result<Option<Output>> {
        let path = self.directory.join(name);
        let read = || {
            if !is_file(&path)? {
                return Ok(None);
            }
            let mut recorder = Recorder::default();
            io::copy(&mut File::open(&path)?, &mut recorder)?;
            anyhow::Ok(Some(recorder.finish()))
        };
        read().with_context(|| format!("cannot read the output file {}", name.display()))
    }

    fn write(&mut self, name: &Path, text: &str) -> anyhow::Result<()> {
        let path = self.resolve(name);
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        let permissions = fs::metadata(&path).map(|old| old.permissions());
        self.set_aside(&path)?;
        fs::write(&path, text)?;
        match permissions {
            Ok(old) => fs::set_permissions(&path, old)?,
            Err(_) if text.starts_with("#!") => {
                let mode = fs::metadata(&path)?.permissions().mode();
                fs::set_permissions(&path, PermissionsExt::from_mode(mode | 0o100))?;
            }
            Err(_) => {}
        }
        self.templates.push(self.resolve(name));
        Ok(())
    }

    /// Follows links, so that they stay as they are.
    fn resolve(&self, name: &Path) -> PathBuf {
        let path = self.directory.join(name);
        path.canonicalize().unwrap_or(path)
    }

    fn set_aside(&mut self, path: &Path) -> anyhow::Result<()> {
        if let (true, Some(directory), Some(name)) = (is_file(path)?, path.parent(), path.file_name()) {
            // Hidden from `*`, and under a new name, so that one left by a power cut is never overwritten.
            let prefix = format!(".{:.50}.before-trimtab-", name.to_string_lossy());
            let spare = tempfile::Builder::new().prefix(&prefix).tempfile_in(directory)?.into_temp_path();
            fs::rename(path, &spare)?;
            self.aside.push((path.into(), spare.keep()?));
        }
        Ok(())
    }
}

impl Drop for Workplace {
    fn drop(&mut self) {
        for (path, spare) in self.aside.iter().rev() {
            if fs::rename(spare, path).is_ok() && self.templates.contains(path) {
                // Otherwise `make` would hold what was built from the trial's version to be up to date.
                let _ = File::open(path).and_then(|file| file.set_modified(SystemTime::now()));
            }
        }
        // While a node was cut off, another attempt at the job may have made the directory anew.
        let inode = |about: io::Result<fs::Metadata>| about.ok().map(|about| (about.dev(), about.ino()));
        if self.made.as_ref().is_some_and(|made| inode(made.metadata()) == inode(self.directory.symlink_metadata())) {
            let _ = fs::remove_dir_all(&self.directory);
        }
    }
}

/// Whether it exists. A directory, pipe or device is an error.
fn is_file(path: &Path) -> anyhow::Result<bool> {
    match fs::metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(false),
        found => {
            ensure!(found?.is_file(), "it is not a regular file");
            Ok(true)
        }
    }
}
