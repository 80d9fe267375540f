//! Puts the embedded runtime where the loader can find it, and nobody else can change it.

use std::fs::{self, File};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, symlink};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};
use std::{env, io};

use rustix::fs::{StatVfsMountFlags, statvfs};
use rustix::process::geteuid;
use trimtab_space::home::{Home, create_private_dir, replace_file};

/// threadpoolctl knows an OpenMP runtime by the start of its file name.
pub const FILE_NAME: &str = "libgomp-trimtab.so";

static BYTES: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/runtime.so"));
const HASH: &str = env!("TRIMTAB_RUNTIME_HASH");

const MAX_COPIES: usize = 8;
const MAX_VERSIONS: usize = 256;

/// Why [`install`] can fail.
pub const NO_PLACE: &str = "found no private directory from which a library can be loaded; set TRIMTAB_HOME to one \
    that only you can write, on a file system without noexec, with no space, colon or $ in its path";

/// Returns the path of a whole copy in the first of these homes, the runtime and the temporary directory that is fit.
pub fn install<'a>(homes: impl IntoIterator<Item = &'a Home>) -> Option<PathBuf> {
    let in_home = |home: &Home| {
        create_private_dir(home.path()).ok()?;
        install_in(home.path(), "lib")
    };
    homes.into_iter().find_map(in_home).or_else(|| {
        let named = ["XDG_RUNTIME_DIR", "TMPDIR"].into_iter().filter_map(env::var_os).map(PathBuf::from);
        let own = format!("trimtab-{}", geteuid().as_raw());
        named.filter(|dir| dir.is_absolute()).chain(["/tmp".into()]).find_map(|dir| install_in(&dir, &own))
    })
}

fn install_in(parent: &Path, name: &str) -> Option<PathBuf> {
    let parent = parent.canonicalize().ok()?;
    // The loader splits LD_PRELOAD at spaces and colons, and expands `$`.
    if parent.as_os_str().as_bytes().iter().any(|byte| b" :$".contains(byte)) || !is_trusted(&parent) {
        return None;
    }
    let versions = parent.join(name);
    own_dir(&versions)?;
    if statvfs(&versions).ok()?.f_flag.contains(StatVfsMountFlags::NOEXEC) {
        return None;
    }
    let dir = versions.join(format!("{}-{HASH}", env::consts::ARCH));
    let last_use = own_dir(&dir)?.modified().ok()?;
    let path = dir.join(FILE_NAME);
    if !is_whole(&path) {
        write(&path).ok()?;
        retire_old(&versions, &path);
    } else if last_use.elapsed().is_ok_and(|age| age > Duration::from_secs(3600)) {
        let _ = File::open(&dir).and_then(|dir| dir.set_modified(SystemTime::now()));
    }
    Some(path)
}

/// Whether no other user can rename what we put in `dir`, or any directory above it.
fn is_trusted(dir: &Path) -> bool {
    const STICKY: u32 = 0o1000;
    // In a user namespace the system's files belong to an id other than 0.
    let owners = [geteuid().as_raw(), 0, fs::metadata("/").map_or(0, |meta| meta.uid())];
    let safe =
        |meta: fs::Metadata| owners.contains(&meta.uid()) && (meta.mode() & 0o022 == 0 || meta.mode() & STICKY != 0);
    dir.ancestors().all(|dir| fs::symlink_metadata(dir).is_ok_and(|meta| meta.is_dir() && safe(meta)))
}

/// Finds or creates a real directory, not a link to one, that only we can write.
fn own_dir(dir: &Path) -> Option<fs::Metadata> {
    let look = || fs::symlink_metadata(dir);
    look().or_else(|_| create_private_dir(dir).and_then(|()| look())).ok().filter(|meta| meta.is_dir() && is_own(meta))
}

fn is_own(meta: &fs::Metadata) -> bool {
    meta.uid() == geteuid().as_raw() && meta.mode() & 0o022 == 0
}

/// A whole copy bears this date. Any later write changes it, so that checking a copy seldom means reading it.
fn seal() -> SystemTime {
    let from_hash = u64::from_str_radix(HASH, 16).unwrap_or(0) % 100_000_000;
    UNIX_EPOCH + Duration::from_secs(1_000_000_000 + 2 * from_hash)
}

fn is_whole(path: &Path) -> bool {
    fs::symlink_metadata(path).is_ok_and(|meta| {
        let plausible = meta.is_file() && is_own(&meta) && meta.mode() & 0o400 != 0 && meta.len() == BYTES.len() as u64;
        plausible
            && (meta.modified().is_ok_and(|time| time == seal()) || fs::read(path).is_ok_and(|copy| copy == BYTES))
    })
}

fn write(path: &Path) -> io::Result<()> {
    replace_file(path, BYTES, |file| {
        // After a power cut, the seal must not stand on blocks that were never written.
        file.sync_data()?;
        let _ = file.set_modified(seal());
        Ok(())
    })
}

/// Turns the least recently used copies into links to `current`. A job or shell may still name any of them, and the
/// loader would complain in each of its processes if one were gone.
fn retire_old(versions: &Path, current: &Path) {
    let ours = |name: &str| {
        let hash = name.strip_prefix(env::consts::ARCH).and_then(|rest| rest.strip_prefix('-'));
        hash.is_some_and(|hash| hash != HASH && hash.len() == 16 && hash.bytes().all(|byte| byte.is_ascii_hexdigit()))
    };
    let entries = fs::read_dir(versions).into_iter().flatten().map_while(Result::ok);
    let mut others: Vec<_> = entries
        .filter(|entry| entry.file_name().to_str().is_some_and(ours))
        .filter_map(|entry| Some((entry.metadata().ok().filter(|meta| meta.is_dir())?.modified().ok()?, entry.path())))
        .collect();
    others.sort_unstable_by(|a, b| b.cmp(a));
    for (index, (last_use, dir)) in others.iter().enumerate().skip(MAX_COPIES - 1) {
        if index >= MAX_VERSIONS - 1 {
            let _ = fs::remove_dir_all(dir);
            continue;
        }
        let link = dir.join(format!(".link-{}", std::process::id()));
        if symlink(current, &link).and_then(|()| fs::rename(&link, dir.join(FILE_NAME))).is_err() {
            let _ = fs::remove_file(&link);
        }
        let _ = File::open(dir).and_then(|dir| dir.set_modified(*last_use));
    }
}
