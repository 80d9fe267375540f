//! Words that look like a timing, which may repeat between runs by chance.

use std::sync::LazyLock;

use regex::Regex;

use super::words::{has_digit, number, pattern};

const UNITS: &str = concat!(
    r"[numµμ]?s|[numµμ]?secs?|(nano|micro|milli)?seconds?|mins?|minutes?|hours?|fps|[kmgtp]?flops?(/s)?|",
    r"([kmgt]i?)?(b|bytes?|it|iters?|iterations|ops?|items|rows|req|requests|frames|tokens|lups?)/s(ec(ond)?)?",
);
pub(super) static UNIT: LazyLock<Regex> = LazyLock::new(|| pattern(&format!(r"(?i)^({UNITS})[.:]?$")));
static WITH_UNIT: LazyLock<Regex> =
    LazyLock::new(|| pattern(&format!(r"(?i)(^|:)([0-9]+[hm])*[0-9.]+({UNITS})[.:]?$")));
static LABEL: LazyLock<Regex> = LazyLock::new(|| {
    let names = "(run|wall|cpu)?time|elapsed|took|duration|latency|throughput|speedup|[kmgt]?flops|fps|pid";
    pattern(&format!(r"(?i)(^|[_.-])({names})(_[mun]?s)?:?$"))
});
static CLOCK: LazyLock<Regex> = LazyLock::new(|| pattern(r"(^|[^0-9:])[0-9]{1,2}:[0-5][0-9][:.][0-9]{2}"));

pub(super) fn is_timing(line: &str, words: &[(usize, &str)], at: usize) -> bool {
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
pub(super) fn is_unit(line: &str, words: &[(usize, &str)], at: usize) -> bool {
    let Some(&(start, word)) = words.get(at).filter(|(_, word)| word.starts_with(char::is_alphabetic)) else {
        return false;
    };
    let rest = line[start + word.len()..].trim_start();
    let is_label = word.ends_with(':')
        || rest.starts_with(['=', ':'])
        || word.eq_ignore_ascii_case("min") && rest.starts_with(|c: char| c.is_ascii_digit() || c == '-');
    !is_label && UNIT.is_match(word)
}
