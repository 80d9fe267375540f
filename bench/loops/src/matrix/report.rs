//! The matrix as a table, and how it stands against the targets.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};

use super::contestant::Contestant;
use super::race::{Entry, best_peer};
use crate::measure::stats::geometric_mean;
use crate::peers::{Grain, all_threads};
use crate::table;

/// A cell is behind when it misses both of these.
const LEAST_SPEEDUP: f64 = 0.95;
const MOST_NANOS_BEHIND: f64 = 10.0;

pub struct Cell {
    pub kernel: String,
    pub size: usize,
    pub load: usize,
    pub entries: Vec<Entry>,
}

impl Cell {
    fn label(&self) -> String {
        format!("{} {:e}, load {}", self.kernel, self.size, self.load)
    }

    fn nanos(&self, who: Contestant) -> Option<f64> {
        self.entries.iter().find(|entry| entry.who == who)?.nanos()
    }

    fn over_rayon(&self) -> Option<f64> {
        Some(self.nanos(Contestant::Rayon)? / self.nanos(Contestant::Trimtab)?)
    }

    fn over_best_peer(&self) -> Option<f64> {
        Some(best_peer(&self.entries)?.1 / self.nanos(Contestant::Trimtab)?)
    }

    fn shortfall(&self) -> Option<String> {
        let (peer, peer_nanos) = best_peer(&self.entries)?;
        let (speedup, behind) = (self.over_best_peer()?, self.nanos(Contestant::Trimtab)? - peer_nanos);
        (speedup < LEAST_SPEEDUP && behind > MOST_NANOS_BEHIND)
            .then(|| format!("{}: {speedup:.2}x, {behind:.0} ns behind {}", self.label(), table::name(peer)))
    }
}

pub struct Report {
    cells: Vec<Cell>,
}

impl Report {
    pub fn begin(entrants: &[Contestant]) -> Report {
        println!("Nanoseconds per launch on {} cores, with the best grain in brackets.", all_threads());
        println!("Above 1x, trimtab is the faster.\n");
        let mut titles = ["kernel", "size", "load"].map(String::from).to_vec();
        titles.extend(entrants.iter().copied().map(table::name));
        titles.extend(["best peer", "rayon / trimtab", "best peer / trimtab"].map(String::from));
        table::header(&titles);
        Report { cells: Vec::new() }
    }

    pub fn add(&mut self, cell: Cell) {
        let mut row = vec![cell.kernel.clone(), format!("{:e}", cell.size), cell.load.to_string()];
        row.extend(cell.entries.iter().map(describe));
        row.push(best_peer(&cell.entries).map_or("-".into(), |(who, _)| table::name(who)));
        row.extend([cell.over_rayon(), cell.over_best_peer()].map(times));
        table::row(&row);
        self.cells.push(cell);
    }

    pub fn finish(self) -> Result<()> {
        self.print_means();
        let shortfalls: Vec<_> = self.cells.iter().filter_map(Cell::shortfall).collect();
        println!("\nCells below {LEAST_SPEEDUP}x and over {MOST_NANOS_BEHIND} ns behind: {}", shortfalls.len());
        shortfalls.iter().for_each(|shortfall| println!("- {shortfall}"));

        let mut failures = Vec::new();
        for cell in &self.cells {
            failures.extend(cell.entries.iter().filter_map(|entry| {
                Some(format!("{} on {}: {}", table::name(entry.who), cell.label(), entry.failure.as_ref()?))
            }));
        }
        ensure!(failures.is_empty(), "some contestants failed\n{}", failures.join("\n"));
        Ok(())
    }

    fn print_means(&self) {
        let print = |title: String, cells: Vec<&Cell>| {
            let [rayon, best] = [Cell::over_rayon, Cell::over_best_peer].map(|speedup| {
                let speedups: Vec<_> = cells.iter().copied().filter_map(speedup).collect();
                times((!speedups.is_empty()).then(|| geometric_mean(&speedups)))
            });
            table::row(&[title, rayon, best]);
        };
        println!();
        table::header(&["geometric mean", "rayon / trimtab", "best peer / trimtab"]);
        for cells in self.cells.chunk_by(|a, b| a.kernel == b.kernel) {
            print(cells[0].kernel.clone(), cells.iter().collect());
        }
        for load in self.cells.iter().map(|cell| cell.load).collect::<BTreeSet<_>>() {
            print(format!("load {load}"), self.cells.iter().filter(|cell| cell.load == load).collect());
        }
        print(format!("all {} cells", self.cells.len()), self.cells.iter().collect());
    }
}

fn times(speedup: Option<f64>) -> String {
    speedup.map_or("-".into(), |speedup| format!("{speedup:.2}x"))
}

fn describe(entry: &Entry) -> String {
    let Some(time) = entry.nanos().map(table::nanos) else { return "failed".into() };
    match entry.grain {
        _ if !entry.who.is_tuned_by_pilot() => time,
        Grain::Even => format!("{time} (even)"),
        Grain::Items(count) => format!("{time} ({count})"),
    }
}
