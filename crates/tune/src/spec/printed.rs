//! Finds a number in what a program printed.

use std::ops::Range;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::digest;
use crate::job::{Output, Ran};

/// A number that does not continue a word, as 86 does in x86. Fortran writes D for an exponent.
static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
    let number = r"[-+]?(?:(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[ed][-+]?[0-9]+)?|(?:nan|inf|infinity)(?-u:\b))";
    Regex::new(&format!(r"(?i)(?:^|[^a-z0-9_.]|\.\.+)({number})")).expect("it is valid")
});

/// Which number.
#[derive(Clone, Debug)]
pub enum Printed {
    Last,
    /// In its last match: the first group, or else the last number.
    Matching(Regex),
}

impl Printed {
    /// It is sought in standard output, and then in standard error.
    pub fn read(&self, ran: &Ran) -> Result<f64, String> {
        let found =
            [&ran.stdout, &ran.stderr].into_iter().find_map(|it| Some((text(it), self.places(text(it)).pop()?)));
        let Some((text, place)) = found else {
            return Err(match self {
                Printed::Last => "it printed no number".into(),
                Printed::Matching(regex) => format!("it printed no number that matches `{regex}`"),
            });
        };
        let word = text[place.clone()].trim();
        if matches!(self, Printed::Last) && follows_digit_and_comma(&text[..place.start]) {
            return Err(format!(
                "a comma joins its last number, {word}, to other digits; pick the number with a regular expression"
            ));
        }
        if matches!(text.as_bytes()[place.end..], [b'h' | b'm', b'0'..=b'9', ..]) {
            return Err(format!(
                "its number, {word:.40}, is only the start of a time such as 0m1.5s; print seconds, as `time -p` does"
            ));
        }
        let number = word.replace(['d', 'D'], "e").parse().ok().filter(|number: &f64| number.is_finite());
        number.ok_or_else(|| format!("it printed `{word:.40}` where a finite number should be"))
    }

    /// Where it is printed, in order.
    fn places(&self, text: &str) -> Vec<Range<usize>> {
        let Printed::Matching(regex) = self else { return last_number(text).into_iter().collect() };
        let place = |found: Captures| {
            if let Some(group) = found.iter().skip(1).flatten().next() {
                return Some(group.range());
            }
            let whole = found.get(0)?;
            last_number(whole.as_str()).map(|place| whole.start() + place.start..whole.start() + place.end)
        };
        regex.captures_iter(text).filter_map(place).collect()
    }
}

/// Puts `#` for the numbers and the spaces that pad them. The rest of their lines may hold the program's answer.
pub fn blank<'a>(numbers: impl Iterator<Item = &'a Printed>, ran: &mut Ran) {
    let mut places = [Vec::new(), Vec::new()];
    for number in numbers {
        let in_streams = [&ran.stdout, &ran.stderr].into_iter().map(|output| number.places(text(output)));
        if let Some((stream, found)) = in_streams.enumerate().find(|(_, found)| !found.is_empty()) {
            places[stream].extend(found);
        }
    }
    for (output, mut places) in [&mut ran.stdout, &mut ran.stderr].into_iter().zip(places) {
        if places.is_empty() {
            continue;
        }
        places.sort_by_key(|place| place.start);
        let (text, mut kept, mut done) = (text(output), String::new(), 0);
        for place in places {
            if place.start >= done {
                kept += text[done..place.start].trim_matches(' ');
                kept += " # ";
            }
            done = done.max(place.end);
        }
        kept += text[done..].trim_start_matches(' ');
        *output = Output { digest: digest::of_bytes(kept.as_bytes()), tail: output.tail.clone(), text: Some(kept) };
    }
}

fn text(output: &Output) -> &str {
    output.text.as_deref().unwrap_or(&output.tail)
}

fn last_number(text: &str) -> Option<Range<usize>> {
    let mut end = text.len();
    text.rsplit('\n').find_map(|line| {
        let start = end - line.len();
        end = start.saturating_sub(1);
        let place = NUMBER.captures_iter(line).last()?.get(1)?.range();
        Some(start + place.start..start + place.end)
    })
}

/// 1,234 may be one number in either of two notations, or two numbers.
fn follows_digit_and_comma(before: &str) -> bool {
    let word = before.rsplit(|c: char| !c.is_ascii_digit() && c != ',' && c != '.').next().unwrap_or_default();
    let mut groups = word.split_terminator(',');
    let is_grouped = groups.next().is_some_and(|first| !first.is_empty() && !first.contains('.'))
        && groups.all(|group| group.len() == 3);
    word.ends_with(',') && is_grouped
}
