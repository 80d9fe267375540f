//! The vocabulary of trimtab, and the files it keeps.

mod words;
pub use words::*;

#[cfg(feature = "files")]
pub mod home;
#[cfg(feature = "files")]
pub mod profile;
#[cfg(feature = "files")]
pub mod record;
