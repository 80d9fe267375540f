//! The sentences and phrases that the text, the page and the trace share.

use trimtab_space::record::ProcessRecord;
use trimtab_space::{Config, Placement, Wait};

use super::names::file_name;
use super::ranks::SharedCpus;
use super::regions::{Region, distinct};
use super::summary::{State, Summary};
use crate::words::{count, percent, ranges, shortened, time};

/// What was run.
pub fn command(summary: &Summary) -> &str {
    let first = summary.processes.iter().map(|process| file_name(&process.program)).min();
    summary.command.as_deref().or(first).unwrap_or("unknown")
}

/// The command, and the programs that it ran if they are others.
pub fn programs(summary: &Summary, room: usize) -> String {
    let (command, programs) = (command(summary), summary.processes.iter().map(|process| file_name(&process.program)));
    match &distinct(programs)[..] {
        programs if programs.iter().all(|&name| name == command) => command.into(),
        programs => format!("{command} ({})", shortened(&programs.join(", "), room)),
    }
}

/// The run's length and processes, to follow what has been said of it.
pub fn extent(summary: &Summary) -> String {
    let (processes, mut text) = (&summary.processes, String::new());
    if !processes.is_empty() {
        text += &format!(", {} long, {}", time(summary.seconds), count(processes.len(), "process"));
    }
    let ranks = distinct(processes.iter().filter_map(|process| process.rank)).len();
    let hosts = distinct(processes.iter().map(|process| &process.host)).len();
    if ranks > 0 {
        text += &format!(" in {}", count(ranks, "rank"));
    }
    if hosts > 1 {
        text += &format!(" on {}", count(hosts, "host"));
    }
    text
}

/// What the figures leave out.
pub fn gaps(summary: &Summary) -> Vec<String> {
    let mut gaps = Vec::new();
    for (state, what) in [
        (State::Running, "still running"),
        (State::Killed, "killed, or ended by _exit or exec"),
        (State::Unknown, "unfinished on another host (killed or still running)"),
    ] {
        let number = summary.processes.iter().filter(|process| process.state == state).count();
        if number > 0 {
            gaps.push(format!("{} {what}: figures go up to the last save.", count(number, "process")));
        }
    }
    if summary.processes_left_out > 0 {
        let number = count(summary.processes_left_out, "more process");
        gaps.push(format!("Not counted, as the run had no room for more records: {number}."));
    }
    if summary.damaged_files > 0 {
        gaps.push(format!("Skipped {}.", count(summary.damaged_files, "damaged file")));
    }
    gaps
}

/// Lists of sentences on the whole run, with their titles.
pub fn remarks(summary: &Summary) -> [(&'static str, Vec<String>); 3] {
    [
        ("Ranks on the same cores", summary.shared_cpus.iter().map(sharing).collect()),
        ("Settings that limited tuning", summary.limits.clone()),
        ("Notes", summary.notes.clone()),
    ]
}

fn sharing(shared: &SharedCpus) -> String {
    let SharedCpus { host, ranks, cpus, bound, members } = shared;
    let how = if *bound { "are bound to the same cores" } else { "share the same cores" };
    let advice = match (*members > cpus.len() as u64, bound) {
        (true, true) => " Give each rank its own, as with `mpirun --map-by slot:PE=N` or `srun --cpus-per-task=N`.",
        (true, false) => " Start fewer ranks on a host, or lower OMP_NUM_THREADS.",
        (false, _) => "",
    };
    let (members, number) = (count(*members, "team member"), count(cpus.len(), "CPU"));
    format!("Ranks {} on {host} {how}: {members} on {number} ({}).{advice}", ranges(ranks), ranges(cpus))
}

pub fn process(record: &ProcessRecord) -> String {
    let rank = record.rank.map(|rank| format!("rank {rank}: ")).unwrap_or_default();
    format!("{rank}{} (pid {} on {})", file_name(&record.program), record.pid, record.host)
}

/// Where a region is, to follow its name.
pub fn position(region: &Region) -> Option<String> {
    match (&region.source.file, region.source.line) {
        (Some(file), Some(line)) => Some(format!("at {}:{line}", file_name(file))),
        _ => region.source.symbol.as_ref().map(|_| format!("in {}", file_name(&region.module))),
    }
}

pub fn time_and_share(region: &Region, total: f64) -> String {
    format!("{} ({})", time(region.seconds), percent(region.seconds / total.max(f64::MIN_POSITIVE)))
}

pub fn facts(region: &Region) -> String {
    let mut facts = vec![
        format!("{} of {}", count(region.launches, "launch"), time(region.seconds / region.launches.max(1) as f64)),
        format!("team of {}", ranges(&region.members)),
    ];
    facts.extend(region.imbalance.map(|share| format!("imbalance {}", percent(share))));
    facts.extend((region.processes > 1).then(|| count(region.processes, "process")));
    facts.join(", ")
}

pub fn choices(region: &Region) -> impl ExactSizeIterator<Item = String> {
    let chosen: f64 = region.choices.iter().map(|choice| choice.launches as f64).sum();
    region.choices.iter().map(move |choice| {
        format!("{} on {}: {}", percent(choice.launches as f64 / chosen.max(1.0)), config(choice.config), choice.why)
    })
}

pub fn config(config: Config) -> String {
    let wait = match config.wait {
        Wait::Spin => "spinning",
        Wait::Yield => "yielding",
        Wait::Sleep => "sleeping",
    };
    let placement = match config.placement {
        Placement::Spread => "spread out",
        Placement::Gathered => "on one core",
    };
    let threads = count(config.threads, "thread");
    if config.threads == 1 { threads } else { format!("{threads}, {wait}, {placement}") }
}
