//! The vocabulary of trimtab, and the files it keeps.

#[macro_use]
mod text;
mod words;
pub use text::{fnv, one_line};
pub use words::*;

#[cfg(all(feature = "disk", target_os = "linux"))]
pub mod disk;
#[cfg(feature = "files")]
pub mod home;
pub mod model;
#[cfg(feature = "params")]
pub mod params;
#[cfg(feature = "files")]
pub mod profile;
#[cfg(feature = "files")]
pub mod record;
pub mod recording;

/// The variable that turns trimtab off.
pub const SWITCH: &str = "TRIMTAB";

/// Whether the user has turned trimtab off.
pub fn is_off() -> bool {
    let value = std::env::var(SWITCH).unwrap_or_default();
    ["off", "0", "false", "no"].iter().any(|word| value.trim().eq_ignore_ascii_case(word))
}
