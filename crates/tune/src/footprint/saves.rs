//! How files are saved during a run, by anyone on this machine.

use std::collections::BTreeMap;
use std::mem::MaybeUninit;
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use rustix::fs::inotify::{self, CreateFlags, ReadFlags, Reader, WatchFlags};
use serde::{Deserialize, Serialize};

/// What was seen of one file.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Saves {
    pub count: u32,
    /// The first thing done to it was to write, move or remove it.
    pub is_unread: bool,
}

pub struct SaveCounter {
    events: OwnedFd,
    /// Each file by the watch on its directory and its name there. A file's own watch ends when it is replaced.
    names: BTreeMap<(i32, Vec<u8>), PathBuf>,
    /// Each file by the watch that reports only its first use, and so does not slow the rest.
    first_uses: BTreeMap<i32, PathBuf>,
}

impl SaveCounter {
    /// `None` if there are no files, or the kernel has no watch to spare.
    pub fn start(files: &[PathBuf]) -> Option<SaveCounter> {
        files.first()?;
        let events = inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK).ok()?;
        let name = |path: &PathBuf| {
            let real = path.canonicalize().unwrap_or_else(|_| path.clone());
            // Equal events merge when they are adjacent, so the openings are there to keep the closings apart.
            let kinds = WatchFlags::OPEN | WatchFlags::CLOSE_WRITE | WatchFlags::MOVED_TO;
            let watch = inotify::add_watch(&events, real.parent().unwrap_or(Path::new("/")), kinds).ok()?;
            Some(((watch, real.file_name()?.as_bytes().to_vec()), path.clone()))
        };
        let first_use = |path: &PathBuf| {
            // A file that is read through a mapping shows only its closing.
            let reads = WatchFlags::ACCESS | WatchFlags::CLOSE;
            let writes = WatchFlags::MODIFY | WatchFlags::MOVE_SELF | WatchFlags::DELETE_SELF;
            Some((inotify::add_watch(&events, path, reads | writes | WatchFlags::ONESHOT).ok()?, path.clone()))
        };
        let (names, first_uses) =
            (files.iter().filter_map(name).collect(), files.iter().filter_map(first_use).collect());
        Some(SaveCounter { events, names, first_uses })
    }

    /// The files that could be watched. There are none if the kernel dropped an event.
    pub fn finish(mut self) -> BTreeMap<PathBuf, Saves> {
        let mut seen: BTreeMap<_, _> = self.names.values().map(|path| (path.clone(), Saves::default())).collect();
        let mut buffer = [MaybeUninit::uninit(); 4096];
        let mut reader = Reader::new(&self.events, &mut buffer);
        while let Ok(event) = reader.next() {
            let kind = event.events();
            if kind.contains(ReadFlags::QUEUE_OVERFLOW) {
                return BTreeMap::new();
            }
            if let Some(saves) = self.first_uses.remove(&event.wd()).and_then(|path| seen.get_mut(&path)) {
                saves.is_unread = kind.intersects(ReadFlags::MODIFY | ReadFlags::MOVE_SELF | ReadFlags::DELETE_SELF);
            }
            let name = event.file_name().filter(|_| !kind.contains(ReadFlags::OPEN));
            let path = name.and_then(|name| self.names.get(&(event.wd(), name.to_bytes().to_vec())));
            if let Some(saves) = path.and_then(|path| seen.get_mut(path)) {
                saves.count += 1;
            }
        }
        seen
    }
}
