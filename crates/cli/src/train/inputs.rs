//! Finds the recordings.

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;

use anyhow::{Context, ensure};
use serde::Serialize;
use trimtab_learn::cases::Evidence;
use trimtab_space::home::Recording;

use crate::streams::say;
use crate::words::{count, harmless};

const HOW: &str = "make some with `trimtab record -- CMD`";

/// The recordings in `dirs`, each once, or else those of the state directory.
pub fn recordings(dirs: &[PathBuf]) -> anyhow::Result<Vec<Recording>> {
    let mut all = Vec::new();
    if dirs.is_empty() {
        let dir = super::home()?.recordings_path();
        all = under(&dir);
        ensure!(!all.is_empty(), "there is no recording in {}; {HOW}", dir.display());
    }
    for dir in dirs {
        std::fs::read_dir(dir).with_context(|| format!("cannot read the directory {}", dir.display()))?;
        let found = Recording::load(dir).map_or_else(|| under(dir), |one| vec![one]);
        ensure!(
            !found.is_empty(),
            "{} is no recording with a readable about.json, and holds none; {HOW}",
            dir.display()
        );
        all.extend(found);
    }
    let mut seen = HashSet::new();
    all.retain(|recording| seen.insert(recording.dir.canonicalize().unwrap_or_else(|_| recording.dir.clone())));
    let machines: BTreeSet<_> = all.iter().map(|recording| &recording.about.machine).collect();
    if machines.len() > 1 {
        say(format_args!(
            "the recordings are from {} of machine, whose times are mixed",
            count(machines.len(), "kind")
        ));
    }
    Ok(all)
}

/// The recordings directly in `dir`. One whose description is damaged is left out with a message.
fn under(dir: &std::path::Path) -> Vec<Recording> {
    let found = Recording::all_in(dir);
    let whole: HashSet<_> = found.iter().map(|recording| &recording.dir).collect();
    for path in std::fs::read_dir(dir).into_iter().flatten().flatten().map(|entry| entry.path()) {
        if !whole.contains(&path) && path.join("about.json").exists() {
            say(harmless(&format!("skipped {}: its about.json cannot be read", path.display())));
        }
    }
    found
}

/// How much was read.
#[derive(Serialize)]
pub struct Summary<'a> {
    pub recordings: usize,
    pub programs: usize,
    pub rows: usize,
    /// Those with several settings to compare.
    pub cases: usize,
    pub skipped: &'a [String],
}

impl<'a> Summary<'a> {
    pub fn new(recordings: &[Recording], evidence: &'a Evidence) -> Summary<'a> {
        Summary {
            recordings: recordings.len(),
            programs: recordings.iter().map(|recording| &recording.about.program).collect::<HashSet<_>>().len(),
            rows: evidence.rows,
            cases: evidence.cases.iter().filter(|case| case.has_choice()).count(),
            skipped: &evidence.skipped,
        }
    }
}
