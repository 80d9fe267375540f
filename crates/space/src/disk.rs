//! Private files that are whole or absent.

use std::fs::{self, DirBuilder, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::Path;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::UNIX_EPOCH;

/// How the name of a file that is not yet whole begins.
pub const TEMPORARY: &str = ".trimtab-part-";

/// Creates a directory and its missing parents, for their owner alone.
pub fn create_private_dir(dir: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(dir)
}

/// Replaces a file in one step, or leaves everything as it was. `finish` sees the new file before anyone else can.
pub fn replace_file(path: &Path, bytes: &[u8], finish: impl FnOnce(&fs::File) -> io::Result<()>) -> io::Result<()> {
    static SERIAL: AtomicU32 = AtomicU32::new(0);

    check_size_limit(bytes.len() as u64)?;
    // Hosts that share a directory can have equal pids, hence the time.
    let time = UNIX_EPOCH.elapsed().unwrap_or_default().subsec_nanos();
    let serial = SERIAL.fetch_add(1, Ordering::Relaxed);
    let temporary = path.with_file_name(format!("{TEMPORARY}{}-{serial}-{time}", std::process::id()));
    let mut file = OpenOptions::new().write(true).create_new(true).mode(0o600).open(&temporary)?;
    let written = file.write_all(bytes).and_then(|()| finish(&file));
    drop(file);
    written.and_then(|()| fs::rename(&temporary, path)).inspect_err(|_| {
        let _ = fs::remove_file(&temporary);
    })
}

/// Writing past `ulimit -f` raises SIGXFSZ, which would kill the user's program.
pub(crate) fn check_size_limit(size: u64) -> io::Result<()> {
    let mut limit = libc::rlimit64 { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: `limit` is valid for the write.
    let known = unsafe { libc::getrlimit64(libc::RLIMIT_FSIZE, &mut limit) } == 0;
    if known && size <= limit.rlim_cur { Ok(()) } else { Err(ErrorKind::FileTooLarge.into()) }
}
