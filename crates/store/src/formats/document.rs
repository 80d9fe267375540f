//! The top level of a JSON file. Members stay text until they are needed, as a tree of a large file would fill memory.

use std::collections::BTreeMap;
use std::fmt;

use anyhow::{Context, Result};
use serde::Deserialize;
use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, Visitor};
use serde_json::value::RawValue;

#[derive(Default)]
pub struct Document<'a> {
    members: BTreeMap<String, &'a RawValue>,
    /// The whole entries of the member `cache`, in order.
    pub cache: Option<Vec<&'a RawValue>>,
    /// The text ends in or after `cache`, as Kernel Tuner leaves it when it is killed.
    pub is_unclosed: bool,
}

impl<'a> Document<'a> {
    pub fn parse(text: &'a str) -> Result<Document<'a>> {
        // Half a number would be a syntax error, and not an early end.
        let text = text.trim_end_matches(|c: char| c.is_ascii_digit() || ".eE+-".contains(c));
        let mut document = Document::default();
        let mut json = serde_json::Deserializer::from_str(text);
        match json.deserialize_map(&mut document).and_then(|()| json.end()) {
            Err(error) if error.is_eof() && document.cache.is_some() => document.is_unclosed = true,
            result => result.context("its JSON is not valid")?,
        }
        Ok(document)
    }

    pub fn has(&self, name: &str) -> bool {
        self.members.contains_key(name)
    }

    /// A member, which reads as null if it is missing.
    pub fn get<T: Deserialize<'a>>(&self, name: &str) -> Result<T> {
        let text = self.members.get(name).map_or("null", |member| member.get());
        part(text).with_context(|| format!("`{name}` is {}", if self.has(name) { "wrong" } else { "missing" }))
    }
}

/// Reads a part of a file. Its errors leave out their line and column, which are not the file's.
pub fn part<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T> {
    serde_json::from_str(text).map_err(|error| {
        let message = error.to_string();
        anyhow::anyhow!("{}", message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause))
    })
}

impl<'a> Visitor<'a> for &mut Document<'a> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object with `studies`, `results` or `cache`")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut map: A) -> Result<(), A::Error> {
        while let Some(name) = map.next_key::<String>()? {
            if name == "cache" {
                map.next_value_seed(Entries(self.cache.insert(Vec::new())))?;
            } else {
                self.members.insert(name, map.next_value()?);
            }
        }
        Ok(())
    }
}

/// Keeps what it has read even if the text then breaks off.
struct Entries<'a, 'b>(&'b mut Vec<&'a RawValue>);

impl<'a> DeserializeSeed<'a> for Entries<'a, '_> {
    type Value = ();

    fn deserialize<D: Deserializer<'a>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_map(self)
    }
}

impl<'a> Visitor<'a> for Entries<'a, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object of cache entries")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut map: A) -> Result<(), A::Error> {
        while let Some((IgnoredAny, entry)) = map.next_entry()? {
            self.0.push(entry);
        }
        Ok(())
    }
}
