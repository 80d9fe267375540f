//! Export as Rust.

use trimtab_space::model::{Action, Advice, Rule, Stage};

use super::Syntax;

pub struct Rust;

const TEMPLATE: &str = r#"// A trimtab model. `trimtab explain` gives its rules in words.

/// The features, in the order that the functions take them. An unknown value is NaN.
pub const FEATURES: &[&str] = &[
    @features
];

/// The names of the known sites.
pub const KNOWN: &[&str] = &[
    @names
];

const SITES: &[(&str, usize)] = &[
    @sites
];

/// The kind of site.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Door {
    /// An OpenMP region.
    Region,
    /// A loop of the Rust library.
    Loop,
}

/// How to run a launch.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Advice {
    /// "one", "free", "free/N", "cores" or "members".
    pub threads: &'static str,
    /// "spin", "yield" or "sleep".
    pub wait: &'static str,
    /// "spread" or "gathered".
    pub placement: &'static str,
    /// "whole", "coarse" or "fine".
    pub grain: &'static str,
    /// The share of the training cases in which this was within 5% of the best.
    pub confidence: f32,
}

/// The index of the known site with this identity.
pub fn find(site: &str) -> Option<usize> {
    SITES.iter().find(|entry| entry.0 == site).map(|entry| entry.1)
}

/// The index of the known site that a timed region is taken for.
#[allow(unused, invalid_nan_comparisons, clippy::all)]
pub fn recognise(f: &[f32; FEATURES.len()]) -> Option<usize> {
    @recognise
    None
}

/// What to do, if any rule covers the launch.
#[allow(unused, invalid_nan_comparisons, clippy::all)]
pub fn advise(door: Door, known: Option<usize>, f: &[f32; FEATURES.len()]) -> Option<Advice> {
    let advice = |threads, wait, placement, grain, confidence| Advice { threads, wait, placement, grain, confidence };
    let is_timed = !f[0].is_nan();
    @advise
    None
}
"#;

impl Syntax for Rust {
    fn template(&self) -> &'static str {
        TEMPLATE
    }

    fn text(&self, text: &str) -> String {
        format!("\"{}\"", text.escape_default())
    }

    fn number(&self, number: f32) -> String {
        match number {
            f32::INFINITY => "f32::INFINITY".into(),
            f32::NEG_INFINITY => "f32::NEG_INFINITY".into(),
            _ if number.is_nan() => "f32::NAN".into(),
            _ => format!("{number:?}"),
        }
    }

    fn when(&self, condition: &str) -> String {
        format!("if {condition} {{")
    }

    fn pair(&self, site: &str, index: usize) -> String {
        format!("({site}, {index}),")
    }

    fn is_known(&self, index: usize) -> String {
        format!("known == Some({index})")
    }

    fn fits(&self, rule: &Rule) -> String {
        format!("door == Door::{:?} && {}is_timed", rule.door, if rule.stage == Stage::Timed { "" } else { "!" })
    }

    fn give_advice(&self, advice: &Advice) -> String {
        let (Action { share, wait, placement, grain }, confidence) = (advice.action, self.number(advice.confidence));
        format!(r#"return Some(advice("{share}", "{wait}", "{placement}", "{grain}", {confidence}));"#)
    }

    fn give_index(&self, index: usize) -> String {
        format!("return Some({index});")
    }
}
