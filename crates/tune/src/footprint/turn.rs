//! A lock that leaves no file behind.

use std::fs::{self, File, TryLockError};
use std::io;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use trimtab_space::home::create_private_dir;

/// Held until it is dropped, or the process dies.
pub struct Turn {
    path: PathBuf,
    _file: File,
}

impl Turn {
    /// `None` while another process has it. On a file system without locks everyone gets it.
    pub fn try_take(path: &Path) -> io::Result<Option<Turn>> {
        path.parent().map_or(Ok(()), create_private_dir)?;
        loop {
            let file = File::options().append(true).create(true).mode(0o600).open(path)?;
            if matches!(file.try_lock(), Err(TryLockError::WouldBlock)) {
                return Ok(None);
            }
            // Its last holder may have removed it since we opened it.
            let locked = file.metadata()?.ino();
            if fs::metadata(path).is_ok_and(|facts| facts.ino() == locked) {
                return Ok(Some(Turn { path: path.into(), _file: file }));
            }
        }
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}
