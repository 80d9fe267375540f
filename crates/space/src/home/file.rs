//! The versioned JSON files of the state directory.

use std::fs::{self, OpenOptions};
use std::io::{self, ErrorKind, Read};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::disk::{TEMPORARY, create_private_dir, replace_file};

pub(super) const MAX_BYTES: usize = 1 << 20;
const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    version: u32,
    data: T,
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
