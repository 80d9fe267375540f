//! The last run: where its time went, and what was chosen.

use super::axis::{Axis, Unit};
use super::palette::Palette;
use super::parts::{Bar, Block, Drawing, Figure, LONGEST_NAME, Missing, Section, Stretch};
use super::{Sources, moment};
use crate::report::regions::Region;
use crate::report::summary::Summary;
use crate::report::wording;
use crate::words::{count, digits, percent, shortened, time};

/// How many regions are in sight, and how many are on the page.
const OPEN: usize = 10;
const MOST: usize = 100;
const MOST_DETAILS: usize = 8;
const MOST_NOTES: usize = 16;

pub fn section(sources: &Sources) -> Result<Section, Missing> {
    let summary = match sources.run {
        Some(run) => &run.summary,
        None => &sources.regions_run()?.summary,
    };
    let started = summary.started.map(|at| format!(", started {}", moment((at * 1e3) as u64))).unwrap_or_default();
    let about = format!("Last run: {}{started}{}.", wording::programs(summary, LONGEST_NAME), wording::extent(summary));
    let mut blocks = vec![Block::Text(about)];
    blocks.extend(wording::gaps(summary).into_iter().map(Block::Text));
    let gist = match &summary.why_no_regions {
        Some(why) => {
            blocks.push(Block::Text(format!("No OpenMP region was seen. {why}")));
            "The last run showed no OpenMP region.".into()
        }
        None => add_regions(&mut blocks, summary, sources.all),
    };
    for (title, sentences) in wording::remarks(summary).into_iter().filter(|(_, sentences)| !sentences.is_empty()) {
        blocks.push(Block::Notes(title.into(), cut(sentences, if sources.all { usize::MAX } else { MOST_NOTES })));
    }
    Ok(Section { programs: vec![wording::command(summary).into()], gist, blocks })
}

/// Returns the gist.
fn add_regions(blocks: &mut Vec<Block>, summary: &Summary, all: bool) -> String {
    let (regions, palette) = (&summary.regions, Palette::of(&summary.regions));
    let seconds = |regions: &[Region]| regions.iter().map(|region| region.seconds).sum::<f64>();
    let total = seconds(regions);
    let launches = regions.iter().fold(0, |sum: u64, region| sum.saturating_add(region.launches));
    let choices = || regions.iter().flat_map(|region| &region.choices);
    let alone: f64 = choices().filter(|choice| choice.config.threads == 1).map(|choice| choice.launches as f64).sum();
    let alone = percent(alone / choices().map(|choice| choice.launches as f64).sum::<f64>().max(1.0) + 0.0);
    let summed = if summary.processes.len() > 1 { ", summed over processes" } else { "" };
    blocks.push(Block::Tiles(vec![
        (time(total), format!("in parallel regions{summed}")),
        (digits(regions.len()), "regions".into()),
        (digits(launches), "launches".into()),
        (alone.clone(), "of launches on one thread".into()),
    ]));

    let figure = |title: &str, regions: &[Region]| {
        let axis = Axis::up_to("", Unit::Seconds, regions[0].seconds);
        let bars = regions.iter().map(|region| bar(region, total, &axis, &palette, all)).collect();
        let caption = "A bar is a region's wall time, divided as its launches were among the choices. Open a row for \
                       the reasons.";
        let legend = palette.legend(regions.iter().flat_map(|region| &region.choices).map(|choice| choice.config));
        Block::Figure(Figure::new(title, caption, legend, Drawing::Bars { axis: Some(axis), bars }))
    };
    let (shown, rest) = regions.split_at(regions.len().min(if all { usize::MAX } else { MOST }));
    let (open, folded) = shown.split_at(shown.len().min(OPEN));
    blocks.push(figure("The regions that took longest", open));
    if !folded.is_empty() {
        let line = format!("{}, which took {}", count(folded.len(), "more region"), time(seconds(folded)));
        blocks.push(Block::Fold(line, vec![figure("On a scale of their own", folded)]));
    }
    if !rest.is_empty() {
        let number = count(rest.len(), "further region");
        blocks.push(Block::Text(format!("{number} took {}; --all shows them.", time(seconds(rest)))));
    }
    format!(
        "{} ran for {} and spent {} in {}{summed}. The longest is {}, with {} of that. Of {}, {alone} ran on one \
         thread.",
        shortened(wording::command(summary), LONGEST_NAME),
        time(summary.seconds),
        time(total),
        count(regions.len(), "parallel region"),
        shortened(&regions[0].name, LONGEST_NAME),
        percent(regions[0].seconds / total.max(f64::MIN_POSITIVE)),
        count(launches, "launch"),
    )
}

fn bar(region: &Region, total: f64, axis: &Axis, palette: &Palette, all: bool) -> Bar {
    let shares = palette.sums(region.choices.iter().map(|choice| (choice.config, choice.launches as f64)));
    let (launches, length) = (shares.values().sum::<f64>().max(1.0), axis.place(region.seconds));
    let mut from = 0.0;
    let stretches = shares.into_iter().map(|(colour, part)| {
        let tip = format!("{} of launches on {}", percent(part / launches), palette.key(colour).name);
        let until = from + length * part / launches;
        Stretch::new(std::mem::replace(&mut from, until), until, colour, tip)
    });
    let (label, room) = (shortened(&region.name, LONGEST_NAME), if all { usize::MAX } else { MOST_DETAILS });
    let mut details = vec![wording::facts(region)];
    details.extend(cut(wording::choices(region).collect(), room));
    details.extend(cut(region.schedules.iter().map(|it| format!("Schedule: {it}")).collect(), room));
    details.extend(cut(region.not_carried.iter().map(|it| format!("Not carried: {it}")).collect(), room));
    if label != region.name {
        details.push(format!("Name: {}", shortened(&region.name, if all { usize::MAX } else { 8 * LONGEST_NAME })));
    }
    Bar {
        label,
        aside: wording::position(region).unwrap_or_default(),
        value: wording::time_and_share(region, total),
        stretches: stretches.collect(),
        mark: None,
        details,
    }
}

fn cut(mut sentences: Vec<String>, room: usize) -> Vec<String> {
    let rest = sentences.drain(room.min(sentences.len())..).count();
    sentences.extend((rest > 0).then(|| format!("and {rest} more; --all shows them")));
    sentences
}
