//! Mistakes in a space.

use std::fmt;

/// A mistake in a space, in words that name the parameter or constraint at fault.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SpaceError(pub(super) String);

impl SpaceError {
    pub(super) fn in_parameter(name: &str, why: impl fmt::Display) -> SpaceError {
        SpaceError(format!("parameter `{name}`: {why}"))
    }
}

impl fmt::Display for SpaceError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for SpaceError {}

/// The start of an expression, quoted.
pub(super) fn quoted(source: &str) -> String {
    match source.char_indices().nth(200) {
        Some((end, _)) => format!("`{}...`", &source[..end]),
        None => format!("`{source}`"),
    }
}
