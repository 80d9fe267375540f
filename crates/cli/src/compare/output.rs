//! Whether trimtab's runs print what stock runs print, apart from what stock runs do not repeat themselves.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hasher};

use serde::Serialize;

/// Bounds the memory that the lists of lines take.
const MAX_LINES: usize = 50_000;

/// The first lines of one run's output, and a hash of the rest.
pub struct Capture {
    head: Vec<u8>,
    room: usize,
    lines: usize,
    rest: Option<DefaultHasher>,
}

impl Capture {
    pub fn new(room: usize) -> Capture {
        Capture { head: Vec::new(), room, lines: 0, rest: None }
    }

    pub fn add(&mut self, mut bytes: &[u8]) {
        if self.rest.is_none() {
            for line in bytes.split_inclusive(|&byte| byte == b'\n') {
                if self.head.len() + line.len() > self.room || self.lines == MAX_LINES.min(self.room / 16) {
                    // Cutting at the start of a line makes the cut independent of how the bytes arrived.
                    let whole = memchr::memrchr(b'\n', &self.head).map_or(0, |end| end + 1);
                    self.rest.insert(DefaultHasher::new()).write(&self.head.split_off(whole));
                    break;
                }
                self.head.extend(line);
                self.lines += usize::from(line.ends_with(b"\n"));
                bytes = &bytes[line.len()..];
            }
        }
        if let Some(rest) = &mut self.rest {
            rest.write(bytes);
        }
    }

    fn lines(&self) -> Lines<'_> {
        self.head.split_inclusive(|&byte| byte == b'\n').collect()
    }

    fn rest(&self) -> Option<u64> {
        self.rest.as_ref().map(Hasher::finish)
    }
}

type Lines<'a> = Vec<&'a [u8]>;

#[derive(Debug, Default, Serialize)]
pub struct Comparison {
    pub verdict: Verdict,
    /// How many lines were compared in whole or in part.
    pub lines: usize,
    /// How many lines were left out in whole or in part, since they vary between stock runs.
    pub varying_lines: usize,
    /// Whether the end of a long output was left out for the same reason.
    pub varying_end: bool,
    pub difference: Option<Difference>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Same,
    /// The same lines, in an order that no stock run had.
    Reordered,
    Different,
    /// No run printed anything.
    Empty,
    /// One side never finished, or stock runs have nothing in common.
    #[default]
    Unknown,
}

#[derive(Debug, Serialize)]
pub struct Difference {
    pub line: usize,
    pub stock: Option<String>,
    pub trimtab: Option<String>,
}

/// Compares the outputs of the runs that finished.
pub fn compare(stock: &[&Capture], trimtab: &[&Capture]) -> Comparison {
    let ([first, ..], [_, ..]) = (stock, trimtab) else { return Comparison::default() };
    let captures = || stock.iter().chain(trimtab);
    if captures().all(|capture| capture.head.is_empty() && capture.rest.is_none()) {
        return Comparison { verdict: Verdict::Empty, ..Comparison::default() };
    }
    let mut runs: Vec<_> = captures().map(|capture| capture.lines()).collect();
    // Long outputs are cut at different lines if a field's width varies.
    let cut_unevenly =
        captures().all(|capture| capture.rest.is_some()) && runs.iter().any(|run| run.len() != runs[0].len());
    if cut_unevenly {
        let shortest = runs.iter().map(Vec::len).min().unwrap_or(0);
        runs.iter_mut().for_each(|run| run.truncate(shortest));
    }
    let (theirs, ours) = runs.split_at(stock.len());

    let reference = sorted(&theirs[0]);
    let shuffled = theirs.iter().any(|run| *run != theirs[0] && sorted(run) == reference);
    let aligned = !shuffled && theirs.iter().all(|run| run.len() == reference.len());
    let mut result = if aligned { by_position(theirs, ours) } else { by_presence(theirs, ours) };

    result.varying_end = stock.iter().any(|capture| capture.rest() != first.rest());
    let end_compared = !result.varying_end && first.rest.is_some();
    let end_differs = !result.varying_end && trimtab.iter().any(|capture| capture.rest() != first.rest());
    result.verdict = match result.difference {
        _ if end_differs => Verdict::Different,
        Some(_) if ours.iter().all(|run| sorted(run) == reference) => Verdict::Reordered,
        Some(_) => Verdict::Different,
        None if result.lines > 0 || end_compared => Verdict::Same,
        None => Verdict::Unknown,
    };
    result
}

/// Compares line with line, and within a line that varies, field with field.
fn by_position(stock: &[Lines], trimtab: &[Lines]) -> Comparison {
    let mut result = Comparison::default();
    let mut differ = |index: usize, ours: Option<&[u8]>| {
        result.difference.get_or_insert_with(|| difference(index, stock[0].get(index).copied(), ours));
    };
    let (mut compared, mut varying) = (0, 0);
    for (index, &line) in stock[0].iter().enumerate() {
        let steady =
            stock.iter().any(|run| run[index] != line).then(|| steady_fields(stock.iter().map(|run| run[index])));
        varying += usize::from(steady.is_some());
        compared += usize::from(steady.as_ref().is_none_or(|fields| fields.iter().any(Option::is_some)));
        let fits = |ours: &[u8]| match &steady {
            None => ours == line,
            Some(steady) if steady.is_empty() => true,
            Some(steady) => {
                fields(ours).count() == steady.len() && fields(ours).zip(steady).all(|(a, b)| b.is_none_or(|b| a == b))
            }
        };
        if let Some(ours) = trimtab.iter().map(|run| run.get(index).copied()).find(|ours| !ours.is_some_and(fits)) {
            differ(index, ours);
        }
    }
    if let Some(extra) = trimtab.iter().find_map(|run| run.get(stock[0].len())) {
        differ(stock[0].len(), Some(extra));
    }
    Comparison { lines: compared, varying_lines: varying, ..result }
}

/// Where lines come and go or change places, each line that all stock runs print must be printed.
fn by_presence(stock: &[Lines], trimtab: &[Lines]) -> Comparison {
    let sets = |runs: &[Lines<'_>]| -> Vec<BTreeSet<u64>> {
        runs.iter().map(|run| run.iter().map(|line| hash(line)).collect()).collect()
    };
    let (theirs, ours) = (sets(stock), sets(trimtab));
    let in_all = |sets: &[BTreeSet<u64>], line| sets.iter().all(|set| set.contains(&hash(line)));
    let steady: Vec<_> = stock[0].iter().enumerate().filter(|(_, line)| in_all(&theirs, line)).collect();
    let missing =
        steady.iter().find(|(_, line)| !in_all(&ours, line)).map(|(at, line)| difference(*at, Some(line), None));
    // If only the order varies, nothing may be added either.
    let added = theirs.iter().all(|set| *set == theirs[0]).then(|| {
        let mut lines = trimtab.iter().flat_map(|run| run.iter().enumerate());
        lines.find(|(_, line)| !theirs[0].contains(&hash(line))).map(|(at, line)| difference(at, None, Some(line)))
    });
    let (lines, varying_lines) = (steady.len(), stock[0].len() - steady.len());
    Comparison { lines, varying_lines, difference: missing.or(added.flatten()), ..Comparison::default() }
}

/// The fields that all versions of a line share. Empty if they do not even agree on how many there are.
fn steady_fields<'a>(mut versions: impl Iterator<Item = &'a [u8]>) -> Vec<Option<&'a [u8]>> {
    let mut steady: Vec<_> = versions.next().into_iter().flat_map(fields).map(Some).collect();
    for line in versions {
        if fields(line).count() != steady.len() {
            return Vec::new();
        }
        steady
            .iter_mut()
            .zip(fields(line))
            .filter(|(kept, field)| **kept != Some(field))
            .for_each(|(kept, _)| *kept = None);
    }
    steady
}

fn fields(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    line.split(|byte| byte.is_ascii_whitespace() || b",;=|()[]{}\"".contains(byte)).filter(|field| !field.is_empty())
}

fn sorted<'a>(lines: &Lines<'a>) -> Lines<'a> {
    let mut lines = lines.clone();
    lines.sort_unstable();
    lines
}

fn hash(line: &[u8]) -> u64 {
    let mut hasher = DefaultHasher::new();
    hasher.write(line);
    hasher.finish()
}

fn difference(index: usize, stock: Option<&[u8]>, trimtab: Option<&[u8]>) -> Difference {
    let text = |line: &[u8]| crate::words::shortened(String::from_utf8_lossy(line).trim_end_matches('\n'), 200);
    Difference { line: index + 1, stock: stock.map(text), trimtab: trimtab.map(text) }
}

#[cfg(test)]
mod tests {
    use super::Verdict::*;
    use super::*;

    /// Each run's bytes arrive in pieces of another size.
    fn compared(stock: &[&str], trimtab: &str) -> Comparison {
        let capture = |(index, text): (usize, &&str)| {
            let mut capture = Capture::new(100);
            text.as_bytes().chunks(1 + 7 * index).for_each(|piece| capture.add(piece));
            assert!(capture.head.len() <= 100);
            capture
        };
        let runs: Vec<_> = stock.iter().chain([&trimtab]).enumerate().map(capture).collect();
        let runs: Vec<_> = runs.iter().collect();
        compare(&runs[..stock.len()], &runs[stock.len()..])
    }

    #[test]
    fn only_what_stock_runs_repeat_is_compared() {
        for (stock, trimtab, verdict, varying) in [
            (["a\nb\n", "a\nb\n"], "a\nb\n", Same, 0),
            (["a\nb\n", "a\nb\n"], "a\nc\n", Different, 0),
            (["a\nb\n", "a\nb\n"], "a\n", Different, 0),
            (["a\nb\n", "a\nb\n"], "a\nb\nc\n", Different, 0),
            (["a\nb\n", "a\nb\n"], "b\na\n", Reordered, 0),
            (["a\nb\n", "b\na\n"], "b\na\n", Same, 0),
            (["a\nb\n", "b\na\n"], "b\na\nc\n", Different, 0),
            (["sum=7 in 1.5 s\n", "sum=7 in  12 s\n"], "sum=7 in 0.1 s\n", Same, 1),
            (["sum=7 in 1.5 s\n", "sum=7 in  12 s\n"], "sum=8 in 0.1 s\n", Different, 1),
            (["9%\nsum 7\n", "5%\n8%\nsum 7\n"], "sum 7\n", Same, 1),
            (["9%\nsum 7\n", "5%\n8%\nsum 7\n"], "sum 8\n", Different, 1),
            (["1\n", "2\n"], "3\n", Unknown, 1),
            (["", ""], "", Empty, 0),
            (["", ""], "oops", Different, 0),
        ] {
            let found = compared(&stock, trimtab);
            assert_eq!((found.verdict, found.varying_lines), (verdict, varying), "{stock:?} {trimtab:?}");
        }
    }

    #[test]
    fn the_end_of_a_long_output_is_compared_by_hash() {
        for piece in ["x\n", "a much longer line of output\n", "no line ends "] {
            let [a, b] = ["a", "b"].map(|end| piece.repeat(50) + end);
            assert_eq!(compared(&[&a, &a], &a).verdict, Same);
            assert_eq!(compared(&[&a, &a], &b).verdict, Different);
            assert!(compared(&[&a, &b], &a).varying_end);
        }
    }
}
