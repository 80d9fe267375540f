//! What a program can get wrong.

use std::fmt;

/// A bad declaration, name or number. It displays as a sentence that names the choice.
///
/// ```
/// use trimtab::choice::{Choices, Parameter};
///
/// let error = Choices::try_new("blur", &[Parameter::integers("tile", &[])]).unwrap_err();
/// assert_eq!(error.to_string(), "choice `blur`: `tile` has no values");
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<str>);

impl Error {
    #[cold]
    pub(super) fn new(choice: &str, problem: impl fmt::Display) -> Error {
        Error(format!("choice `{choice}`: {problem}").into())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}
