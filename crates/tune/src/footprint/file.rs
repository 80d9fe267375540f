//! Whether the changes to one file are the trials' own.
//!
//! They are if they all happen during runs, every run of the baseline on some input makes one, and runs save the
//! file equally often, only add to its end, or replace it unread. An edit by anyone else breaks one of these habits, or
//! cannot matter.

use std::collections::BTreeMap;
use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::diary::{Change, Diary, Run, Stamp};
use crate::digest;
use crate::programs::{is_binary, is_code, is_executable};

/// What a file is to the search.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Kind {
    /// The program or script that is tuned, where no step could make it.
    Tuned,
    /// No trial writes it.
    Source,
    /// The trials may read it, or write it.
    Named {
        /// Whether they have a build step.
        may_be_built: bool,
        /// It counts only while it is a program or source code.
        is_only_code: bool,
    },
}

impl Kind {
    pub fn may_be_written(self) -> bool {
        matches!(self, Kind::Named { .. })
    }
}

/// What stands for a file in the key.
#[derive(Clone, Serialize, Deserialize)]
pub struct Digests {
    pub own: String,
    pub libraries: String,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Followed {
    pub path: PathBuf,
    pub kind: Kind,
    /// From before the trials.
    pub in_key: Option<Digests>,
    pub is_in_doubt: bool,
    limit: u64,
    stamp: Option<Stamp>,
    digest: Option<String>,
    has_changed: bool,
    /// It has changed in more than one run, or in a way that one run is enough to explain.
    is_established: bool,
    /// Whether runs have been seen to replace it, and never to read it first.
    is_replaced_unread: Option<bool>,
    habits: Habits,
}

/// What the runs of one sitting have shown.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Habits {
    writes: usize,
    /// For each input, whether every finished run of the baseline wrote the file.
    baselines: BTreeMap<usize, bool>,
    usual_saves: Option<u32>,
    do_saves_vary: bool,
    is_rewritten: bool,
    /// Its last change was no mere creation in the baseline's first run, as that of a cache is.
    needs_regular_writes: bool,
}

impl Habits {
    /// `is_counted` says whether the supervisor was asked for a count.
    fn note(&mut self, run: &Run, change: Option<&Change>, is_counted: bool) {
        if let Some(input) = run.baseline.filter(|_| run.is_finished || change.is_some()) {
            *self.baselines.entry(input).or_insert(true) &= change.is_some();
        }
        let Some(change) = change else { return };
        self.writes += 1;
        self.do_saves_vary |= match change.saves.map(|saves| saves.count) {
            // To make a file may take other steps than to write it again.
            _ if change.before.is_none() => false,
            None => is_counted,
            Some(saves) if run.is_finished => saves != *self.usual_saves.get_or_insert(saves),
            Some(saves) => self.usual_saves.is_some_and(|usual| saves > usual),
        };
    }
}

impl Followed {
    pub fn new(path: PathBuf, kind: Kind, limit: u64, libraries: impl Fn(&Path) -> String) -> Followed {
        let facts = facts(&path);
        let digest = digest_of(&path, facts.as_ref(), kind, limit);
        Followed {
            in_key: digest.clone().map(|own| Digests { own, libraries: libraries(&path) }),
            stamp: facts.as_ref().map(Stamp::of),
            is_in_doubt: false,
            has_changed: false,
            is_established: false,
            is_replaced_unread: None,
            habits: Habits::default(),
            path,
            kind,
            limit,
            digest,
        }
    }

    /// The same file for a new sitting, if it is as the trials left it.
    pub fn resumed(self, kind: Kind) -> Option<Followed> {
        let is_theirs = self.is_established && !self.is_in_doubt && kind == self.kind;
        is_theirs.then(|| Followed { habits: Habits::default(), ..self })
    }

    /// Whether its saves are worth counting.
    pub fn is_counted(&self) -> bool {
        !self.is_in_doubt && (self.has_changed || self.digest.is_some() && self.habits.writes > 0)
    }

    /// A build may first replace its product in a run that no tuner sees the end of.
    pub fn is_worth_remembering(&self) -> bool {
        self.is_counted() || !self.is_in_doubt && self.digest.is_some() && self.is_built()
    }

    /// Takes in the `runs` that have ended since the last look, and the file as it is now.
    pub fn look(&mut self, runs: &[Run], diary: &Diary) {
        let (is_counted, known_inputs) = (self.is_counted(), self.habits.baselines.len());
        let changes: Vec<_> = runs.iter().filter_map(|run| run.changes.get(&self.path)).collect();
        runs.iter().for_each(|run| self.habits.note(run, run.changes.get(&self.path), is_counted));

        let facts = facts(&self.path);
        let (old, new) = (self.stamp, facts.as_ref().map(Stamp::of));
        let digest =
            if new == old { self.digest.clone() } else { digest_of(&self.path, facts.as_ref(), self.kind, self.limit) };
        let is_crowded = diary.has_overlaps || diary.open_runs > 0;
        let has_only_grown = new == old || self.has_only_grown(new);
        // Judged by earlier runs, since this one may be the one that an edit fell in.
        let was_replaced_unread = self.is_replaced_unread == Some(true);
        for saves in changes.iter().filter(|change| change.before.is_some() && !is_crowded).filter_map(|it| it.saves) {
            if !saves.is_unread || !has_only_grown {
                *self.is_replaced_unread.get_or_insert(true) &= saves.is_unread;
            }
        }
        if digest != self.digest {
            let is_during_runs = match is_crowded {
                true => diary.open_runs > 0 || changes.iter().any(|change| change.after == new),
                false => changes.iter().try_fold(old, |at, it| (it.before == at).then_some(it.after)) == Some(new),
            };
            self.is_in_doubt |= !is_during_runs || !self.kind.may_be_written();
            self.habits.do_saves_vary |= is_crowded;
            self.habits.is_rewritten |= !has_only_grown;
            let is_first_chance = self.habits.baselines.len() > known_inputs;
            self.habits.needs_regular_writes = old.is_some() || !is_first_chance;
            self.has_changed = true;
        }
        (self.stamp, self.digest) = (new, digest);

        let habits = &self.habits;
        let is_plain = !habits.needs_regular_writes || self.is_built();
        let is_regular =
            habits.baselines.values().any(|&always| always) || habits.baselines.is_empty() && self.is_established;
        let keeps_its_habits = is_regular
            && (!habits.is_rewritten
                || !habits.do_saves_vary
                || was_replaced_unread && self.is_replaced_unread == Some(true));
        self.is_in_doubt |= !is_plain && !keeps_its_habits;
        self.is_established |= self.has_changed && (is_plain || habits.writes > 1);
    }

    /// A build need not write its product in every run, and it decides what is in it.
    fn is_built(&self) -> bool {
        let is_product = || is_binary(&self.path) || self.in_key.is_none() && is_executable(&self.path);
        matches!(self.kind, Kind::Named { may_be_built: true, .. }) && (self.stamp.is_none() || is_product())
    }

    fn has_only_grown(&self, new: Option<Stamp>) -> bool {
        let (Some(old), Some(new)) = (self.stamp, new) else { return self.stamp.is_none() };
        new.length > old.length
            && match old.length <= self.limit {
                true => digest::of_start(&self.path, old.length) == self.digest,
                false => new.inode == old.inode,
            }
    }
}

fn facts(path: &Path) -> Option<Metadata> {
    fs::metadata(path).ok().filter(Metadata::is_file)
}

fn digest_of(path: &Path, facts: Option<&Metadata>, kind: Kind, limit: u64) -> Option<String> {
    let counts = || !matches!(kind, Kind::Named { is_only_code: true, .. }) || is_executable(path) || is_code(path);
    facts.filter(|_| counts()).map(|facts| digest::of_file(path, facts, limit))
}
