//! The files that trials come from and go to.

mod cache;
mod document;
pub mod own_csv;
pub mod own_json;
pub mod plain;
mod sheet;
pub mod t4;
pub mod text;

use anyhow::{Context, Result, bail};
use document::Document;
use serde_json::value::RawValue;
use sheet::Sheet;
use trimtab_space::params::Value;

use crate::Trial;

/// A file whose format has been recognised.
pub enum Format<'a> {
    OwnCsv(Sheet<'a>),
    OwnJson(Document<'a>),
    Plain(Sheet<'a>),
    Measured(Measured<'a>),
}

impl Format<'_> {
    pub fn of(text: &str) -> Result<Format<'_>> {
        if let Some(mark) = ["```", "//", "/*"].into_iter().find(|mark| text.trim_start().starts_with(mark)) {
            bail!("it starts with {mark}, which is neither CSV nor JSON; remove that line");
        }
        if !text.trim_start().starts_with(['{', '[']) {
            let sheet = Sheet::new(text)?;
            return Ok(if own_csv::is_ours(&sheet) { Format::OwnCsv(sheet) } else { Format::Plain(sheet) });
        }
        let document = Document::parse(text)?;
        Ok(if document.cache.is_some() {
            Format::Measured(cache::read(document)?)
        } else if document.has("results") {
            Format::Measured(t4::read(&document)?)
        } else if document.has("studies") {
            Format::OwnJson(document)
        } else {
            bail!("it has no `studies` (an exported history), `results` (T4) or `cache` (Kernel Tuner)")
        })
    }
}

/// Another tuner's results.
pub struct Measured<'a> {
    pub program: Option<String>,
    pub machine: Option<String>,
    /// The parameters, if the file lists them.
    pub names: Vec<String>,
    pub objectives: Vec<String>,
    pub is_unclosed: bool,
    entries: Vec<&'a RawValue>,
    decode: Decode,
}

type Decode = Box<dyn Fn(&Measured, &str) -> Result<Trial>>;

impl Measured<'_> {
    pub fn each_trial(&self, mut each: impl FnMut(Trial) -> Result<()>) -> Result<()> {
        self.entries.iter().zip(1..).try_for_each(|(entry, number)| {
            (self.decode)(self, entry.get()).and_then(&mut each).with_context(|| format!("entry {number}"))
        })
    }
}

/// Another tuner's value, as it would be if it were typed on our command line.
fn parameter_value(value: &serde_json::Value) -> Value {
    match value {
        serde_json::Value::String(text) => Value::parse(text),
        // Python writes 2.0 and 1e-05, which would be taken for text.
        serde_json::Value::Number(number) if number.is_f64() => {
            Value::parse(&number.as_f64().unwrap_or(0.0).to_string())
        }
        other => Value::parse(&other.to_string()),
    }
}
