//! The differences that are excused: a number within the tolerance, and an echo of the config.

use trimtab_space::params::Config;

use super::words::{number, pieces, words};

/// In what ways a trial's words may differ from the baseline's.
#[derive(Default)]
pub(super) struct Leeway {
    /// Relative.
    pub tolerance: f64,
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
    pub fn excuses(&self, theirs: &str, ours: &str, tolerance: f64, label: &str) -> bool {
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
    pub fn long_echo<'a>(
        &self,
        theirs: impl Iterator<Item = &'a str> + Clone,
        ours: &[(usize, &str)],
    ) -> Option<(usize, usize)> {
        self.echoes.iter().find_map(|echo| {
            let (old, new) = (words(echo.old.as_deref().unwrap_or("")), words(echo.new.as_deref().unwrap_or("")));
            let is_there = old.iter().map(|word| word.1).eq(theirs.clone().take(old.len()))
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
