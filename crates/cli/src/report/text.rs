//! The report for a terminal.

use std::time::UNIX_EPOCH;

use super::regions::Region;
use super::summary::Summary;
use super::wording;
use crate::words::{Page, count, shortened, time};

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
    wording::gaps(summary).iter().for_each(|gap| page.line(gap));
    match &summary.why_no_regions {
        Some(why) => page.line(format!("No OpenMP region was seen. {why}")),
        None => regions(&mut page, summary, room),
    }
    for (title, sentences) in wording::remarks(summary) {
        if !sentences.is_empty() {
            page.gap();
            page.line(title);
            list(&mut page, "  - ", sentences.into_iter(), room.sentences);
        }
    }
    page.finish()
}

fn heading(page: &mut Page, summary: &Summary, room: &Room) {
    let mut text = format!("Last run: {}", wording::programs(summary, room.name));
    if let Some(started) = summary.started {
        let age = UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64() - started;
        text += &format!(", started {} ago", time(age.max(0.0)));
    }
    page.line(text + &wording::extent(summary));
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
    let position = wording::position(region).map(|position| format!(" {position}")).unwrap_or_default();
    page.item(&format!("{place:>2}. "), shortened(&region.name, room.name) + &position);
    page.item("    ", format!("{}, {}", wording::time_and_share(region, total), wording::facts(region)));
    list(page, "    ran          ", wording::choices(region), room.details);
    list(page, "    schedule     ", region.schedules.iter().cloned(), room.details);
    list(page, "    not carried  ", region.not_carried.iter().cloned(), room.details);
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
