//! What a section is made of. The templates draw these and know no section, and all strings are plain text.

use serde::Serialize;

use super::axis::{Axis, rounded};
use super::plot::Plot;

/// How much of a name from a user's program is shown.
pub const LONGEST_NAME: usize = 160;

#[derive(Serialize)]
pub struct Section {
    /// The programs that it is about, for the title.
    pub programs: Vec<String>,
    /// What it comes to, for the summary.
    pub gist: String,
    pub blocks: Vec<Block>,
}

/// Why there is no section.
#[derive(Serialize)]
pub struct Missing {
    pub why: String,
    /// The command that makes what is missing.
    pub command: Option<&'static str>,
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case", tag = "kind", content = "it")]
pub enum Block {
    Text(String),
    Code(String),
    /// Figures in large type, each with what it is.
    Tiles(Vec<(String, String)>),
    /// A title and sentences.
    Notes(String, Vec<String>),
    Figure(Figure),
    /// Small figures side by side.
    Figures(Vec<Figure>),
    Table(Table),
    /// Blocks that open from a line of text.
    Fold(String, Vec<Block>),
}

#[derive(Serialize)]
pub struct Figure {
    pub title: String,
    pub subtitle: String,
    pub caption: String,
    pub legend: Vec<Key>,
    pub drawing: Drawing,
}

impl Figure {
    pub fn new(title: impl Into<String>, caption: impl Into<String>, legend: Vec<Key>, drawing: Drawing) -> Figure {
        Figure { title: title.into(), subtitle: String::new(), caption: caption.into(), legend, drawing }
    }
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case", tag = "kind", content = "it")]
pub enum Drawing {
    Plot(Box<Plot>),
    Bars {
        axis: Option<Axis>,
        bars: Vec<Bar>,
    },
    /// Bars that line up with the plots above them.
    Lanes {
        axis: Axis,
        bars: Vec<Bar>,
    },
    Tree(Branch),
}

/// Okabe and Ito's hues, which the colour-blind can tell apart. The style sheet has a light and a dark shade.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Colour {
    Blue,
    Orange,
    Green,
    Pink,
    Sky,
    Red,
    Grey,
    Ink,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Swatch {
    Area,
    Line,
    Dashes,
    Dot,
    Ring,
}

/// How a series looks, and its entry in a legend unless it has no name.
#[derive(Clone, Serialize)]
pub struct Key {
    pub name: String,
    pub colour: Colour,
    pub swatch: Swatch,
}

impl Key {
    pub fn new(name: impl Into<String>, colour: Colour, swatch: Swatch) -> Key {
        Key { name: name.into(), colour, swatch }
    }
}

/// A labelled row with coloured stretches.
#[derive(Default, Serialize)]
pub struct Bar {
    pub label: String,
    /// Follows the label, more faintly.
    pub aside: String,
    /// Stands at the far end.
    pub value: String,
    pub stretches: Vec<Stretch>,
    /// The place of a tick.
    pub mark: Option<f64>,
    /// Sentences that the row opens to.
    pub details: Vec<String>,
}

#[derive(Serialize)]
pub struct Stretch {
    from: f64,
    width: f64,
    colour: Colour,
    /// From 0 to 100.
    height: f64,
    tip: String,
}

impl Stretch {
    /// Between two places from 0 to 100.
    pub fn new(from: f64, until: f64, colour: Colour, tip: String) -> Stretch {
        Stretch { from: rounded(from), width: rounded(until - from).max(0.15), colour, height: 100.0, tip }
    }

    /// The same with a share of its height, though never so little that it cannot be seen.
    pub fn lowered(self, share: f64) -> Stretch {
        Stretch { height: (share.clamp(0.15, 1.0) * 100.0).round(), ..self }
    }
}

/// A node of a tree, with the answer that leads to it.
#[derive(Default, Serialize)]
pub struct Branch {
    pub answer: String,
    /// A question, or a leaf's verdict.
    pub text: String,
    /// What the question is about, or how sure the verdict is.
    pub aside: String,
    /// A verdict's colour, and its confidence from 0 to 100.
    pub verdict: Option<(Colour, f64)>,
    pub branches: Vec<Branch>,
}

#[derive(Serialize)]
pub struct Table {
    pub title: String,
    /// The first is of text, and the others of figures.
    pub columns: Vec<String>,
    pub rows: Vec<Vec<String>>,
}
