//! The history as one table, with a row for each trial.

use std::collections::{BTreeSet, HashMap};
use std::io::Write;

use anyhow::{Context, Result, bail, ensure};
use csv::{QuoteStyle, StringRecord, WriterBuilder};
use serde_json::Value as Json;
use trimtab_space::params::{Config, Outcome, Value};

use super::document::part;
use super::sheet::{self, Sheet};
use crate::{About, Batch, Key, Role, Store, Study, StudyId, Trial, time};

const PARAMETER: &str = "param:";
const FIRST: [&str; 6] = ["program", "machine", "plugin", "role", "input", "outcome"];
const LAST: [&str; 7] = ["seconds", "at", "note", "build", "setup", "details", "about"];

/// Writes the trials of studies. Text that a spreadsheet would run or change starts with an apostrophe.
pub fn export(store: &Store, studies: &[Study], out: &mut dyn Write) -> Result<()> {
    let mut names = BTreeSet::new();
    let mut counts = Vec::new();
    for study in studies {
        let mut count = 0_u64;
        store.each_trial(study.id, |trial| {
            names.extend(trial.config.into_keys());
            count += 1;
            Ok(())
        })?;
        counts.push(count);
    }
    let objectives = studies.iter().map(|study| study.about.objectives.len()).fold(1, usize::max);

    // Quoted, or a spreadsheet that splits at semicolons could find a formula in the middle of a text.
    let mut out = WriterBuilder::new().quote_style(QuoteStyle::NonNumeric).from_writer(out);
    let mut header = Vec::from(FIRST.map(String::from));
    header.extend((0..objectives).flat_map(|index| [numbered("objective", index), numbered("cost", index)]));
    header.extend(names.iter().map(|name| format!("{PARAMETER}{}", name_cell(name))));
    out.write_record(header.iter().map(String::as_str).chain(LAST)).map_err(plain_error)?;
    for (study, count) in studies.iter().zip(counts) {
        let mut about = serde_json::to_string(&study.about)?;
        let mut seen = 0;
        store.each_trial(study.id, |trial| {
            seen += 1;
            // A trial that has been added since may have a parameter with no column.
            if seen <= count {
                out.write_record(row(study, &trial, objectives, &names, std::mem::take(&mut about)))
                    .map_err(plain_error)?;
            }
            Ok(())
        })?;
    }
    Ok(out.flush()?)
}

/// So that the caller can tell a closed pipe, as with the other formats.
fn plain_error(error: csv::Error) -> anyhow::Error {
    match error.kind() {
        csv::ErrorKind::Io(cause) => std::io::Error::new(cause.kind(), cause.to_string()).into(),
        _ => error.into(),
    }
}

fn row(study: &Study, trial: &Trial, objectives: usize, names: &BTreeSet<String>, about: String) -> Vec<String> {
    let (outcome, costs) = match &trial.outcome {
        Outcome::Costs(costs) => ("ok", costs.as_slice()),
        Outcome::AtLeast(cost) => ("cut", std::slice::from_ref(cost)),
        Outcome::Failed => ("failed", &[][..]),
        Outcome::Excluded => ("excluded", &[][..]),
    };
    let Key { program, machine, plugin, build, setup } = &study.key;
    let mut row =
        Vec::from([program.as_str(), machine, plugin, trial.role.name(), &trial.input, outcome].map(text_cell));
    for index in 0..objectives {
        row.push(study.about.objectives.get(index).map(|name| present_text_cell(name)).unwrap_or_default());
        row.push(costs.get(index).map(|cost| format!("{cost:?}")).unwrap_or_default());
    }
    row.extend(names.iter().map(|name| trial.config.get(name).map(value_cell).unwrap_or_default()));
    row.extend([
        format!("{:?}", trial.seconds),
        if trial.at == 0 { String::new() } else { time::text(trial.at) },
        trial.note.as_deref().map(present_text_cell).unwrap_or_default(),
        text_cell(build),
        text_cell(setup),
        if trial.details.is_null() { String::new() } else { text_cell(&trial.details.to_string()) },
        about,
    ]);
    row
}

fn numbered(name: &str, index: usize) -> String {
    if index == 0 { name.into() } else { format!("{name}{}", index + 1) }
}

/// A header is trimmed when it is read, so an apostrophe closes a name that ends in a space.
fn name_cell(name: &str) -> String {
    if name.ends_with(|c: char| c.is_whitespace() || c == '\'') { format!("{name}'") } else { name.into() }
}

fn text_cell(text: &str) -> String {
    let is_risky = |c: char| c.is_whitespace() || c.is_control() || "=+-@'＝＋－＠".contains(c);
    let needs_mark =
        text.starts_with(is_risky) || not_text(text).is_some() || sheet::refuse_decimal_comma(text).is_err();
    if needs_mark { format!("'{text}") } else { text.into() }
}

/// For a column in which an empty cell means that there is no text.
fn present_text_cell(text: &str) -> String {
    if text.is_empty() { "'".into() } else { text_cell(text) }
}

fn value_cell(value: &Value) -> String {
    match value {
        Value::Text(text) => present_text_cell(text),
        // With a point or an exponent, unlike a whole number.
        Value::Real(number) => format!("{number:?}"),
        other => other.to_string(),
    }
}

fn not_text(cell: &str) -> Option<Value> {
    let cell = cell.trim();
    let truth =
        [false, true].into_iter().find(|&truth| cell.eq_ignore_ascii_case(if truth { "true" } else { "false" }));
    let real = || cell.parse().ok().filter(|number: &f64| number.is_finite()).map(Value::Real);
    truth.map(Value::Bool).or_else(|| cell.parse().ok().map(Value::Int)).or_else(real)
}

fn text_of(cell: &str) -> &str {
    cell.strip_prefix('\'').unwrap_or(cell)
}

pub(super) fn is_ours(sheet: &Sheet) -> bool {
    ["program", "outcome"].iter().all(|wanted| sheet.header.iter().any(|name| name.eq_ignore_ascii_case(wanted)))
}

pub(crate) fn read(sheet: Sheet, batch: &Batch) -> Result<()> {
    let columns = Columns::of(&sheet.header)?;
    let mut studies = HashMap::<(Key, Vec<String>), StudyId>::new();
    sheet.each_row(|row| {
        let (key, objectives) = (columns.key(row), columns.objectives(row));
        let mut about = About { objectives: objectives.clone(), ..About::default() };
        let identity = (key.clone(), objectives);
        let id = match studies.get(&identity) {
            Some(&id) => id,
            None => *studies.entry(identity).or_insert(batch.study(&key, &about)?),
        };
        batch.add(id, about.objectives.len(), &columns.trial(row, about.objectives.len())?)?;
        // It is on a study's first row only, which need not be first once the rows have been sorted.
        if let Some(text) = columns.filled(row, "about") {
            about = About { objectives: about.objectives, ..part(text).context("its `about` is wrong")? };
            batch.describe(&Study { id, key, about })?;
        }
        Ok(())
    })
}

struct Columns {
    places: HashMap<String, usize>,
    parameters: Vec<(String, usize)>,
}

impl Columns {
    fn of(header: &[String]) -> Result<Columns> {
        let mut columns = Columns { places: HashMap::new(), parameters: Vec::new() };
        for (place, name) in header.iter().enumerate() {
            match name.split_at_checked(PARAMETER.len()) {
                Some((start, name)) if start.eq_ignore_ascii_case(PARAMETER) => {
                    columns.parameters.push((name.strip_suffix('\'').unwrap_or(name).into(), place));
                }
                _ => _ = columns.places.insert(name.to_lowercase(), place),
            }
        }
        for name in FIRST.into_iter().chain(["objective", "cost", "at", "build", "setup"]) {
            ensure!(columns.places.contains_key(name), "it looks like an exported history, but has no column {name:?}");
        }
        Ok(columns)
    }

    fn filled<'r>(&self, row: &'r StringRecord, name: &str) -> Option<&'r str> {
        self.places.get(name).map(|&place| row[place].trim_start()).filter(|cell| !cell.is_empty()).map(text_of)
    }

    fn text(&self, row: &StringRecord, name: &str) -> String {
        self.filled(row, name).unwrap_or_default().into()
    }

    fn key(&self, row: &StringRecord) -> Key {
        let [program, machine, plugin, build, setup] =
            ["program", "machine", "plugin", "build", "setup"].map(|name| self.text(row, name));
        Key { program, machine, plugin, build, setup }
    }

    fn objectives(&self, row: &StringRecord) -> Vec<String> {
        (0..).map_while(|index| self.filled(row, &numbered("objective", index))).map(Into::into).collect()
    }

    fn config(&self, row: &StringRecord) -> Result<Config> {
        let mut config = Config::new();
        for (name, place) in &self.parameters {
            let cell = row[*place].trim_start();
            sheet::refuse_decimal_comma(cell)?;
            if !cell.is_empty() {
                config.insert(name.clone(), not_text(cell).unwrap_or_else(|| Value::Text(text_of(cell).into())));
            }
        }
        Ok(config)
    }

    fn trial(&self, row: &StringRecord, objectives: usize) -> Result<Trial> {
        let word = |name| self.text(row, name).trim().to_lowercase();
        let cost = |index| sheet::number(&self.text(row, &numbered("cost", index)), "cost");
        let outcome = match word("outcome").as_str() {
            "ok" => Outcome::Costs((0..objectives.max(1)).map(cost).collect::<Result<_>>()?),
            "cut" => Outcome::AtLeast(cost(0)?),
            "failed" => Outcome::Failed,
            "excluded" => Outcome::Excluded,
            other => bail!("the outcome {other:?} is not ok, cut, failed or excluded"),
        };
        let at = |text: &str| {
            time::parse(text.trim()).with_context(|| format!("the time {text:?} is not like 2025-01-31T12:00:00Z"))
        };
        Ok(Trial {
            config: self.config(row)?,
            role: Role::named(&word("role"))?,
            input: self.text(row, "input"),
            outcome,
            note: self.filled(row, "note").map(Into::into),
            seconds: self.filled(row, "seconds").map_or(Ok(0.0), |cell| sheet::number(cell, "number of seconds"))?,
            at: self.filled(row, "at").map_or(Ok(0), at)?,
            details: self.filled(row, "details").map_or(Ok(Json::Null), part).context("its `details` are wrong")?,
        })
    }
}
