//! A model's file: one line for each fact, bound and node, and a checksum. The library reads it with no dependency.

use std::fmt::{self, Display, Write};
use std::io::Read;
use std::iter::Peekable;
use std::path::Path;
use std::str::FromStr;

use super::*;
use crate::{Grain, Placement, Wait, fnv, one_line};

const HEADING: &str = "trimtab model ";
const VERSION: &str = "1";
/// The size of the largest file that is read.
pub const MOST_BYTES: usize = 4 << 20;
const MOST_DEPTH: usize = 64;

/// Why a text is no model.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unreadable {
    /// It is something else.
    Foreign,
    /// It is a model of another format version.
    Version,
    /// It is over [`MOST_BYTES`].
    TooLarge,
    /// It was cut short or changed.
    Damaged,
    /// Its checksum is right, but this line has a word or a shape that this release does not know.
    Line(usize),
}

impl Display for Unreadable {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Unreadable::Foreign => f.write_str("it is not a trimtab model"),
            Unreadable::Version => write!(f, "its format is not version {VERSION}, which this release reads"),
            Unreadable::TooLarge => write!(f, "it is larger than {} MiB", MOST_BYTES >> 20),
            Unreadable::Damaged => f.write_str("it was cut short or changed since it was trained"),
            Unreadable::Line(line) => write!(f, "this release does not understand its line {line}"),
        }
    }
}

impl std::error::Error for Unreadable {}

/// The lines that count, with their numbers. What editors and version control do to white space changes none.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> + Clone {
    (1..).zip(text.trim_start_matches('\u{feff}').lines().map(str::trim)).filter(|(_, line)| !line.is_empty())
}

fn checksum<'a>(lines: impl Iterator<Item = (usize, &'a str)>) -> String {
    format!("end {:016x}", fnv(lines.map(|(_, line)| line)))
}

impl Display for Model {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut text = format!("{HEADING}{VERSION}\nobjective {}\ncores {}\n", self.objective, self.cores);
        self.about.iter().try_for_each(|(name, fact)| writeln!(text, "about {} {}", one_line(name), one_line(fact)))?;
        self.extras.iter().try_for_each(|name| writeln!(text, "extra {}", one_line(name)))?;
        self.write_rules(&mut text, &self.rules)?;
        for known in &self.known {
            writeln!(text, "\nknown {}", one_line(&known.name))?;
            known.sites.iter().try_for_each(|site| writeln!(text, "site {}", one_line(site)))?;
            self.write_bounds(&mut text, "like", &known.likeness)?;
            self.write_rules(&mut text, &known.rules)?;
        }
        if let Some(tree) = &self.recogniser {
            text.push_str("\nrecogniser\n");
            self.write_tree(&mut text, tree, u32::to_string)?;
        }
        writeln!(f, "{text}{}", checksum(lines(&text)))
    }
}

impl Model {
    /// Reads the file at `path`.
    pub fn read(path: &Path) -> Result<Model, Box<dyn std::error::Error + Send + Sync>> {
        // Opening a pipe would wait for its writer.
        if !path.metadata()?.is_file() {
            return Err(Unreadable::Foreign.into());
        }
        let mut bytes = Vec::new();
        std::fs::File::open(path)?.take(MOST_BYTES as u64 + 1).read_to_end(&mut bytes)?;
        Ok(String::from_utf8_lossy(&bytes).parse()?)
    }

    fn write_rules(&self, text: &mut String, rules: &[Rule]) -> fmt::Result {
        rules.iter().try_for_each(|rule| {
            writeln!(text, "rule {} {}", rule.door, rule.stage)?;
            self.write_bounds(text, "covers", &rule.covers)?;
            self.write_tree(text, &rule.tree, |Advice { action, confidence, cases }| {
                let Action { share, wait, placement, grain } = action;
                format!("{share} {wait} {placement} {grain} {confidence} {cases}")
            })
        })
    }

    fn write_bounds(&self, text: &mut String, word: &str, bounds: &[Bound]) -> fmt::Result {
        bounds.iter().try_for_each(|&Bound { slot, least, most }| {
            writeln!(text, "{word} {least} {most} {}", one_line(self.feature_name(slot)))
        })
    }

    fn write_tree<L>(&self, text: &mut String, tree: &Tree<L>, words: impl Fn(&L) -> String) -> fmt::Result {
        let mut indents = vec![0];
        tree.nodes().iter().try_for_each(|node| {
            let indent = indents.pop().unwrap_or(0);
            match node {
                Node::Leaf(leaf) => writeln!(text, "{:indent$}then {}", "", words(leaf)),
                Node::Split { slot, threshold, .. } => {
                    indents.extend([indent + 1; 2]);
                    writeln!(text, "{:indent$}split {threshold} {}", "", one_line(self.feature_name(*slot)))
                }
            }
        })
    }
}

impl FromStr for Model {
    type Err = Unreadable;

    fn from_str(text: &str) -> Result<Model, Unreadable> {
        if text.len() > MOST_BYTES {
            return Err(Unreadable::TooLarge);
        }
        let mut all: Vec<_> = lines(text).collect();
        match all.first().and_then(|(_, line)| line.strip_prefix(HEADING)) {
            None => return Err(Unreadable::Foreign),
            Some(VERSION) => {}
            Some(_) => return Err(Unreadable::Version),
        }
        if all.pop().is_none_or(|(_, last)| last != checksum(all.iter().copied())) {
            return Err(Unreadable::Damaged);
        }
        let mut reader = Reader { lines: all.into_iter().skip(1).peekable(), number: 1, extras: Vec::new() };
        let model = reader.model().ok_or(Unreadable::Line(reader.number))?;
        reader.lines.next().map_or(Ok(model), |(number, _)| Err(Unreadable::Line(number)))
    }
}

struct Reader<I: Iterator> {
    lines: Peekable<I>,
    /// That of the line last taken.
    number: usize,
    extras: Vec<String>,
}

impl<'a, I: Iterator<Item = (usize, &'a str)>> Reader<I> {
    /// The rest of the next line, if that starts with `word`.
    fn take(&mut self, word: &str) -> Option<&'a str> {
        let (number, line) = self.lines.next_if(|(_, line)| line.split(' ').next() == Some(word))?;
        self.number = number;
        Some(line[word.len()..].trim_start())
    }

    /// Reads one item for each of the next lines that start with `word`.
    fn each<T>(&mut self, word: &str, read: impl Fn(&mut Self, &'a str) -> Option<T>) -> Option<Vec<T>> {
        std::iter::from_fn(|| self.take(word).map(|rest| read(self, rest))).collect()
    }

    fn model(&mut self) -> Option<Model> {
        let objective = Objective::from_word(self.take("objective")?)?;
        let cores = self.take("cores")?.parse().ok()?;
        let about = self.each("about", |_, rest| {
            let (name, fact) = rest.split_once(' ').unwrap_or((rest, ""));
            Some((name.into(), fact.into()))
        })?;
        self.extras = self.each("extra", |_, name| Some(name.into())).filter(|all| all.len() <= MOST_EXTRAS)?;
        let rules = self.rules()?;
        let known = self.each("known", |reader, name| {
            let sites = reader.each("site", |_, site| Some(site.into()))?;
            Some(Known { name: name.into(), sites, likeness: reader.bounds("like")?, rules: reader.rules()? })
        })?;
        let index = |word: &str| word.parse().ok().filter(|&index| (index as usize) < known.len());
        let recogniser = self.each("recogniser", |reader, _| reader.tree(0, &index))?.pop();
        Some(Model { objective, cores, about, extras: std::mem::take(&mut self.extras), rules, known, recogniser })
    }

    fn rules(&mut self) -> Option<Vec<Rule>> {
        self.each("rule", |reader, rest| {
            let (door, stage) = rest.split_once(' ')?;
            let (door, stage) = (Door::from_word(door)?, Stage::from_word(stage)?);
            Some(Rule { door, stage, covers: reader.bounds("covers")?, tree: reader.tree(0, &advice)? })
        })
    }

    fn bounds(&mut self, word: &str) -> Option<Vec<Bound>> {
        self.each(word, |reader, rest| {
            let (least, rest) = number(rest)?;
            let (most, name) = number(rest)?;
            Some(Bound { slot: reader.slot(name)?, least, most })
        })
    }

    fn tree<L>(&mut self, depth: usize, leaf: &impl Fn(&str) -> Option<L>) -> Option<Tree<L>> {
        if let Some(words) = self.take("then") {
            return leaf(words).map(Tree::of);
        }
        let (threshold, name) = number(self.take("split").filter(|_| depth < MOST_DEPTH)?)?;
        Some(Tree::split(self.slot(name)?, threshold, self.tree(depth + 1, leaf)?, self.tree(depth + 1, leaf)?))
    }

    fn slot(&self, name: &str) -> Option<u8> {
        let names = Feature::ALL.iter().map(|feature| feature.word()).chain(self.extras.iter().map(String::as_str));
        (0..).zip(names).find(|(_, other)| *other == name).map(|(slot, _)| slot)
    }
}

fn number(text: &str) -> Option<(f32, &str)> {
    let (word, rest) = text.split_once(' ')?;
    Some((word.parse().ok()?, rest))
}

fn advice(text: &str) -> Option<Advice> {
    let mut words = text.split(' ');
    let action = Action {
        share: Share::from_word(words.next()?)?,
        wait: Wait::from_word(words.next()?)?,
        placement: Placement::from_word(words.next()?)?,
        grain: Grain::from_word(words.next()?)?,
    };
    Some(Advice { action, confidence: words.next()?.parse().ok()?, cases: words.next()?.parse().ok()? })
}
