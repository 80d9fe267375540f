//! A directory of recordings: its bounds, and listing and forgetting them.

use std::collections::BTreeMap;
use std::path::{self, PathBuf};

use anyhow::{Context, Result, ensure};
use trimtab_space::home::{About, Home, Recording};
use trimtab_space::model::Mode;

use super::site_names;
use super::tally::Tally;
use crate::streams::{print, say};
use crate::words::{Page, count, digits, harmless, ranges};

pub const MOST_RECORDINGS: usize = 4096;
const MOST_BYTES: u64 = 1 << 30;

pub struct Shelf(PathBuf);

impl Shelf {
    /// The path is made absolute, since the command may change directory.
    pub fn at(dir: Option<&PathBuf>) -> Result<Shelf> {
        let dir = dir.cloned().or_else(|| Some(Home::locate()?.recordings_path()));
        Ok(Shelf(path::absolute(dir.context("there is no state directory; set TRIMTAB_HOME or HOME, or give --to")?)?))
    }

    /// Starts a recording, if there is room for `wanted` more, and gives its turn.
    ///
    /// A full directory refuses, as recordings cost their owner time and only they know which are still needed.
    pub fn add(&self, about: About, wanted: usize) -> Result<(Recording, usize)> {
        let (kept, dir) = (Recording::all_in(&self.0), self.0.display());
        ensure!(
            kept.len() + wanted <= MOST_RECORDINGS && kept.iter().map(Recording::bytes).sum::<u64>() < MOST_BYTES,
            "{dir} has no room for {}: it may hold {MOST_RECORDINGS} and {} GiB. Nothing was dropped; see --list, and \
             use --forget NAME or --to DIR",
            count(wanted, "more recording"),
            MOST_BYTES >> 30
        );
        let turn = turn(kept.iter().map(|recording| &recording.about), &about);
        Ok((Recording::create(&self.0, about).with_context(|| format!("cannot record into {dir}"))?, turn))
    }

    pub fn list(&self) -> Result<()> {
        let mut programs = BTreeMap::<_, Vec<_>>::new();
        for recording in Recording::all_in(&self.0) {
            programs.entry((recording.about.program.clone(), recording.about.mode)).or_default().push(recording);
        }
        let mut page = Page::default();
        for ((program, mode), recordings) in &programs {
            let mut tally = Tally::default();
            recordings.iter().for_each(|recording| tally.add(recording));
            let mut loads: Vec<_> = recordings.iter().filter_map(|recording| recording.about.beside).collect();
            loads.sort_unstable();
            loads.dedup();
            let beside = if loads.is_empty() { String::new() } else { format!(", busy loops {}", ranges(&loads)) };
            let runs = count(recordings.len(), if *mode == Mode::Exploring { "run" } else { "watched run" });
            let frozen = if *mode == Mode::Frozen { ", frozen" } else { "" };
            let kilobytes = digits(recordings.iter().map(Recording::bytes).sum::<u64>().div_ceil(1000));
            page.line(format!("{program}: {runs}{frozen}, {tally}{beside}, {kilobytes} kB"));
        }
        if programs.is_empty() {
            page.line(format!("Nothing is recorded in {}.", self.0.display()));
        }
        print(page.finish())
    }

    pub fn forget(&self, name: &str) -> Result<()> {
        let (mut named, name) = (Recording::all_in(&self.0), trimtab_space::one_line(name));
        named.retain(|recording| recording.about.program == name);
        let name = harmless(&name);
        ensure!(!named.is_empty(), "{} has no recording of `{name}`; --list shows the names", self.0.display());
        for recording in &named {
            let _ = std::fs::remove_file(site_names::path(recording));
            recording.remove().with_context(|| format!("cannot delete {}", recording.dir.display()))?;
        }
        say(format_args!("deleted {} of {name}", count(named.len(), "recording")));
        Ok(())
    }
}

/// Counts the program's earlier runs at this load, size and team, from a start that differs for each of those.
///
/// One count over all its runs would give a load the same config every time, in a series as long as the configs.
fn turn<'a>(earlier: impl Iterator<Item = &'a About>, new: &About) -> usize {
    let conditions = |about: &About| (about.beside, about.size, about.team);
    let own = earlier.filter(|about| about.program == new.program && about.mode == new.mode);
    let all: Vec<_> = own.map(conditions).collect();
    let mut before: Vec<_> = all.iter().take_while(|&&other| other != conditions(new)).collect();
    before.sort_unstable();
    before.dedup();
    before.len() + all.iter().filter(|&&other| other == conditions(new)).count()
}
