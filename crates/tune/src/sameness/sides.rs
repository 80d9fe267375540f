//! Whether trimtab's runs print what stock runs print, apart from what stock runs do not repeat themselves.

use std::hash::{DefaultHasher, Hasher};

use serde::Serialize;

use super::leeway::Leeway;
use super::pattern::{Misfit, Pattern, is_reordering, lines};
use crate::recorder::{decode, excerpt};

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
    /// Keeps at most `room` bytes.
    pub fn new(room: usize) -> Capture {
        Capture { head: Vec::new(), room, lines: 0, rest: None }
    }

    /// Takes the next piece of the output.
    pub fn add(&mut self, mut bytes: &[u8]) {
        if self.rest.is_none() {
            for line in bytes.split_inclusive(|&byte| byte == b'\n') {
                if self.head.len() + line.len() > self.room || self.lines == MAX_LINES.min(self.room / 16) {
                    // Cutting at the start of a line makes the cut independent of how the bytes arrived.
                    let whole = self.head.iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1);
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

    fn rest(&self) -> Option<u64> {
        self.rest.as_ref().map(Hasher::finish)
    }
}

/// What [`compare`] found.
#[derive(Debug, Default, Serialize)]
pub struct Comparison {
    /// In a word.
    pub verdict: Verdict,
    /// How many lines were compared in whole or in part.
    pub lines: usize,
    /// How many lines were left out in whole or in part, since they vary between stock runs.
    pub varying_lines: usize,
    /// Whether the end of a long output was left out for the same reason.
    pub varying_end: bool,
    /// The first line that differs.
    pub difference: Option<Difference>,
}

/// Whether the two sides print the same.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// In all that stock runs repeat.
    Same,
    /// The same lines, in an order that no stock run had.
    Reordered,
    /// In something that stock runs repeat.
    Different,
    /// No run printed anything.
    Empty,
    /// One side never finished, or stock runs have nothing in common.
    #[default]
    Unknown,
}

/// One line, as each side that has it prints it.
#[derive(Debug, Serialize)]
pub struct Difference {
    /// From 1.
    pub line: usize,
    /// Without trimtab.
    pub stock: Option<String>,
    /// With it.
    pub trimtab: Option<String>,
}

/// Compares the outputs of the runs that finished.
pub fn compare(stock: &[&Capture], trimtab: &[&Capture]) -> Comparison {
    let ([first, ..], [_, ..]) = (stock, trimtab) else { return Comparison::default() };
    let captures = || stock.iter().chain(trimtab);
    if captures().all(|capture| capture.head.is_empty() && capture.rest.is_none()) {
        return Comparison { verdict: Verdict::Empty, ..Comparison::default() };
    }
    let texts: Vec<_> = captures().map(|capture| decode(&capture.head)).collect();
    let mut runs: Vec<_> = texts.iter().map(|text| lines(text)).collect();
    // Long outputs are cut at different lines if a field's width varies.
    let cut_unevenly =
        captures().all(|capture| capture.rest.is_some()) && runs.iter().any(|run| run.len() != runs[0].len());
    if cut_unevenly {
        let shortest = runs.iter().map(Vec::len).min().unwrap_or(0);
        runs.iter_mut().for_each(|run| run.truncate(shortest));
    }
    let (theirs, ours) = runs.split_at(stock.len());

    let pattern = Pattern::learn(theirs, false);
    let difference = ours.iter().find_map(|run| pattern.misfit(run, &Leeway::default())).map(difference);
    let mut result =
        Comparison { lines: pattern.compared(), varying_lines: pattern.varying(), difference, ..Comparison::default() };

    result.varying_end = stock.iter().any(|capture| capture.rest() != first.rest());
    let end_compared = !result.varying_end && first.rest.is_some();
    let end_differs = !result.varying_end && trimtab.iter().any(|capture| capture.rest() != first.rest());
    result.verdict = match result.difference {
        _ if end_differs => Verdict::Different,
        Some(_) if ours.iter().all(|run| *run == theirs[0] || is_reordering(run, &theirs[0])) => Verdict::Reordered,
        Some(_) => Verdict::Different,
        None if result.lines > 0 || end_compared => Verdict::Same,
        None => Verdict::Unknown,
    };
    result
}

fn difference(misfit: Misfit) -> Difference {
    let [stock, trimtab] = [misfit.expected, misfit.found].map(|line| line.map(|line| excerpt(line, misfit.byte)));
    Difference { line: misfit.index + 1, stock, trimtab }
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
