//! One line of the baseline: which of its words a trial must repeat, and how closely.

use super::leeway::Leeway;
use super::timing::{UNIT, is_timing, is_unit};
use super::words::{has_digit, number, words};

/// Results that baseline runs repeat this closely vary only by the order in which they were added up.
const ROUNDING: f64 = 1e-6;
/// How far such a result may then be off. A few runs show only a little of its spread.
const ROUNDING_TOLERANCE: f64 = 1e-4;
/// No timing comes out the same twice to this many figures, so such a number is a result.
const TIMING_FIGURES: usize = 5;

/// What the baseline's versions of one line have in common.
pub(super) struct Line {
    /// The first version.
    pub text: String,
    /// Whether the versions differ.
    pub varies: bool,
    /// `None` if they do not even agree on how many there are.
    words: Option<Vec<Word>>,
}

struct Word {
    text: Box<str>,
    rule: Rule,
}

#[derive(Clone, Copy, PartialEq)]
enum Rule {
    Steady,
    /// A result whose last figures vary.
    Rounded,
    /// It was steady, but looks like a timing, its unit or a time of day.
    Timing,
    Free,
}

impl Line {
    /// `versions` is not empty.
    pub fn learn(versions: &[&str], spares_timings: bool) -> Line {
        let text = versions[0];
        let mut others: Vec<_> = versions.iter().filter(|other| **other != text).map(|other| words(other)).collect();
        let (varies, first) = (!others.is_empty(), words(text));
        if others.iter().any(|other| other.len() != first.len()) {
            return Line { text: text.into(), varies, words: None };
        }
        others.push(first);
        let first = &others[others.len() - 1];
        let mut learned: Vec<Word> = Vec::with_capacity(first.len());
        for (at, &(_, word)) in first.iter().enumerate() {
            let is_steady = others.iter().all(|other| other[at].1 == word);
            let follows_timing = learned.last().is_some_and(|last| matches!(last.rule, Rule::Timing | Rule::Free));
            let is_timing =
                spares_timings && (is_timing(text, first, at) || follows_timing && is_unit(text, first, at));
            let rule = match (is_steady, is_timing) {
                (true, true) if versions.len() == 1 || figures(word) < TIMING_FIGURES => Rule::Timing,
                (true, _) => Rule::Steady,
                (false, false) if others.iter().all(|other| differ_by_rounding(word, other[at].1)) => Rule::Rounded,
                (false, _) => Rule::Free,
            };
            learned.push(Word { text: word.into(), rule });
        }
        Line { text: text.into(), varies, words: Some(learned) }
    }

    /// Whether any of it is compared.
    pub fn is_compared(&self) -> bool {
        !self.varies || self.words.iter().flatten().any(|word| word.rule != Rule::Free)
    }

    /// The words that are left out only for how they look.
    pub fn timings(&self) -> impl Iterator<Item = &str> {
        self.words.iter().flatten().filter(|word| word.rule == Rule::Timing).map(|word| &*word.text)
    }

    /// The byte of the trial's line at which it stops fitting.
    pub fn misfit(&self, line: &str, leeway: &Leeway) -> Option<usize> {
        let theirs = self.words.as_ref().filter(|_| line != self.text)?;
        let ours = words(line);
        if !self.varies && theirs.iter().map(|word| &*word.text).eq(ours.iter().map(|word| word.1)) {
            // Nothing changed width, so nothing explains other spaces or brackets.
            return Some(line.bytes().zip(self.text.bytes()).take_while(|(a, b)| a == b).count());
        }
        let (mut i, mut j) = (0, 0);
        while i < theirs.len() || j < ours.len() {
            if let Some((old, new)) = leeway.long_echo(theirs[i..].iter().map(|word| &*word.text), &ours[j..]) {
                let [left, right] = [theirs.len() - i, ours.len() - j];
                if old == new || left != right {
                    (i, j) = (i + old, j + new);
                    continue;
                }
            }
            let (Some(word), Some(&(at, ours))) = (theirs.get(i), ours.get(j)) else {
                return Some(ours.get(j).map_or(line.len(), |word| word.0));
            };
            if !word.accepts(ours, leeway, label(line, at)) {
                return Some(at);
            }
            (i, j) = (i + 1, j + 1);
        }
        None
    }
}

impl Word {
    fn accepts(&self, ours: &str, leeway: &Leeway, label: &str) -> bool {
        match self.rule {
            _ if *self.text == *ours => true,
            Rule::Free => true,
            Rule::Timing if UNIT.is_match(&self.text) => UNIT.is_match(ours),
            Rule::Timing => has_digit(ours) || ours.starts_with("inf"),
            Rule::Rounded => leeway.excuses(&self.text, ours, leeway.tolerance.max(ROUNDING_TOLERANCE), label),
            Rule::Steady => leeway.excuses(&self.text, ours, leeway.tolerance, label),
        }
    }
}

/// The end of what comes before byte `at`.
fn label(line: &str, at: usize) -> &str {
    (at.saturating_sub(80)..=at).find_map(|start| line.get(start..at)).unwrap_or("")
}

fn differ_by_rounding(a: &str, b: &str) -> bool {
    // Seconds or milliseconds since 1970 are close together too, for a while.
    let is_date = |value: f64| (1e9..4e9).contains(&value) || (1e12..4e12).contains(&value);
    let is_close = |(a, b): (f64, f64)| (a - b).abs() <= ROUNDING * a.abs() && !is_date(a);
    a.contains('.') && number(a).zip(number(b)).is_some_and(is_close)
}

/// How many significant figures a lone number has.
fn figures(word: &str) -> usize {
    let mantissa = word.split(['e', 'E']).next().filter(|_| number(word).is_some()).unwrap_or("");
    mantissa.trim_matches(['0', '.', '-', '+']).bytes().filter(u8::is_ascii_digit).count()
}
