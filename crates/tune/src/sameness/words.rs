//! Cutting a line into words, and a word into numbers.

use std::sync::LazyLock;

use regex::Regex;

/// Fortran writes `D` for `E`.
static NUMBER: LazyLock<Regex> = LazyLock::new(|| pattern(r"[-+]?([0-9]+(\.[0-9]+)?|\.[0-9]+)([eEdD][-+]?[0-9]+)?"));

/// A line without its numbers, by which it is known in another run.
pub(super) fn shape(line: &str) -> Vec<&str> {
    words(line).into_iter().map(|(_, word)| if has_digit(word) { "" } else { word }).collect()
}

/// Each word, after the byte at which it starts.
pub(super) fn words(line: &str) -> Vec<(usize, &str)> {
    let words = line.split(|c: char| c.is_ascii_whitespace() || ",;=|()[]{}\"".contains(c));
    let starts = words.scan(0, |start, word| Some((std::mem::replace(start, *start + word.len() + 1), word)));
    starts.filter(|(_, word)| !word.is_empty()).collect()
}

/// A word's numbers, and what is between them.
pub(super) fn pieces(word: &str) -> Vec<&str> {
    let (mut pieces, mut end) = (Vec::new(), 0);
    for found in NUMBER.find_iter(word) {
        pieces.extend([&word[end..found.start()], found.as_str()]);
        end = found.end();
    }
    pieces.push(&word[end..]);
    pieces
}

pub(super) fn has_digit(word: &str) -> bool {
    word.bytes().any(|byte| byte.is_ascii_digit())
}

pub(super) fn number(word: impl AsRef<str>) -> Option<f64> {
    let word = word.as_ref();
    word.parse().or_else(|_| word.replace(['d', 'D'], "e").parse()).ok().filter(|value: &f64| value.is_finite())
}

pub(super) fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is a constant")
}
