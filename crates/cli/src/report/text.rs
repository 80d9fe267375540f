//! The report for a terminal.

use std::time::UNIX_EPOCH;

use trimtab_space::{Config, Placement, Wait};

use super::names::file_name;
use super::ranks::SharedCpus;
use super::regions::{Region, distinct};
use super::summary::{State, Summary};
use crate::words::{Page, count, percent, ranges, shortened, time};

/// How much is shown.
struct Room {
    regions: usize,
    details: usize,
    sentences: usize,
    name: usize,
}

const BRIEF: Room = Room { regions: 10, details: 3, sentences: 8, name: 150 };
const ALL: Room = Room { regions: usize::MAX, details: usize::MAX, sentences: usize::MAX, name: usize::MAX };

pub fn render(summary: &Summary, all: bool) -> String {
    let room = if all { &ALL } else { &BRIEF };
    let mut page = Page::default();
    heading(&mut page, summary, room);
    gaps_in_the_record(&mut page, summary);
    match &summary.why_no_regions {
        Some(why) => page.line(format!("No OpenMP region was seen. {why}")),
        None => regions(&mut page, summary, room),
    }
    let shared: Vec<_> = summary.shared_cpus.iter().map(sharing).collect();
    for (title, sentences) in [
        ("Ranks on the same cores", &shared),
        ("Settings that limited tuning", &summary.limits),
        ("Notes", &summary.notes),
    ] {
        if !sentences.is_empty() {
            page.gap();
            page.line(title);
            list(&mut page, "  - ", sentences.iter().cloned(), room.sentences);
        }
    }
    page.finish()
}

fn heading(page: &mut Page, summary: &Summary, room: &Room) {
    let processes = &summary.processes;
    let programs = distinct(processes.iter().map(|process| file_name(&process.program)));
    let mut text =
        format!("Last run: {}", summary.command.as_deref().or(programs.first().copied()).unwrap_or("unknown"));
    if programs.len() > 1 || programs.first().is_some_and(|&name| summary.command.as_ref().is_some_and(|it| it != name))
    {
        text += &format!(" ({})", shortened(&programs.join(", "), room.name));
    }
    if let Some(started) = summary.started {
        let age = UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64() - started;
        text += &format!(", started {} ago", time(age.max(0.0)));
    }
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
    page.line(text);
}

fn gaps_in_the_record(page: &mut Page, summary: &Summary) {
    for (state, what) in [
        (State::Running, "still running"),
        (State::Killed, "killed, or ended by _exit or exec"),
        (State::Unknown, "unfinished on another host (killed or still running)"),
    ] {
        let number = summary.processes.iter().filter(|process| process.state == state).count();
        if number > 0 {
            page.line(format!("{} {what}: figures go up to the last save.", count(number, "process")));
        }
    }
    if summary.processes_left_out > 0 {
        let number = count(summary.processes_left_out, "more process");
        page.line(format!("Not counted, as the run had no room for more records: {number}."));
    }
    if summary.damaged_files > 0 {
        page.line(format!("Skipped {}.", count(summary.damaged_files, "damaged file")));
    }
}

fn regions(page: &mut Page, summary: &Summary, room: &Room) {
    let seconds = |regions: &[Region]| regions.iter().map(|region| region.seconds).sum::<f64>();
    let (all, total) = (&summary.regions, seconds(&summary.regions));
    let launches = all.iter().fold(0, |sum: u64, region| sum.saturating_add(region.launches));
    let summed = if summary.processes.len() > 1 { ", summed over processes" } else { "" };
    page.line(format!(
        "{}, {}, {}{summed}",
        count(all.len(), "parallel region"),
        count(launches, "launch"),
        time(total)
    ));

    let (shown, rest) = all.split_at(all.len().min(room.regions));
    for (index, one) in shown.iter().enumerate() {
        page.gap();
        region(page, index + 1, one, total, room);
    }
    if !rest.is_empty() {
        page.gap();
        page.line(format!("{} took {}; --all shows them.", count(rest.len(), "more region"), time(seconds(rest))));
    }
}

fn region(page: &mut Page, place: usize, region: &Region, total: f64, room: &Room) {
    let source = &region.source;
    let position = match (&source.file, source.line) {
        (Some(file), Some(line)) => format!(" at {}:{line}", file_name(file)),
        _ if source.symbol.is_some() => format!(" in {}", file_name(&region.module)),
        _ => String::new(),
    };
    page.item(&format!("{place:>2}. "), shortened(&region.name, room.name) + &position);

    let mut facts = vec![
        format!("{} ({})", time(region.seconds), percent(region.seconds / total.max(f64::MIN_POSITIVE))),
        format!("{} of {}", count(region.launches, "launch"), time(region.seconds / region.launches.max(1) as f64)),
        format!("team of {}", ranges(&region.members)),
    ];
    facts.extend(region.imbalance.map(|share| format!("imbalance {}", percent(share))));
    facts.extend((region.processes > 1).then(|| count(region.processes, "process")));
    page.item("    ", facts.join(", "));

    let chosen: f64 = region.choices.iter().map(|choice| choice.launches as f64).sum();
    let choices = region.choices.iter().map(|choice| {
        format!("{} on {}: {}", percent(choice.launches as f64 / chosen.max(1.0)), config(choice.config), choice.why)
    });
    list(page, "    ran          ", choices, room.details);
    list(page, "    schedule     ", region.schedules.iter().cloned(), room.details);
    list(page, "    not carried  ", region.not_carried.iter().cloned(), room.details);
}

fn config(config: Config) -> String {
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

fn list(page: &mut Page, lead: &str, items: impl ExactSizeIterator<Item = String>, room: usize) {
    // Saying that one item is left out takes as much room as the item.
    let shown = if items.len() <= room.saturating_add(1) { items.len() } else { room };
    let rest = items.len() - shown;
    items.take(shown).for_each(|item| page.item(lead, item));
    if rest > 0 {
        page.item(&" ".repeat(lead.len()), format!("and {rest} more; --all shows them"));
    }
}
