//! Text with `{name}` placeholders.

use std::sync::LazyLock;

use regex::Regex;

static BRACED_NAME: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(\{+)([A-Za-z_][A-Za-z0-9_]*)(?::-([^{}]*))?(\}+)").expect("it is valid"));

/// A place for a value.
#[derive(Clone, Debug)]
pub struct Slot {
    pub name: String,
    /// From `{name:-text}`: what stands in for an inactive parameter.
    pub fallback: Option<String>,
}

#[derive(Clone, Debug)]
enum Piece {
    Text(String),
    Slot(Slot),
}

/// Only a name in single braces is a placeholder, and not after `$`. So JSON, awk and shell text need few escapes.
#[derive(Clone, Debug)]
pub struct Pattern {
    /// As it was typed.
    pub text: String,
    pieces: Vec<Piece>,
}

impl Pattern {
    pub fn new(text: &str) -> Pattern {
        let (mut pieces, mut done) = (Vec::new(), 0);
        for found in BRACED_NAME.captures_iter(text) {
            let (whole, opening, closing) = (found.get(0).expect("it matched"), found[1].len(), found[4].len());
            let depth = opening.min(closing);
            if depth == 1 && opening == 1 && text[..whole.start()].ends_with('$') {
                continue;
            }
            // Braces that pair up around the name are halved, and one that is left over makes a placeholder.
            let dropped = depth.div_ceil(2);
            pieces.push(Piece::Text(text[done..whole.start() + opening - dropped].into()));
            pieces.push(if depth % 2 == 1 {
                Piece::Slot(Slot { name: found[2].into(), fallback: found.get(3).map(|it| it.as_str().into()) })
            } else {
                Piece::Text(text[whole.start() + opening..whole.end() - closing].into())
            });
            done = whole.end() - closing + dropped;
        }
        pieces.push(Piece::Text(text[done..].into()));
        pieces.retain(|piece| !matches!(piece, Piece::Text(text) if text.is_empty()));
        Pattern { text: text.into(), pieces }
    }

    pub fn slots(&self) -> impl Iterator<Item = &Slot> {
        self.pieces.iter().filter_map(|piece| if let Piece::Slot(slot) = piece { Some(slot) } else { None })
    }

    /// The placeholder that is all of it.
    pub fn lone_slot(&self) -> Option<&Slot> {
        if let [Piece::Slot(slot)] = &self.pieces[..] { Some(slot) } else { None }
    }

    /// `None` if a placeholder has neither value nor fallback. Values are not searched for placeholders.
    pub fn fill(&self, value_of: impl Fn(&str) -> Option<String>) -> Option<String> {
        let text_of = |piece: &Piece| match piece {
            Piece::Text(text) => Some(text.clone()),
            Piece::Slot(slot) => value_of(&slot.name).or_else(|| slot.fallback.clone()),
        };
        self.pieces.iter().map(text_of).collect()
    }
}
