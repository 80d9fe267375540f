//! Conditions on features, in words and with units.

use trimtab_space::model::Feature::{self, *};
use trimtab_space::model::{Bound, Model};

use crate::words::{digits, figures, time};

fn feature(slot: u8) -> Option<Feature> {
    Feature::ALL.get(usize::from(slot)).copied()
}

/// What is said where a feature that is true or false is false, and where it is true.
fn flag(slot: u8) -> Option<[&'static str; 2]> {
    match feature(slot)? {
        OpenSchedule => Some(["the program fixes the schedule", "the schedule is open"]),
        Warm => Some(["launches are far apart", "launches follow closely"]),
        Carriable => Some(["each member needs its own thread", "fewer threads may run the team"]),
        Contended => Some(["the cores are all ours", "other work takes some cores"]),
        Starved => Some(["a core is free", "no core is free"]),
        _ => None,
    }
}

fn amount(slot: u8, value: f32) -> String {
    match feature(slot) {
        Some(WorkNs | ItemNs) => time(f64::from(value) * 1e-9),
        Some(Float | Vector | Loads | Stores | Branches | Calls | Atomics) => format!("{:.1}%", 100.0 * value),
        Some(Iterations | Operations | Instructions | Loops | Members | Cores | Free) => digits(value as u64),
        Some(_) if value.fract() != 0.0 && value < 99.0 => {
            figures(value.into()).trim_end_matches('0').trim_end_matches('.').into()
        }
        _ => value.to_string(),
    }
}

fn subject(model: &Model, slot: u8) -> &str {
    match feature(slot) {
        Some(WorkNs) => "the work",
        Some(ItemNs) => "the work of an iteration",
        Some(Crowding) => "members per free core",
        Some(Iterations) => "the iteration count",
        Some(Operations) => "iterations x instructions",
        Some(Phases) => "the count of phases",
        Some(Instructions) => "the instruction count",
        Some(Loops) => "the count of loops in the code",
        Some(Float) => "the share of floating-point instructions",
        Some(Vector) => "the share of vector instructions",
        Some(Loads) => "the share of loads",
        Some(Stores) => "the share of stores",
        Some(Branches) => "the share of branches",
        Some(Calls) => "the share of calls",
        Some(Atomics) => "the share of atomic instructions",
        Some(Members) => "the team's size",
        Some(Warm) => "the gap between launches",
        _ => model.feature_name(slot),
    }
}

/// What a feature is.
pub fn meaning(model: &Model, slot: u8) -> &'static str {
    match feature(slot) {
        Some(feature) => feature.meaning(),
        None if model.feature_name(slot).starts_with("counter:") => "events for each microsecond",
        None => "given by the application",
    }
}

/// The condition for a value up to `threshold`, and that for one above it.
pub fn sides(model: &Model, slot: u8, threshold: f32) -> [String; 2] {
    let (subject, amount) = (subject(model, slot), amount(slot, threshold));
    match flag(slot) {
        _ if threshold == f32::NEG_INFINITY => ["unknown", "known"].map(|state| format!("{subject} is {state}")),
        Some(phrases) => phrases.map(String::from),
        None => ["at most", "over"].map(|side| format!("{subject} is {side} {amount}")),
    }
}

/// The condition of being within `bound`.
pub fn within(model: &Model, &Bound { slot, least, most }: &Bound) -> String {
    let (subject, [low, high]) = (subject(model, slot), [least, most].map(|value| amount(slot, value)));
    let has_least = least.is_finite() && (least != 0.0 || feature(slot).is_none());
    match (flag(slot), has_least, most.is_finite()) {
        (Some(phrases), ..) if least == most => phrases[usize::from(least > 0.0)].into(),
        (_, true, true) => format!("{subject} is {low} to {high}"),
        (_, true, false) => format!("{subject} is at least {low}"),
        (_, false, true) => format!("{subject} is at most {high}"),
        (_, false, false) => format!("{subject} is known"),
    }
}
