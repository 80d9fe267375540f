//! Charts with two axes. Places are percentages, so a chart fits any width while its text keeps its size.

use std::collections::BTreeSet;
use std::fmt::Write;

use serde::Serialize;

use super::axis::{Axis, Tick, rounded};
use super::parts::{Colour, Drawing, Figure, Key, Swatch};

/// A series with more dots than this is one path, without tips.
const MOST_TIPS: usize = 120;

#[derive(Serialize)]
pub struct Plot {
    x: Axis,
    y: Axis,
    paths: Vec<Path>,
    dots: Vec<Dot>,
    /// Labelled upright lines.
    marks: Vec<Tick>,
    #[serde(skip)]
    legend: Vec<Key>,
}

#[derive(Serialize)]
struct Path {
    colour: Colour,
    swatch: Swatch,
    steps: String,
}

#[derive(Serialize)]
struct Dot {
    colour: Colour,
    swatch: Swatch,
    x: f64,
    y: f64,
    tip: String,
}

impl Plot {
    pub fn new(x: Axis, y: Axis) -> Plot {
        Plot { x, y, paths: Vec::new(), dots: Vec::new(), marks: Vec::new(), legend: Vec::new() }
    }

    fn place(&self, (x, y): (f64, f64)) -> (f64, f64) {
        (self.x.place(x), rounded(100.0 - self.y.place(y)))
    }

    /// Lines through each run of points or, with [`Swatch::Area`], the shapes that they enclose.
    pub fn path(&mut self, key: Key, runs: impl IntoIterator<Item = Vec<(f64, f64)>>) {
        let mut steps = String::new();
        for run in runs {
            let mut places: Vec<_> = run.into_iter().map(|point| self.place(point)).collect();
            places.dedup();
            for (index, &(x, y)) in places.iter().enumerate() {
                let is_level = |other: usize| places.get(other).is_some_and(|other| other.1 == y);
                if !(is_level(index.wrapping_sub(1)) && is_level(index + 1)) {
                    let _ = write!(steps, "{}{x} {y}", if index == 0 { 'M' } else { 'L' });
                }
            }
        }
        if !steps.is_empty() {
            self.paths.push(Path { colour: key.colour, swatch: key.swatch, steps });
            self.explain(key);
        }
    }

    /// A dot for each item, but for those that an earlier one would hide.
    pub fn dots<T>(&mut self, key: Key, items: impl Iterator<Item = (T, (f64, f64))>, tip: impl Fn(T) -> String) {
        let mut taken = BTreeSet::new();
        let placed = items.map(|(item, point)| (item, self.place(point)));
        let shown: Vec<_> = placed.filter(|(_, (x, y))| taken.insert(((x * 1.5) as u8, (y / 1.5) as u8))).collect();
        let (colour, swatch) = (key.colour, key.swatch);
        match shown.len() {
            0 => return,
            1..=MOST_TIPS => {
                self.dots.extend(shown.into_iter().map(|(item, (x, y))| Dot { colour, swatch, x, y, tip: tip(item) }));
            }
            _ => {
                let steps = shown.iter().map(|(_, (x, y))| format!("M{x:.1} {y:.1}h0")).collect();
                self.paths.push(Path { colour, swatch, steps });
            }
        }
        self.explain(key);
    }

    pub fn mark(&mut self, x: f64, label: String) {
        self.marks.push(Tick { at: self.x.place(x), label });
    }

    fn explain(&mut self, key: Key) {
        if !key.name.is_empty() && self.legend.iter().all(|other| other.name != key.name) {
            self.legend.push(key);
        }
    }

    pub fn figure(mut self, title: impl Into<String>, caption: impl Into<String>) -> Figure {
        let legend = std::mem::take(&mut self.legend);
        Figure::new(title, caption, legend, Drawing::Plot(Box::new(self)))
    }
}
