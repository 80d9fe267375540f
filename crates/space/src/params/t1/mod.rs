//! Reads the space of a T1 file, the input format that Kernel Tuner and KTT share.
//!
//! Its values and conditions are Python expressions. They are parsed here and never run.

mod condition;
mod python;
mod values;

use std::collections::HashSet;

use serde::Deserialize;
use serde_json::Value as Json;

use super::error::quoted;
use super::expression::Atom;
use super::{Domain, Parameter, Space, SpaceError, Value};

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase", expecting = "an object with a ConfigurationSpace")]
struct File {
    configuration_space: ConfigurationSpace,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct ConfigurationSpace {
    tuning_parameters: Vec<TuningParameter>,
    conditions: Option<Vec<Condition>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct TuningParameter {
    name: String,
    values: Json,
    #[serde(default)]
    default: Json,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Condition {
    expression: String,
}

/// The space that a T1 file describes. Defaults are not part of the format, so those that do not fit are dropped.
pub fn read(json: &str) -> Result<Space, SpaceError> {
    let file: File = serde_json::from_str(json.trim_start_matches('\u{feff}'))
        .map_err(|error| SpaceError(format!("not a T1 file: {error}")))?;
    let ConfigurationSpace { tuning_parameters, conditions } = file.configuration_space;
    let mut parameters = tuning_parameters.into_iter().map(parameter).collect::<Result<Vec<_>, _>>()?;
    let translate = |Condition { expression }: &Condition| {
        python::parse(expression)
            .and_then(|tree| condition::translate(&tree, &parameters))
            .map_err(|why| SpaceError(format!("condition {}: {why}", quoted(expression))))
    };
    let constraints = conditions.iter().flatten().map(translate).collect::<Result<Vec<_>, _>>()?;
    Space::new(parameters.clone(), constraints.clone()).or_else(|_| {
        parameters.iter_mut().for_each(|parameter| parameter.default = None);
        Space::new(parameters, constraints)
    })
}

fn parameter(TuningParameter { name, values, default }: TuningParameter) -> Result<Parameter, SpaceError> {
    let source = values.as_str().map_or_else(|| values.to_string(), str::to_owned);
    let mut values = python::parse(&source)
        .and_then(|tree| values::list(&tree))
        .map_err(|why| SpaceError::in_parameter(&name, format!("values {}: {why}", quoted(&source))))?;
    let mut texts = HashSet::new();
    values.retain(|value| texts.insert(value.to_string()));
    let domain = if values.iter().all(|value| matches!(value, Value::Int(_) | Value::Real(_))) {
        let number = |value: &Value| Atom::from(value).real().unwrap_or_default();
        values.sort_by(|a, b| number(a).total_cmp(&number(b)));
        Domain::Ordered(values)
    } else {
        Domain::Categories(values)
    };
    // Some files give it as a list of one.
    let default = Value::deserialize(default.get(0).unwrap_or(&default)).ok().and_then(|value| domain.own(&value));
    Ok(Parameter { name, domain, default, when: None })
}
