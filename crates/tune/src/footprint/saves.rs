//! Counts how often files are saved, by anyone on this machine.

use std::collections::BTreeMap;
use std::mem::MaybeUninit;
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use rustix::fs::inotify::{self, CreateFlags, ReadFlags, Reader, WatchFlags};

pub struct Saves {
    events: OwnedFd,
    /// Each file by the watch on its directory and its name there. A file's own watch would end when it is replaced.
    files: BTreeMap<(i32, Vec<u8>), PathBuf>,
}

impl Saves {
    /// `None` if there are no files, or the kernel has no watch to spare.
    pub fn start(files: &[PathBuf]) -> Option<Saves> {
        files.first()?;
        let events = inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK).ok()?;
        let watch = |path: &PathBuf| {
            let real = path.canonicalize().unwrap_or_else(|_| path.clone());
            // Equal events merge when they are adjacent, so the openings are there to keep the closings apart.
            let kinds = WatchFlags::OPEN | WatchFlags::CLOSE_WRITE | WatchFlags::MOVED_TO;
            let watch = inotify::add_watch(&events, real.parent().unwrap_or(Path::new("/")), kinds).ok()?;
            Some(((watch, real.file_name()?.as_bytes().to_vec()), path.clone()))
        };
        let files = files.iter().filter_map(watch).collect();
        Some(Saves { events, files })
    }

    /// The count of each file that could be watched. There are none if the kernel dropped an event.
    pub fn finish(self) -> BTreeMap<PathBuf, u32> {
        let mut counts: BTreeMap<_, _> = self.files.values().map(|path| (path.clone(), 0)).collect();
        let mut buffer = [MaybeUninit::uninit(); 4096];
        let mut reader = Reader::new(&self.events, &mut buffer);
        while let Ok(event) = reader.next() {
            if event.events().contains(ReadFlags::QUEUE_OVERFLOW) {
                return BTreeMap::new();
            }
            let name = event.file_name().filter(|_| !event.events().contains(ReadFlags::OPEN));
            if let Some(path) = name.and_then(|name| self.files.get(&(event.wd(), name.to_bytes().to_vec()))) {
                *counts.entry(path.clone()).or_default() += 1;
            }
        }
        counts
    }
}
