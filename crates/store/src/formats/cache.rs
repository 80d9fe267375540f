//! Kernel Tuner's cache files.

use anyhow::{Context, Result, bail};
use serde_json::{Map, Value as Json};
use trimtab_space::params::Outcome;

use super::document::{Document, part};
use super::{Measured, parameter_value};
use crate::{Trial, time};

/// The time that old versions give a config that failed.
const FAILED_TIME: f64 = 1e20;

pub fn read(document: Document<'_>) -> Result<Measured<'_>> {
    Ok(Measured {
        program: document.get("kernel_name")?,
        machine: document.get("device_name")?,
        names: document.get("tune_params_keys")?,
        // Every entry has a time, while a cache does not say whether its own objective should be high or low.
        objectives: vec!["time".into()],
        is_unclosed: document.is_unclosed,
        entries: document.cache.unwrap_or_default(),
        decode: Box::new(decode),
    })
}

fn decode(cache: &Measured, entry: &str) -> Result<Trial> {
    let entry: Map<String, Json> = part(entry)?;
    let get = |name: &str| entry.get(name).with_context(|| format!("it has no {name:?}"));
    let config = cache.names.iter().map(|name| Ok((name.clone(), parameter_value(get(name)?))));
    // A config that failed may have the reason in place of its objective, and no time.
    let reason = entry.values().find(|value| value.as_str().is_some_and(is_failure));
    let time = reason.map_or_else(|| get("time"), Ok)?;
    let outcome = match (time.as_f64(), time.as_str()) {
        (Some(time), _) if time < FAILED_TIME => Outcome::Costs(vec![time]),
        (_, Some("InvalidConfig")) => Outcome::Excluded,
        (None, _) if reason.is_none() => bail!("its time {time} is neither a number nor a kind of failure"),
        _ => Outcome::Failed,
    };
    Ok(Trial {
        note: time.as_str().map(Into::into),
        seconds: entry.get("benchmark_time").and_then(Json::as_f64).unwrap_or(0.0) / 1e3,
        at: entry.get("timestamp").and_then(Json::as_str).and_then(time::parse).unwrap_or(0),
        ..Trial::new(config.collect::<Result<_>>()?, outcome)
    })
}

pub fn is_failure(word: &str) -> bool {
    ["InvalidConfig", "CompilationFailedConfig", "RuntimeFailedConfig", "ErrorConfig"].contains(&word)
}
