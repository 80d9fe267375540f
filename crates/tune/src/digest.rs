//! Hashes that are the same in every run and every build.

use std::fs::{File, Metadata};
use std::io::{self, Read};
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::Path;

use twox_hash::XxHash3_128;

const SAMPLE_BYTES: u64 = 4096;

pub fn of_bytes(bytes: &[u8]) -> String {
    format!("{:032x}", XxHash3_128::oneshot(bytes))
}

pub fn of_json(value: &serde_json::Value) -> String {
    of_bytes(value.to_string().as_bytes())
}

/// The digest that a file had when it was only `length` bytes long, if it has only grown since.
pub fn of_start(path: &Path, length: u64) -> Option<String> {
    let mut bytes = Vec::new();
    File::open(path).ok()?.take(length).read_to_end(&mut bytes).ok()?;
    Some(of_bytes(&bytes))
}

/// `None` if there is no such file.
pub fn of_path(path: &Path, limit: u64) -> Option<String> {
    path.metadata().ok().filter(Metadata::is_file).map(|facts| of_file(path, &facts, limit))
}

/// A file of up to `limit` bytes is known by its contents. A longer or unreadable one is known by its size, its time
/// of change and, if possible, three samples.
pub fn of_file(path: &Path, facts: &Metadata, limit: u64) -> String {
    let stamp = format!("{} {} {}", facts.len(), facts.mtime(), facts.mtime_nsec()).into_bytes();
    let read = || -> io::Result<Vec<u8>> {
        let (file, mut bytes) = (File::open(path)?, Vec::new());
        if facts.len() <= limit.max(SAMPLE_BYTES) {
            file.take(facts.len()).read_to_end(&mut bytes)?;
            return Ok(bytes);
        }
        let last = facts.len() - SAMPLE_BYTES;
        for offset in [0, last / 2, last] {
            let mut sample = [0; SAMPLE_BYTES as usize];
            file.read_exact_at(&mut sample, offset)?;
            bytes.extend(sample);
        }
        bytes.extend(&stamp);
        Ok(bytes)
    };
    of_bytes(&read().unwrap_or(stamp))
}

/// A number in 0..1 that looks random.
pub fn unit(seed: u64, index: u64) -> f64 {
    (XxHash3_128::oneshot_with_seed(seed, &index.to_le_bytes()) >> 75) as f64 / (1u64 << 53) as f64
}
