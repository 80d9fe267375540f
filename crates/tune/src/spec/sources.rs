//! The files that a program is made from.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use walkdir::{DirEntry, WalkDir};

use crate::programs::is_code;

const MOST_ENTRIES: usize = 50_000;
/// A directory with one of these holds what a build made.
const BUILD_MARKS: [&str; 3] = ["CMakeCache.txt", "CACHEDIR.TAG", "pyvenv.cfg"];

/// The files that paths and patterns name. A directory stands for the source code in it, since a build may add to it.
pub fn declared(base: &Path, patterns: &[String]) -> Result<BTreeSet<PathBuf>> {
    let mut files = BTreeSet::new();
    for pattern in patterns {
        let mut paths = vec![base.join(pattern)];
        if !paths[0].exists() {
            let whole = Path::new(&glob::Pattern::escape(&base.to_string_lossy())).join(pattern);
            let matches = glob::glob(&whole.to_string_lossy()).with_context(|| format!("the source `{pattern}`"))?;
            paths = matches.flatten().take(MOST_ENTRIES + 1).collect();
        }
        ensure!(paths.len() <= MOST_ENTRIES, "the source `{pattern}` matches more than {MOST_ENTRIES} files");
        let mut found = BTreeSet::new();
        for path in paths {
            found.extend(if path.is_dir() { code_under(&path)? } else { [path].into() });
        }
        ensure!(!found.is_empty(), "the source `{pattern}` names no file or source code in {}", base.display());
        files.extend(found);
    }
    Ok(files)
}

/// The source code and build files in a tree.
pub fn code_under(root: &Path) -> Result<BTreeSet<PathBuf>> {
    let is_skipped = |entry: &DirEntry| {
        entry.file_name().as_encoded_bytes().starts_with(b".")
            || (entry.file_type().is_dir() && BUILD_MARKS.iter().any(|mark| entry.path().join(mark).exists()))
    };
    let walk = WalkDir::new(root).into_iter().filter_entry(|entry| entry.depth() == 0 || !is_skipped(entry));
    let paths: Vec<_> = walk.flatten().take(MOST_ENTRIES + 1).map(DirEntry::into_path).collect();
    ensure!(paths.len() <= MOST_ENTRIES, "{} has more than {MOST_ENTRIES} files; name the sources", root.display());
    Ok(paths.into_iter().filter(|path| is_code(path) && path.is_file()).collect())
}
