//! Listing studies, and showing one.

use std::path::Path;

use anyhow::Result;
use serde::Serialize;
use serde_json::json;
use trimtab_store::{Ranked, Store, Study, Summary, time};

use super::args::Filter;
use super::{existing, select};
use crate::streams::{print, print_json};
use crate::tune::wording;
use crate::words::{Page, count};

const SHOWN_CONFIGS: u32 = 10;

#[derive(Serialize)]
struct Listed {
    #[serde(flatten)]
    summary: Summary,
    best: Option<Ranked>,
}

pub fn list(path: &Path, filter: &Filter, json: bool) -> Result<()> {
    let mut studies = Vec::new();
    if let Some(store) = Store::existing(path)? {
        for study in select(&store, &[], filter)? {
            studies.push(Listed { best: store.best(study.id, 1)?.pop(), summary: store.summary(study)? });
        }
    }
    if json {
        return print_json(&json!({ "studies": studies }));
    }
    let mut page = Page::default();
    let width = studies.last().map_or(0, |last| last.summary.study.id.to_string().len());
    for Listed { summary, best } in &studies {
        page.item(&format!("{:>width$}  ", summary.study.id), headline(summary));
        if let Some(best) = best {
            let lead = " ".repeat(width + 2);
            page.item(
                &lead,
                format!("best {} {}: {}", objective(&summary.study), wording::number(best.cost), settings(best)),
            );
        }
    }
    match (studies.is_empty(), filter.program.is_some() || filter.machine.is_some()) {
        (true, true) => page.line("No study matches."),
        (true, false) => page.line("The history is empty. `trimtab tune` and `trimtab history import` add to it."),
        (false, _) => {}
    }
    print(page.finish())
}

pub fn show(path: &Path, number: i64, json: bool) -> Result<()> {
    let store = existing(path)?;
    let summary = store.summary(select(&store, &[number], &Filter::default())?.remove(0))?;
    let ranking = store.best(summary.study.id, SHOWN_CONFIGS)?;
    if json {
        let mut shown = serde_json::to_value(Listed { summary, best: ranking.first().cloned() })?;
        shown["ranking"] = json!(ranking);
        return print_json(&shown);
    }
    let Study { key, about, .. } = &summary.study;
    let mut page = Page::default();
    page.item(&format!("Study {number}: "), headline(&summary));
    page.gap();
    let facts = [
        ("command", about.command.join(" ")),
        ("inputs", about.inputs.join(", ")),
        ("objectives", about.objectives.join(", ")),
        ("plugin", key.plugin.clone()),
        ("build", key.build.clone()),
        ("setup", key.setup.clone()),
    ];
    for (name, fact) in facts.iter().filter(|(_, fact)| !fact.is_empty()) {
        page.item(&format!("  {name:<12}"), fact);
    }
    page.gap();
    let order = if ranking.is_sorted_by(|a, b| a.cost <= b.cost) { "" } else { ", with those measured again first" };
    match ranking.is_empty() {
        true => page.line("No config finished on every input."),
        false => page.line(format!("Best by {}{order}:", objective(&summary.study))),
    }
    for ranked in &ranking {
        page.item(
            &format!("  {:>10}  {:>8}  ", wording::number(ranked.cost), count(ranked.runs, "run")),
            settings(ranked),
        );
    }
    print(page.finish())
}

pub fn owner(study: &Study) -> String {
    format!("{} on {}", study.key.program, study.key.machine)
}

pub fn headline(summary: &Summary) -> String {
    let failed = if summary.failed_count == 0 { String::new() } else { format!(" ({} failed)", summary.failed_count) };
    let day = &time::text(summary.last_at)[..10];
    format!("{}, {}{failed}, {day}", owner(&summary.study), count(summary.trial_count, "trial"))
}

fn objective(study: &Study) -> &str {
    study.about.objectives.first().map_or("cost", String::as_str)
}

fn settings(ranked: &Ranked) -> String {
    wording::settings(&ranked.config) + if ranked.is_baseline { " (baseline)" } else { "" }
}
