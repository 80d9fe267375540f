//! A trial with its placeholders still open.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::pattern::Pattern;

/// A program and its arguments.
pub type Step = Vec<Pattern>;

#[derive(Clone, Debug)]
pub struct Recipe {
    pub name: Option<String>,
    /// Absolute. Relative paths start here.
    pub base: PathBuf,
    /// If trials have directories of their own, the start of those directories' paths.
    pub trial_prefix: Option<String>,
    /// Words that are made absolute in such a directory: they name files under `base` that are only read.
    pub anchored: BTreeSet<String>,
    /// It starts with the launcher, if there are ranks.
    pub run: Step,
    /// How many of its words are the launcher's.
    pub launcher_words: usize,
    pub baseline: Option<Step>,
    pub build: Option<Step>,
    pub prepare: Option<Step>,
    pub check: Option<Step>,
    pub clean_up: Option<Step>,
    pub ranks: Option<Pattern>,
    pub environment: Vec<(String, Pattern)>,
    pub templates: Vec<Deck>,
    pub stdin: Option<Pattern>,
    pub outputs: Vec<Pattern>,
    pub sources: BTreeSet<PathBuf>,
    /// Whether `sources` were found by a search, for want of declared ones.
    pub are_sources_guessed: bool,
    /// The files that describe the search.
    pub origins: Vec<PathBuf>,
}

/// A template that has been read.
#[derive(Clone, Debug)]
pub struct Deck {
    /// From the trial's directory.
    pub file: PathBuf,
    pub from: PathBuf,
    pub lines: Vec<Pattern>,
}

impl Recipe {
    /// Each with what messages call it.
    pub fn steps(&self) -> impl Iterator<Item = (&'static str, &Step)> {
        let others = [
            ("the baseline command", &self.baseline),
            ("the build command", &self.build),
            ("the prepare command", &self.prepare),
            ("the check command", &self.check),
            ("the clean-up command", &self.clean_up),
        ];
        let others = others.into_iter().filter_map(|(name, step)| Some((name, step.as_ref()?)));
        std::iter::once(("the command", &self.run)).chain(others)
    }

    /// Every pattern, with where it is.
    pub fn patterns(&self) -> impl Iterator<Item = (String, &Pattern)> {
        let words = self.steps().flat_map(|(name, step)| step.iter().map(move |word| (name.into(), word)));
        let variables = self.environment.iter().map(|(name, value)| (format!("the variable {name}"), value));
        let lines = self.templates.iter().flat_map(|deck| {
            deck.lines.iter().zip(1..).map(|(line, number)| (format!("{}, line {number}", deck.from.display()), line))
        });
        let others = self.ranks.iter().map(|it| ("ranks", it)).chain(self.stdin.iter().map(|it| ("stdin", it)));
        let others = others.chain(self.outputs.iter().map(|it| ("an output file", it)));
        words.chain(variables).chain(lines).chain(others.map(|(name, pattern)| (name.into(), pattern)))
    }
}
