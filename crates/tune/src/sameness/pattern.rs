//! What several runs of a program print in common, line by line.

use std::collections::{HashMap, HashSet};

use super::leeway::Leeway;
use super::line::Line;
use super::words::shape;

/// Bounds the time spent looking for lines that have both moved and changed.
const MAX_SEARCH_STEPS: usize = 2_000_000;

/// If more different timings than this repeat, they are data, such as the lines of a log.
const MAX_COINCIDENCES: usize = 12;

pub(super) struct Pattern {
    /// Each after its index in the first run.
    lines: Vec<(usize, Line)>,
    order: Order,
    /// How many lines of the first run have no counterpart in some other.
    unmatched: usize,
}

#[derive(PartialEq)]
enum Order {
    Fixed,
    /// Lines change places.
    Shuffled,
    /// Lines come and go.
    Open,
}

/// Where a trial departs from the pattern. A side is `None` where it has no such line.
pub(super) struct Misfit<'a> {
    pub index: usize,
    pub byte: usize,
    pub expected: Option<&'a str>,
    pub found: Option<&'a str>,
}

impl Pattern {
    /// `runs` is not empty. With `spares_timings`, what looks like a timing is left out even if it did not vary.
    pub fn learn(runs: &[Vec<&str>], spares_timings: bool) -> Pattern {
        let pattern = Pattern::align(runs, spares_timings);
        let repeated = pattern.lines.iter().flat_map(|(_, line)| line.timings()).collect::<HashSet<_>>().len();
        let are_data = runs.len() > 1 && repeated > MAX_COINCIDENCES + pattern.varying();
        if are_data { Pattern::align(runs, false) } else { pattern }
    }

    fn align(runs: &[Vec<&str>], spares_timings: bool) -> Pattern {
        let first = &runs[0];
        let same_length = runs.iter().all(|run| run.len() == first.len());
        let is_shuffled = |run: &Vec<&str>| {
            let changed = || first.iter().zip(run).filter(|(a, b)| a != b);
            let (a, b): (Vec<&str>, Vec<&str>) = changed().unzip();
            let (c, d): (Vec<_>, Vec<_>) = changed().map(|(a, b)| (shape(a), shape(b))).unzip();
            is_reordering(&a, &b) || is_reordering(&c, &d)
        };
        if same_length && !runs.iter().any(is_shuffled) {
            let line =
                |index: usize| Line::learn(&runs.iter().map(|run| run[index]).collect::<Vec<_>>(), spares_timings);
            let lines = (0..first.len()).map(|index| (index, line(index))).collect();
            return Pattern { lines, order: Order::Fixed, unmatched: 0 };
        }

        // A line's counterpart is the same line, or else the one that is as far along among those of its shape.
        let sets: Vec<HashSet<&str>> = runs.iter().map(|run| run.iter().copied().collect()).collect();
        let is_steady = |line: &str| sets.iter().all(|set| set.contains(line));
        let mut groups: HashMap<_, Vec<Vec<(usize, &str)>>> = HashMap::new();
        for (number, run) in runs.iter().enumerate() {
            for (index, &line) in run.iter().enumerate().filter(|(_, line)| !is_steady(line)) {
                groups.entry(shape(line)).or_insert_with(|| vec![Vec::new(); runs.len()])[number].push((index, line));
            }
        }
        let steady = first.iter().enumerate().filter(|(_, line)| is_steady(line));
        let mut lines: Vec<_> =
            steady.map(|(index, &line)| (index, Line::learn(&vec![line; runs.len()], spares_timings))).collect();
        for group in groups.values().filter(|group| group.iter().all(|run| run.len() == group[0].len())) {
            lines.extend(group[0].iter().enumerate().map(|(at, &(index, _))| {
                (index, Line::learn(&group.iter().map(|run| run[at].1).collect::<Vec<_>>(), spares_timings))
            }));
        }
        lines.sort_by_key(|&(index, _)| index);
        let unmatched = first.len() - lines.len();
        Pattern { lines, order: if same_length && unmatched == 0 { Order::Shuffled } else { Order::Open }, unmatched }
    }

    /// How many lines are compared, in whole or in part.
    pub fn compared(&self) -> usize {
        self.lines.iter().filter(|(_, line)| line.is_compared()).count()
    }

    /// How many lines are left out, in whole or in part, since they vary.
    pub fn varying(&self) -> usize {
        self.unmatched + self.lines.iter().filter(|(_, line)| line.varies).count()
    }

    /// How many other lines have a part that is left out since it looks like a timing.
    pub fn timed(&self) -> usize {
        self.lines.iter().filter(|(_, line)| !line.varies && line.timings().next().is_some()).count()
    }

    /// The first place where `run` does not fit.
    pub fn misfit<'a>(&'a self, run: &[&'a str], leeway: &Leeway) -> Option<Misfit<'a>> {
        if self.order != Order::Fixed {
            return self.misfit_in_any_order(run, leeway);
        }
        (0..run.len().max(self.lines.len())).find_map(|index| {
            let (expected, found) = (self.lines.get(index).map(|(_, line)| line), run.get(index).copied());
            let byte = expected.zip(found).map_or(Some(0), |(expected, found)| expected.misfit(found, leeway))?;
            Some(Misfit { index, byte, expected: expected.map(|line| &*line.text), found })
        })
    }

    fn misfit_in_any_order<'a>(&'a self, run: &[&'a str], leeway: &Leeway) -> Option<Misfit<'a>> {
        let printed: HashSet<_> = run.iter().copied().collect();
        let (mut next, mut steps) = (0, 0..MAX_SEARCH_STEPS);
        let missing = self.lines.iter().filter(|(_, line)| !printed.contains(&*line.text)).find(|(_, line)| {
            // Most lines come soon after the one before.
            let candidates = (next..run.len()).chain(0..next).zip(steps.by_ref());
            let found = candidates.map(|(at, _)| at).find(|&at| line.misfit(run[at], leeway).is_none());
            next = found.unwrap_or(0);
            found.is_none()
        });
        let known: HashSet<_> = self.lines.iter().map(|(_, line)| &*line.text).collect();
        if let Some((index, line)) = missing {
            let wanted = shape(&line.text);
            let found = run.iter().copied().find(|found| !known.contains(found) && shape(found) == wanted);
            return Some(Misfit { index: *index, byte: 0, expected: Some(&line.text), found });
        }
        let is_verbatim = printed == known && self.varying() + self.timed() == 0;
        if self.order == Order::Open || run.len() == self.lines.len() && !is_verbatim {
            return None;
        }
        // If only the order varies, no line may be added or dropped either.
        let key = |line: &'a str| if is_verbatim { vec![line] } else { shape(line) };
        let mut counts: HashMap<Vec<&str>, isize> = HashMap::new();
        self.lines.iter().for_each(|(_, line)| *counts.entry(key(&line.text)).or_default() -= 1);
        run.iter().for_each(|line| *counts.entry(key(line)).or_default() += 1);
        if run.len() > self.lines.len() {
            let index = run.iter().rposition(|line| counts[&key(line)] > 0)?;
            return Some(Misfit { index, byte: 0, expected: None, found: Some(run[index]) });
        }
        let (index, line) = self.lines.iter().rfind(|(_, line)| counts[&key(&line.text)] < 0)?;
        Some(Misfit { index: *index, byte: 0, expected: Some(&line.text), found: None })
    }
}

/// Whether the two have the same items, in another order.
pub(super) fn is_reordering<T: Ord>(a: &[T], b: &[T]) -> bool {
    fn sorted<T: Ord>(items: &[T]) -> Vec<&T> {
        let mut items: Vec<_> = items.iter().collect();
        items.sort_unstable();
        items
    }
    a != b && a.len() == b.len() && sorted(a) == sorted(b)
}

/// Each line, with its end. What a progress bar writes over counts as a line.
pub(super) fn lines(text: &str) -> Vec<&str> {
    let mut lines = Vec::new();
    for mut line in text.split_inclusive('\n') {
        while let Some(end) = line.find('\r').filter(|&end| !matches!(&line[end..], "\r\n" | "\r")) {
            lines.push(&line[..=end]);
            line = &line[end + 1..];
        }
        lines.push(line);
    }
    lines
}
