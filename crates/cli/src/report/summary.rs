//! Everything a report says. The JSON report is this, as it stands.

use std::collections::BTreeSet;
use std::time::UNIX_EPOCH;

use rustix::time::{ClockId, clock_gettime};
use serde::Serialize;
use trimtab_space::home::{ProcessStat, ProgramKind, Run, RunId, Start};
use trimtab_space::record::ProcessRecord;

use super::ranks::{self, SharedCpus};
use super::regions::{self, Region};

#[derive(Serialize)]
pub struct Summary {
    pub run: String,
    /// The file name of the command that `trimtab run` started.
    pub command: Option<String>,
    pub state: State,
    pub started: Option<f64>,
    pub seconds: f64,
    pub regions: Vec<Region>,
    pub why_no_regions: Option<String>,
    pub limits: Vec<String>,
    pub notes: Vec<String>,
    pub shared_cpus: Vec<SharedCpus>,
    pub processes: Vec<Process>,
    pub processes_left_out: u64,
    pub damaged_files: usize,
}

#[derive(Serialize)]
pub struct Process {
    pub program: String,
    pub host: String,
    pub pid: u32,
    pub rank: Option<u32>,
    pub cpus: Vec<u32>,
    pub seconds: f64,
    pub state: State,
}

/// A run is in the last of these states that any of its processes is in.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Finished,
    /// Gone without a final record.
    Killed,
    /// On another host, or without any record.
    Unknown,
    Running,
}

pub fn summarise(id: RunId, run: &Run) -> Summary {
    let records = &run.records;
    let sentences = |of: fn(&ProcessRecord) -> &Vec<String>| {
        let mut seen = BTreeSet::new();
        records.iter().flat_map(of).filter(|sentence| seen.insert(*sentence)).cloned().collect::<Vec<_>>()
    };
    let (regions, unnamed) = regions::merge(records);
    let mut notes = sentences(|record| &record.notes);
    let why_no_regions = regions.is_empty().then(|| why_no_regions(run, !notes.is_empty()));
    notes.extend(unnamed);

    let processes: Vec<_> = records.iter().map(process).collect();
    let starts = records.iter().map(|record| record.started).chain(run.start.iter().map(|start| start.started));
    let started = starts.reduce(f64::min);
    let ended = records.iter().map(|record| record.started + record.seconds).reduce(f64::max);
    Summary {
        run: id.to_string(),
        command: run.start.as_ref().map(|start| start.program.clone()),
        state: processes.iter().map(|process| process.state).max().unwrap_or(State::Unknown),
        started,
        seconds: started.zip(ended).map_or(0.0, |(started, ended)| ended - started),
        regions,
        why_no_regions,
        limits: sentences(|record| &record.limits),
        notes,
        shared_cpus: ranks::shared_cpus(records),
        processes,
        processes_left_out: run.left_out,
        damaged_files: run.damaged,
    }
}

fn process(record: &ProcessRecord) -> Process {
    let state = match record {
        _ if record.finished => State::Finished,
        _ if rustix::system::uname().nodename().to_bytes() != record.host.as_bytes() => State::Unknown,
        _ if is_alive(record) => State::Running,
        _ => State::Killed,
    };
    let ProcessRecord { program, host, cpus, .. } = record;
    let (program, host, cpus) = (program.clone(), host.clone(), cpus.clone());
    Process { program, host, pid: record.pid, rank: record.rank, cpus, seconds: record.seconds, state }
}

/// A process that began after the record did has only been given the same id.
fn is_alive(record: &ProcessRecord) -> bool {
    const CLOCK_SLACK: f64 = 2.0;
    let booted =
        UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64() - clock_gettime(ClockId::Boottime).tv_sec as f64;
    ProcessStat::of(record.pid).is_some_and(|stat| {
        let began = booted + stat.start_ticks as f64 / rustix::param::clock_ticks_per_second() as f64;
        !stat.exited && began <= record.started + CLOCK_SLACK
    })
}

fn why_no_regions(run: &Run, noted: bool) -> String {
    if noted {
        return "The runtime left notes on why.".into();
    }
    if run.damaged > 0 {
        return "Its records could not be read.".into();
    }
    let Some(Start { program, kind, .. }) = &run.start else { return "No process opened one.".into() };
    let why = match kind {
        ProgramKind::Static => "is statically linked, so nothing can be preloaded into it. Link it without -static.",
        ProgramKind::StaticRuntime => {
            "has its OpenMP runtime statically linked in, where it cannot be replaced. Link the shared libgomp."
        }
        ProgramKind::Privileged => "is setuid, setgid or has capabilities, so the loader preloads nothing into it.",
        ProgramKind::Foreign => "is built for another architecture or C library, so it ran untouched.",
        ProgramKind::OpenMp => {
            "links an OpenMP runtime, but has opened no parallel region or was killed before its first record."
        }
        ProgramKind::NoOpenMp | ProgramKind::Unknown => {
            "and what it started seem not to use OpenMP. A runtime that is statically linked, or loaded with \
             RTLD_DEEPBIND, cannot be replaced; nor can that of a process whose LD_PRELOAD was cleared."
        }
    };
    format!("{program} {why}")
}
