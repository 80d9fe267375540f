//! T4, the results format that auto-tuners share (version 1.0.0).

use std::io::Write;

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Map, Value as Json, json};
use trimtab_space::params::Outcome;

use super::document::{Document, part};
use super::{Measured, parameter_value};
use crate::{Role, Store, Study, Trial, time};

const VERSION: &str = "1.0.0";

/// What T4 has no place for. Its schema allows members of our own.
#[derive(Serialize, Deserialize)]
struct Extra {
    role: Role,
    input: String,
    note: Option<String>,
    at_least: Option<f64>,
}

/// Trials as a T4 file. `objectives` names their costs.
pub fn write(trials: &[Trial], objectives: &[String]) -> Json {
    let results: Vec<_> = trials.iter().map(|trial| result(trial, objectives)).collect();
    json!({ "schema_version": VERSION, "metadata": { "timeunit": "seconds" }, "results": results })
}

/// Writes a study as a T4 file, a trial at a time.
pub fn export(store: &Store, study: &Study, out: &mut dyn Write) -> Result<()> {
    let metadata = json!({ "timeunit": "seconds", "program": study.key.program, "machine": study.key.machine });
    write!(out, r#"{{"schema_version":"{VERSION}","metadata":{metadata},"results":["#)?;
    let mut separator = "\n";
    store.each_trial(study.id, |trial| {
        Ok(write!(out, "{}{}", std::mem::replace(&mut separator, ",\n"), result(&trial, &study.about.objectives))?)
    })?;
    Ok(writeln!(out, "\n]}}")?)
}

fn result(trial: &Trial, objectives: &[String]) -> Json {
    let (invalidity, costs, at_least) = match &trial.outcome {
        Outcome::Costs(costs) => ("correct", costs.as_slice(), None),
        Outcome::AtLeast(cost) => ("timeout", &[][..], Some(*cost)),
        Outcome::Failed => ("runtime", &[][..], None),
        Outcome::Excluded => ("constraints", &[][..], None),
    };
    let measurement = |(index, name): (usize, &String)| {
        // Kernel Tuner's words, since its readers expect a measurement in every result.
        let failure = if trial.outcome == Outcome::Excluded { "InvalidConfig" } else { "RuntimeFailedConfig" };
        json!({ "name": name, "value": costs.get(index).map_or(json!(failure), |cost| json!(cost)), "unit": "" })
    };
    let mut result = json!({
        "configuration": trial.config,
        "objectives": objectives,
        "times": { "runtimes": [trial.seconds] },
        "invalidity": invalidity,
        "correctness": u8::from(invalidity == "correct"),
        "measurements": objectives.iter().enumerate().map(measurement).collect::<Vec<_>>(),
        "trimtab": Extra { role: trial.role, input: trial.input.clone(), note: trial.note.clone(), at_least },
    });
    if trial.at != 0 {
        result["timestamp"] = time::text(trial.at).into();
    }
    result
}

#[derive(Deserialize)]
struct Entry {
    timestamp: Option<String>,
    configuration: Map<String, Json>,
    #[serde(default)]
    objectives: Vec<String>,
    #[serde(default)]
    times: Json,
    invalidity: String,
    correctness: Option<f64>,
    #[serde(default)]
    measurements: Vec<Measurement>,
    trimtab: Option<Extra>,
}

#[derive(Deserialize)]
struct Measurement {
    #[serde(default)]
    name: String,
    #[serde(default)]
    value: Json,
}

pub(super) fn read<'a>(document: &Document<'a>) -> Result<Measured<'a>> {
    if let Some(version) = document.get::<Option<String>>("schema_version")?.filter(|text| !text.starts_with("1.")) {
        bail!("it is T4 version {version:?}, and only version 1 is known");
    }
    let entries: Vec<&RawValue> = document.get("results")?;
    let readable = || entries.iter().filter_map(|entry| part::<Entry>(entry.get()).ok());
    let typical = readable().find(|entry| entry.invalidity == "correct").or_else(|| readable().next());
    let metadata: Json = document.get("metadata")?;
    let unit = match metadata["timeunit"].as_str() {
        Some("seconds") => 1.0,
        Some("microseconds") => 1e-6,
        Some("nanoseconds") => 1e-9,
        _ => 1e-3,
    };
    Ok(Measured {
        program: metadata["program"].as_str().map(Into::into),
        machine: metadata["machine"].as_str().map(Into::into),
        names: Vec::new(),
        objectives: typical.map_or_else(|| vec!["time".into()], Entry::cost_names),
        is_unclosed: false,
        entries,
        decode: Box::new(move |file, entry| part::<Entry>(entry)?.trial(&file.objectives, unit)),
    })
}

impl Entry {
    /// T4 does not say whether an objective should be high or low, so a time is trusted before any other.
    fn cost_names(self) -> Vec<String> {
        let is_time = |name: &&String| name.eq_ignore_ascii_case("time");
        let measured = || self.measurements.iter().map(|measurement| &measurement.name);
        match measured().find(is_time) {
            Some(time) if self.trimtab.is_none() => vec![time.clone()],
            _ if self.objectives.is_empty() => vec![measured().next().map_or("time".into(), Clone::clone)],
            _ => self.objectives.clone(),
        }
    }

    fn cost(&self, name: &str) -> Result<f64> {
        let found = self.measurements.iter().find(|measurement| measurement.name == name);
        let cost = match found.map(|measurement| &measurement.value) {
            Some(Json::Array(values)) => mean(values),
            Some(Json::String(text)) => text.parse().ok(),
            Some(value) => value.as_f64(),
            None if name == "time" => self.times["runtimes"].as_array().and_then(|values| mean(values)),
            None => None,
        };
        cost.filter(|cost| cost.is_finite()).with_context(|| format!("it is correct but has no number for {name:?}"))
    }

    fn trial(self, objectives: &[String], unit: f64) -> Result<Trial> {
        let at_least = self.trimtab.as_ref().and_then(|extra| extra.at_least);
        let outcome = match self.invalidity.as_str() {
            "correct" if self.correctness == Some(0.0) => Outcome::Failed,
            "correct" => Outcome::Costs(objectives.iter().map(|name| self.cost(name)).collect::<Result<_>>()?),
            "constraints" => Outcome::Excluded,
            "timeout" => at_least.map_or(Outcome::Failed, Outcome::AtLeast),
            "compile" | "runtime" | "correctness" => Outcome::Failed,
            other => bail!("its invalidity {other:?} is not one of T4's"),
        };
        let runtimes = self.times["runtimes"].as_array().into_iter().flatten().filter_map(Json::as_f64);
        let mut trial = Trial {
            note: (outcome == Outcome::Failed).then_some(self.invalidity),
            seconds: runtimes.fold(0.0, |sum, time| sum + time) * unit,
            at: self.timestamp.as_deref().and_then(time::parse).unwrap_or(0),
            ..Trial::new(Default::default(), outcome)
        };
        match self.trimtab {
            Some(Extra { role, input, note, .. }) => {
                trial = Trial { config: serde_json::from_value(self.configuration.into())?, role, input, note, ..trial }
            }
            None => trial.config.extend(self.configuration.into_iter().map(|(name, v)| (name, parameter_value(&v)))),
        }
        Ok(trial)
    }
}

fn mean(values: &[Json]) -> Option<f64> {
    Some(values.iter().map(Json::as_f64).sum::<Option<f64>>()? / values.len() as f64)
}
