//! Reads `trimtab.toml`. Its tree is walked by hand, to keep numbers as they were typed and to give every error a line.

use std::fmt::Display;
use std::ops::Range;
use std::path::Path;
use std::str::FromStr;

use anyhow::{Context, Error, Result, anyhow};
use toml::Spanned;
use toml::de::{DeTable, DeValue};
use trimtab_space::params::hint;

use super::text::read_text;
use super::{Declared, Draft, Input, Template, duration, split_words};
use crate::job::Words;

const KEYS: &str = "command parameters constraints space baseline build prepare check clean_up ranks launcher env \
                    templates stdin outputs sources inputs trial_directory scratch objective compare tolerance budget \
                    timeout method seed on jobs sbatch name";
const PARAMETER_KEYS: [&str; 4] = ["values", "default", "when", "ordered"];

type Node<'a> = Spanned<DeValue<'a>>;

/// A key, where it is, and its value.
type Entry<'a> = (&'a str, Range<usize>, &'a Node<'a>);

impl Draft {
    /// Reads a file, whose directory becomes the base.
    pub fn read(path: &Path) -> Result<Draft> {
        let text = read_text(path)?;
        let file = Source { path, text: text.trim_start_matches('\u{feff}') };
        let root =
            DeTable::parse(file.text).map_err(|error| file.error(error.span().unwrap_or(0..0), error.message()))?;
        let directory = std::path::absolute(path)?.parent().unwrap_or(path).canonicalize();
        let mut draft = Draft::new(directory.with_context(|| format!("cannot find {}", path.display()))?);
        draft.origins.push(path.into());
        let mut entries = in_order(root.get_ref());
        // Other parameters may depend on those of a T1 file.
        entries.sort_by_key(|(key, ..)| *key != "space");
        entries.into_iter().try_for_each(|entry| file.setting(&mut draft, entry))?;
        Ok(draft)
    }
}

fn in_order<'a>(table: &'a DeTable<'a>) -> Vec<Entry<'a>> {
    let mut entries: Vec<Entry> = table.iter().map(|(key, node)| (&**key.get_ref(), key.span(), node)).collect();
    entries.sort_by_key(|(_, place, _)| place.start);
    entries
}

struct Source<'a> {
    path: &'a Path,
    text: &'a str,
}

impl Source<'_> {
    fn setting(&self, draft: &mut Draft, (key, place, node): Entry) -> Result<()> {
        match key {
            "command" => draft.command = self.words(node)?,
            "baseline" => draft.baseline = Some(self.words(node)?),
            "build" => draft.build = Some(self.words(node)?),
            "prepare" => draft.prepare = Some(self.words(node)?),
            "check" => draft.check = Some(self.words(node)?),
            "clean_up" => draft.clean_up = Some(self.words(node)?),
            "launcher" => draft.launcher = Some(self.words(node)?),
            "constraints" => draft.constraints.extend(self.list(node)?),
            "outputs" => draft.outputs = self.list(node)?,
            "sources" => draft.sources = self.list(node)?,
            "objective" => draft.objectives = self.list(node)?,
            "sbatch" => draft.sbatch = self.words(node)?,
            "name" => draft.name = Some(self.scalar(node)?),
            "ranks" => draft.ranks = Some(self.scalar(node)?),
            "stdin" => draft.stdin = Some(self.scalar(node)?),
            "on" => draft.on = Some(self.scalar(node)?),
            "scratch" => draft.scratch = Some(self.scalar(node)?.into()),
            "trial_directory" => draft.trial_directory = Some(self.parsed(key, node)?),
            "compare" => draft.compare = Some(self.parsed(key, node)?),
            "tolerance" => draft.tolerance = Some(self.parsed(key, node)?),
            "budget" => draft.budget = Some(self.parsed(key, node)?),
            "method" => draft.method = Some(self.parsed(key, node)?),
            "seed" => draft.seed = Some(self.parsed(key, node)?),
            "jobs" => draft.jobs = Some(self.parsed(key, node)?),
            "timeout" => draft.timeout = Some(self.at(node, duration(&self.scalar(node)?))?),
            "space" => self.at(node, draft.add_t1(&draft.base.join(self.scalar(node)?)))?,
            "inputs" => draft.inputs = self.items(node).iter().map(|item| self.input(item)).collect::<Result<_>>()?,
            "parameters" => {
                for entry in self.table(node)? {
                    draft.parameters.push(self.parameter(entry)?);
                }
            }
            "env" => {
                for entry @ (name, _, value) in self.table(node)? {
                    self.refuse_strayed(&entry)?;
                    draft.environment.insert(name.into(), self.scalar(value)?);
                }
            }
            "templates" => {
                for entry @ (file, _, from) in self.table(node)? {
                    self.refuse_strayed(&entry)?;
                    if from.get_ref().is_table() {
                        return Err(self.error(entry.1, "put a file name that has a dot in quotes"));
                    }
                    draft.templates.push(Template { file: file.into(), from: self.scalar(from)?.into() });
                }
            }
            _ => return Err(self.error(place, format!("unknown key `{key}`{}", hint(key, KEYS.split(' '))))),
        }
        Ok(())
    }

    /// In TOML, a setting typed below a `[table]` heading belongs to that table.
    fn refuse_strayed(&self, (key, place, _): &Entry) -> Result<()> {
        if KEYS.split(' ').any(|known| known == *key) {
            return Err(self.error(place.clone(), format!("the setting `{key}` must come before the first [table]")));
        }
        Ok(())
    }

    fn parameter(&self, entry: Entry) -> Result<Declared> {
        let (name, place, node) = &entry;
        let DeValue::Table(table) = node.get_ref() else {
            // `method = "a,b"` is a fair parameter, but `budget = 40` is surely a setting.
            let declared = self.values(name, node)?;
            if declared.parameter.domain.count() == Some(1) || *name == "command" {
                self.refuse_strayed(&entry)?;
            }
            return Ok(declared);
        };
        let entries = in_order(table);
        if let Some(entry @ (key, place, _)) = entries.iter().find(|(key, ..)| !PARAMETER_KEYS.contains(key)) {
            self.refuse_strayed(entry)?;
            return Err(self.error(place.clone(), format!("unknown key `{key}`{}", hint(key, PARAMETER_KEYS))));
        }
        let find = |wanted: &str| entries.iter().find(|(key, ..)| *key == wanted).map(|(.., node)| *node);
        let values = find("values").ok_or_else(|| self.error(place.clone(), format!("`{name}` needs `values`")))?;
        let mut declared = self.values(name, values)?;
        if let Some(node) = find("ordered") {
            self.at(node, declared.set_ordered(self.parsed("ordered", node)?))?;
        }
        if let Some(node) = find("default") {
            self.at(node, declared.set_default(&self.scalar(node)?))?;
        }
        if let Some(node) = find("when") {
            declared.set_condition(&self.scalar(node)?);
        }
        Ok(declared)
    }

    fn values(&self, name: &str, node: &Node) -> Result<Declared> {
        match node.get_ref() {
            DeValue::Array(_) => self.at(node, Declared::list(name, &self.list(node)?)),
            _ => self.at(node, Declared::parse(name, &self.scalar(node)?)),
        }
    }

    fn input(&self, node: &Node) -> Result<Input> {
        let DeValue::Table(table) = node.get_ref() else {
            return Ok(Input { name: self.scalar(node)?, ..Input::default() });
        };
        let mut input = Input::default();
        for (key, _, value) in in_order(table) {
            input.values.insert(key.into(), self.scalar(value)?);
        }
        input.name = input.values.remove("name").ok_or_else(|| self.error(node.span(), "an input needs a `name`"))?;
        Ok(input)
    }

    fn table<'a>(&self, node: &'a Node<'a>) -> Result<Vec<Entry<'a>>> {
        node.get_ref().as_table().map(in_order).ok_or_else(|| self.unexpected(node, "a table"))
    }

    /// A list, or one value that stands for a list of one.
    fn items<'a>(&self, node: &'a Node<'a>) -> &'a [Node<'a>] {
        node.get_ref().as_array().map_or(std::slice::from_ref(node), |items| items)
    }

    fn list(&self, node: &Node) -> Result<Vec<String>> {
        self.items(node).iter().map(|item| self.scalar(item)).collect()
    }

    fn words(&self, node: &Node) -> Result<Words> {
        match node.get_ref() {
            DeValue::String(text) => self.at(node, split_words(text)),
            DeValue::Array(_) => self.list(node),
            _ => Err(self.unexpected(node, "a string or a list of words")),
        }
    }

    fn scalar(&self, node: &Node) -> Result<String> {
        match node.get_ref() {
            DeValue::String(text) => Ok(text.to_string()),
            DeValue::Array(_) | DeValue::Table(_) => Err(self.unexpected(node, "one value")),
            _ => Ok(self.text[node.span()].replace('_', "")),
        }
    }

    fn parsed<T: FromStr<Err: Display>>(&self, key: &str, node: &Node) -> Result<T> {
        self.scalar(node)?.parse().map_err(|error| self.error(node.span(), format!("`{key}`: {error}")))
    }

    fn at<T>(&self, node: &Node, result: Result<T>) -> Result<T> {
        result.map_err(|error| self.error(node.span(), format!("{error:#}")))
    }

    fn unexpected(&self, node: &Node, expected: &str) -> Error {
        self.error(node.span(), format!("expected {expected}, not this {}", node.get_ref().type_str()))
    }

    fn error(&self, place: Range<usize>, message: impl Display) -> Error {
        let line = self.text.bytes().take(place.start).filter(|&byte| byte == b'\n').count() + 1;
        anyhow!("{}, line {line}: {message}", self.path.display())
    }
}
