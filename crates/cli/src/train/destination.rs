//! The file of a trained model: where it may go, writing it and deleting it.

use std::fs::{self, Permissions};
use std::io::ErrorKind;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use trimtab_space::home::{create_private_dir, replace_file};
use trimtab_space::model::{FILE_NAME, MOST_BYTES, Model, Unreadable};

use crate::explain::source::Source;
use crate::streams::say;
use crate::words::harmless;

/// Where the model goes. This is checked before the work of training.
pub fn choose(output: Option<&Path>) -> Result<PathBuf> {
    let path = match output {
        Some(output) => named(output).with_context(|| format!("cannot write {}", output.display()))?,
        None => {
            let home = super::home()?;
            create_private_dir(home.path()).with_context(|| format!("cannot create {}", home.path().display()))?;
            home.path().join(FILE_NAME)
        }
    };
    tempfile::tempfile_in(path.parent().unwrap_or(&path))
        .with_context(|| format!("cannot write {}; name another place with -o", path.display()))?;
    Ok(path)
}

fn named(output: &Path) -> Result<PathBuf> {
    ensure!(output != Path::new("-"), "a model goes to a file, and not to standard output");
    let path = crate::output::resolve(output)?;
    if let Ok(old) = path.metadata() {
        ensure!(old.is_file(), "it is not a regular file");
        // An empty file is what `mktemp` leaves.
        ensure!(old.len() == 0 || is_model(&path), "it exists and is not a trimtab model; choose another name");
    }
    Ok(path)
}

/// A damaged one counts, and so does one of another version.
fn is_model(path: &Path) -> bool {
    Model::read(path).err().is_none_or(|why| {
        matches!(why.downcast_ref(), Some(Unreadable::Damaged | Unreadable::Version | Unreadable::Line(_)))
    })
}

pub fn save(model: &Model, path: &Path) -> Result<()> {
    let text = model.to_string();
    ensure!(text.len() <= MOST_BYTES, "{}; train on fewer programs, or with --general", Unreadable::TooLarge);
    // Models are made to be shared.
    let permissions = path.metadata().map_or(Permissions::from_mode(0o644), |old| old.permissions());
    Ok(replace_file(path, text.as_bytes(), |file| file.set_permissions(permissions).and_then(|()| file.sync_all()))?)
}

/// Whether a run started from here would use the model at `path`.
pub fn is_in_use(path: &Path) -> bool {
    let Ok(Source::File(used)) = Source::in_use() else { return false };
    fs::canonicalize(used).is_ok_and(|used| fs::canonicalize(path).is_ok_and(|path| path == used))
}

/// Deletes the state directory's model.
pub fn forget() -> Result<()> {
    let path = super::home()?.path().join(FILE_NAME);
    match fs::remove_file(&path) {
        Err(error) if error.kind() == ErrorKind::NotFound => bail!("there is no trained model at {}", path.display()),
        removed => removed.with_context(|| format!("cannot delete {}", path.display()))?,
    }
    say(harmless(&format!("deleted {}; the recordings stay", path.display())));
    Ok(())
}
