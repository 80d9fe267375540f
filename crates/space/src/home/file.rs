//! Private files that are whole or absent, and the versioned JSON in them.

use std::fs::{self, DirBuilder, OpenOptions};
use std::io::{self, ErrorKind, Read, Write};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::Path;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::SystemTime;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub(super) const MAX_BYTES: usize = 1 << 20;
const VERSION: u32 = 1;
const TEMPORARY: &str = ".trimtab-part-";

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    version: u32,
    data: T,
}

/// Creates a directory and its missing parents, for their owner alone.
pub fn create_private_dir(dir: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(dir)
}

/// Replaces a file in one step, or leaves everything as it was. `finish` sees the new file before anyone else can.
pub fn replace_file(path: &Path, bytes: &[u8], finish: impl FnOnce(&fs::File) -> io::Result<()>) -> io::Result<()> {
    static SERIAL: AtomicU32 = AtomicU32::new(0);

    check_size_limit(bytes.len() as u64)?;
    // Hosts that share a directory can have equal pids, hence the time.
    let time = super::since_1970(SystemTime::now()).subsec_nanos();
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
pub(super) fn check_size_limit(size: u64) -> io::Result<()> {
    let mut limit = libc::rlimit64 { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: `limit` is valid for the write.
    let known = unsafe { libc::getrlimit64(libc::RLIMIT_FSIZE, &mut limit) } == 0;
    if known && size <= limit.rlim_cur { Ok(()) } else { Err(ErrorKind::FileTooLarge.into()) }
}

pub(super) fn is_temporary(name: &str) -> bool {
    name.starts_with(TEMPORARY)
}

/// Opens only a regular file, without following a link or waiting for the other end of a FIFO.
pub(super) fn open_regular(path: &Path, options: &mut OpenOptions) -> io::Result<(fs::File, u64)> {
    let file = options.mode(0o600).custom_flags(libc::O_NONBLOCK | libc::O_NOFOLLOW | libc::O_NOCTTY).open(path)?;
    let meta = file.metadata()?;
    if meta.is_file() { Ok((file, meta.len())) } else { Err(ErrorKind::InvalidData.into()) }
}

pub(super) fn encode(data: &impl Serialize) -> io::Result<Vec<u8>> {
    Ok(serde_json::to_vec(&Versioned { version: VERSION, data })?)
}

pub(super) fn save(path: &Path, bytes: &[u8]) -> io::Result<()> {
    if bytes.len() > MAX_BYTES {
        return Err(ErrorKind::FileTooLarge.into());
    }
    let write = || replace_file(path, bytes, |_| Ok(()));
    match (write(), path.parent()) {
        (Err(error), Some(dir)) if error.kind() == ErrorKind::NotFound => {
            create_private_dir(dir).and_then(|()| write())
        }
        (result, _) => result,
    }
}

pub(super) fn load<T: DeserializeOwned>(path: &Path) -> Option<T> {
    let (mut file, size) = open_regular(path, OpenOptions::new().read(true)).ok()?;
    let mut bytes = vec![0; usize::try_from(size).ok().filter(|&size| size <= MAX_BYTES)?];
    file.read_exact(&mut bytes).ok()?;
    let versioned: Versioned<T> = serde_json::from_slice(&bytes).ok()?;
    (versioned.version == VERSION).then_some(versioned.data)
}
