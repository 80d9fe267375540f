//! What the user is told about a value that cannot be used.

use std::fmt;

/// A variable whose value was ignored. It displays as one line.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Complaint {
    /// The variable's name.
    pub variable: &'static str,
    /// Its value, as given.
    pub value: String,
    /// What would have been accepted.
    pub expected: &'static str,
}

impl fmt::Display for Complaint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Complaint { variable, value, expected } = self;
        write!(f, "{variable}={} is not valid: expected {expected}; using the default", quoted(value))
    }
}

/// `text` in quotes, short and free of control characters.
pub(crate) fn quoted(text: &str) -> String {
    const MOST_CHARACTERS: usize = 40;
    match text.char_indices().nth(MOST_CHARACTERS) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}
