//! One line as words: which of them a trial must repeat, and how closely.

use std::sync::LazyLock;

use regex::Regex;
use trimtab_space::params::Config;

/// Results that baseline runs repeat this closely vary only by the order in which they were added up.
const ROUNDING: f64 = 1e-6;
/// How far such a result may then be off. A few runs show only a little of its spread.
const ROUNDING_TOLERANCE: f64 = 1e-4;
/// No timing comes out the same twice to this many figures, so such a number is a result.
const TIMING_FIGURES: usize = 5;

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is a constant")
}

const UNITS: &str = concat!(
    r"[numµμ]?s|[numµμ]?secs?|(nano|micro|milli)?seconds?|mins?|minutes?|hours?|fps|[kmgtp]?flops?(/s)?|",
    r"([kmgt]i?)?(b|bytes?|it|iters?|iterations|ops?|items|rows|req|requests|frames|tokens|lups?)/s(ec(ond)?)?",
);
static UNIT: LazyLock<Regex> = LazyLock::new(|| pattern(&format!(r"(?i)^({UNITS})[.:]?$")));
static WITH_UNIT: LazyLock<Regex> =
    LazyLock::new(|| pattern(&format!(r"(?i)(^|:)([0-9]+[hm])*[0-9.]+({UNITS})[.:]?$")));
static LABEL: LazyLock<Regex> = LazyLock::new(|| {
    let names = "(run|wall|cpu)?time|elapsed|took|duration|latency|throughput|speedup|[kmgt]?flops|fps|pid";
    pattern(&format!(r"(?i)(^|[_.-])({names})(_[mun]?s)?:?$"))
});
static CLOCK: LazyLock<Regex> = LazyLock::new(|| pattern(r"(^|[^0-9:])[0-9]{1,2}:[0-5][0-9][:.][0-9]{2}"));
/// Fortran writes `D` for `E`.
static NUMBER: LazyLock<Regex> = LazyLock::new(|| pattern(r"[-+]?([0-9]+(\.[0-9]+)?|\.[0-9]+)([eEdD][-+]?[0-9]+)?"));

/// In what ways a trial's words may differ from the baseline's.
#[derive(Default)]
pub(super) struct Leeway {
    /// Relative.
    tolerance: f64,
    echoes: Vec<Echo>,
}

/// A parameter that the trial sets otherwise than the baseline.
struct Echo {
    name: String,
    /// `None` where the program's own default was used, or the parameter is inactive.
    old: Option<String>,
    new: Option<String>,
}

impl Leeway {
    pub fn new(tolerance: f64, baseline: &Config, trial: &Config) -> Leeway {
        let names = baseline.keys().chain(trial.keys().filter(|name| !baseline.contains_key(*name)));
        let echoes = names.filter(|name| baseline.get(*name) != trial.get(*name)).map(|name| {
            let [old, new] = [baseline, trial].map(|config| config.get(name).map(ToString::to_string));
            Echo { name: name.to_lowercase(), old, new }
        });
        Leeway { tolerance, echoes: echoes.collect() }
    }

    /// Whether the trial's word `ours` may stand for `theirs`. `label` is what comes before it on its line.
    fn excuses(&self, theirs: &str, ours: &str, tolerance: f64, label: &str) -> bool {
        let is_echo =
            |theirs: &str, ours: &str, label: &str| self.echoes.iter().any(|e| e.explains(theirs, ours, label));
        let is_close = |theirs, ours| {
            let numbers = number(theirs).zip(number(ours));
            tolerance > 0.0 && numbers.is_some_and(|(a, b)| (a - b).abs() <= tolerance * a.abs().max(b.abs()))
        };
        if is_echo(theirs, ours, label) {
            return true;
        }
        // Otherwise piece by piece, as in `tile:32x8` or `0.501%`.
        let by_pieces = |theirs: Vec<&str>, ours: Vec<&str>, may_be_close: bool| {
            let mut label = label.to_owned();
            theirs.len() == ours.len()
                && theirs.iter().zip(ours).all(|(&a, b)| {
                    let unsigned = a.strip_prefix('-').zip(b.strip_prefix('-'));
                    let fits = a == b
                        || is_echo(a, b, &label)
                        || unsigned.is_some_and(|(a, b)| is_echo(a, b, &label))
                        || (may_be_close && is_close(a.to_owned(), b.to_owned()));
                    label.push_str(a);
                    fits
                })
        };
        let parts = |word| str::split(word, [':', '/', '\'', '_']).map(|part| part.trim_end_matches('.')).collect();
        by_pieces(pieces(theirs), pieces(ours), true) || by_pieces(parts(theirs), parts(ours), false)
    }

    /// How many words each side takes to echo a value that is not one word, such as a list of flags.
    fn long_echo(&self, theirs: &[Word], ours: &[(usize, &str)]) -> Option<(usize, usize)> {
        self.echoes.iter().find_map(|echo| {
            let (old, new) = (words(echo.old.as_deref().unwrap_or("")), words(echo.new.as_deref().unwrap_or("")));
            let is_there = old.iter().map(|word| word.1).eq(theirs.iter().take(old.len()).map(|word| &*word.text))
                && new.iter().map(|word| word.1).eq(ours.iter().take(new.len()).map(|word| word.1));
            // A value that is unknown is not an empty one, unless the other looks like a flag.
            let is_known = echo.old.is_some() && echo.new.is_some()
                || old.iter().chain(&new).next().is_some_and(|word| word.1.starts_with('-'));
            (is_there && is_known && !matches!((old.len(), new.len()), (0, 0) | (1, 1)))
                .then_some((old.len(), new.len()))
        })
    }
}

impl Echo {
    fn explains(&self, theirs: &str, ours: &str, label: &str) -> bool {
        let is_flag = |text: &str| matches!(&*text.to_lowercase(), "0" | "1" | "true" | "false");
        match (&self.old, &self.new) {
            // `errors 0` that becomes `errors 1` is no echo of a switch.
            (Some(old), Some(new)) => {
                prints_as(old, theirs) && prints_as(new, ours) && (!is_flag(old) || !is_flag(new) || self.is_in(label))
            }
            (None, Some(new)) => prints_as(new, ours) && self.is_in(label),
            (Some(old), None) => prints_as(old, theirs) && self.is_in(label),
            (None, None) => false,
        }
    }

    /// Whether the text names the parameter, as `threads:` does `OMP_NUM_THREADS`.
    fn is_in(&self, text: &str) -> bool {
        let text = text.to_lowercase();
        let mut named = text.rsplit(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).take(3);
        named.any(|word| {
            word == self.name || self.name.split(['_', '-', '.']).any(|part| part.len() >= 4 && word.contains(part))
        }) || self.name.contains('_') && text.contains(&self.name)
    }
}

/// Whether a program that was given `value` might print it as `word`.
fn prints_as(value: &str, word: &str) -> bool {
    let is_rounded = |(value, printed): (f64, f64)| {
        let decimals = word.split_once('.').map_or(0, |(_, rest)| rest.len());
        value == printed || decimals > 0 && format!("{value:.decimals$}") == word
    };
    value.eq_ignore_ascii_case(word)
        || matches!((value, word), ("true", "1") | ("false", "0"))
        || number(value).zip(number(word)).is_some_and(is_rounded)
}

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
            if let Some((old, new)) = leeway.long_echo(&theirs[i..], &ours[j..]) {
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

/// A line without its numbers, by which it is known in another run.
pub(super) fn shape(line: &str) -> Vec<&str> {
    words(line).into_iter().map(|(_, word)| if has_digit(word) { "" } else { word }).collect()
}

/// Each word, after the byte at which it starts.
fn words(line: &str) -> Vec<(usize, &str)> {
    let words = line.split(|c: char| c.is_ascii_whitespace() || ",;=|()[]{}\"".contains(c));
    let starts = words.scan(0, |start, word| Some((std::mem::replace(start, *start + word.len() + 1), word)));
    starts.filter(|(_, word)| !word.is_empty()).collect()
}

/// A word's numbers, and what is between them.
fn pieces(word: &str) -> Vec<&str> {
    let (mut pieces, mut end) = (Vec::new(), 0);
    for found in NUMBER.find_iter(word) {
        pieces.extend([&word[end..found.start()], found.as_str()]);
        end = found.end();
    }
    pieces.push(&word[end..]);
    pieces
}

fn is_timing(line: &str, words: &[(usize, &str)], at: usize) -> bool {
    let word = words[at].1;
    if !has_digit(word) {
        return false;
    }
    let before = |back| at.checked_sub(back).map(|at| words[at].1);
    // As in `time (ms) = 3` and `time : 3`.
    let label = before(1).filter(|word| *word != ":" && !UNIT.is_match(word)).or(before(2));
    // `GFLOPS:` is both a unit and a label. In `3 GFLOPS 7` it is only a unit.
    let rate = before(1).filter(|_| before(2).and_then(number).is_none() || !is_unit(line, words, at - 1));
    let is_labelled = || label.into_iter().chain(rate).any(|label| LABEL.is_match(label));
    match number(word) {
        Some(_) => is_unit(line, words, at + 1) || is_labelled(),
        None => WITH_UNIT.is_match(word) || CLOCK.is_match(word),
    }
}

/// Whether word `at` is a unit of the one before, and no label of the next, as in `n=3 s=5` or `max 9 min 2`.
fn is_unit(line: &str, words: &[(usize, &str)], at: usize) -> bool {
    let Some(&(start, word)) = words.get(at).filter(|(_, word)| word.starts_with(char::is_alphabetic)) else {
        return false;
    };
    let rest = line[start + word.len()..].trim_start();
    let is_label = word.ends_with(':')
        || rest.starts_with(['=', ':'])
        || word.eq_ignore_ascii_case("min") && rest.starts_with(|c: char| c.is_ascii_digit() || c == '-');
    !is_label && UNIT.is_match(word)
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

fn has_digit(word: &str) -> bool {
    word.bytes().any(|byte| byte.is_ascii_digit())
}

fn number(word: impl AsRef<str>) -> Option<f64> {
    let word = word.as_ref();
    word.parse().or_else(|_| word.replace(['d', 'D'], "e").parse()).ok().filter(|value: &f64| value.is_finite())
}
