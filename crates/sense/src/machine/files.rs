//! Reads the kernel's small text files. `std` opens them close-on-exec, and they are closed on return.

use std::fs::File;
use std::io::Read;
use std::path::Path;

/// The whole file. Mount points and thread names need not be UTF-8.
pub(super) fn read_text(path: impl AsRef<Path>) -> Option<String> {
    Some(String::from_utf8_lossy(&std::fs::read(path).ok()?).into_owned())
}

/// The start of a file, from one read. A short path costs no allocation.
pub(super) fn read_start(path: impl AsRef<Path>, buffer: &mut [u8]) -> Option<&[u8]> {
    let len = File::open(path).ok()?.read(buffer).ok()?;
    buffer.get(..len)
}

/// As [`read_start`], for a file of plain text.
pub(super) fn read_start_text(path: impl AsRef<Path>, buffer: &mut [u8]) -> Option<&str> {
    str::from_utf8(read_start(path, buffer)?).ok()
}

/// A temporary directory holding these files.
#[cfg(test)]
pub(super) fn tree<P: AsRef<Path>, T: AsRef<[u8]>>(files: impl IntoIterator<Item = (P, T)>) -> tempfile::TempDir {
    let root = tempfile::tempdir().unwrap();
    for (path, text) in files {
        let path = root.path().join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    root
}
