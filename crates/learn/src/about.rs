//! The facts that a model carries for people.

use std::collections::BTreeSet;

use trimtab_sense::counters::Event;

use crate::cases::Case;
use crate::train::{DEFAULT, Training};

const MOST_NAMED: usize = 8;

/// What `training` came to, as names and sentences.
pub fn facts(training: &Training, cases: &[&Case]) -> Vec<(String, String)> {
    let mut facts = Vec::new();
    let mut add = |name: &str, fact: String| facts.push((name.to_string(), fact));
    let programs: BTreeSet<_> = cases.iter().map(|case| &*case.program).collect();
    let mut named: Vec<_> = programs.iter().take(MOST_NAMED).map(|name| name.to_string()).collect();
    named.extend((programs.len() > MOST_NAMED).then(|| format!("and {} more", programs.len() - MOST_NAMED)));

    let no_rules = if training.kept == DEFAULT { format!(" ({})", training.why_default()) } else { String::new() };
    add("method", format!("{}{no_rules}", training.kept));
    add("programs", named.join(", "));
    add("cases", cases.len().to_string());
    add("counters", counters(cases).into());
    add("scored", training.left_out.phrase().into());
    let (kept, rivals): (Vec<_>, Vec<_>) = training.candidates.iter().partition(|scores| scores.name == training.kept);
    for scores in kept {
        add("score", scores.overall.to_string());
        scores.loads.iter().for_each(|load| add(&format!("score-beside-{}", load.beside), load.stages.to_string()));
    }
    rivals.iter().for_each(|scores| add(&format!("rival-{}", scores.name), scores.overall.to_string()));
    add("rival-fixed", format!("{} (always {})", training.fixed.overall, training.fixed.name));
    if let Some(recognition) = training.recognition {
        let (right, cases) = (recognition.right, recognition.cases);
        add("recognition", format!("{right} of {cases} held-out cases, from the builds that were recorded"));
    }
    facts
}

fn counters(cases: &[&Case]) -> &'static str {
    let names = cases.iter().flat_map(|case| &case.extras).filter_map(|(name, _)| name.strip_prefix("counter:"));
    match names.filter_map(Event::from_name).map(Event::is_hardware).max() {
        Some(true) => "hardware counters were recorded",
        Some(false) => "no hardware counters were there, only software events and code features",
        None => "no counters were recorded, only code features",
    }
}
