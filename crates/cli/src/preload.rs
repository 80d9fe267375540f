//! The environment variables that put a process on our runtime, or take it off.

use std::env;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::Path;

use trimtab_space::home::{HOME_VARIABLE, Home};

use crate::library::FILE_NAME;

pub const PRELOAD: &str = "LD_PRELOAD";
const ASAN: &str = "ASAN_OPTIONS";
/// AddressSanitizer otherwise exits when it is not the first library.
const ASAN_ANY_ORDER: &str = "verify_asan_link_order=0";

/// What to set so that processes load `library` and agree on `home`. Setting it twice changes nothing.
pub fn variables(library: &Path, home: Option<&Home>) -> Vec<(&'static str, OsString)> {
    let mut variables = vec![(PRELOAD, joined(&others(), library.as_os_str()))];
    let asan = env::var_os(ASAN).unwrap_or_default();
    let present = asan.as_bytes().starts_with(ASAN_ANY_ORDER.as_bytes());
    variables.push((ASAN, if present { asan } else { joined(ASAN_ANY_ORDER.as_ref(), &asan) }));
    // A relative path would name another place after each `cd`.
    let relative = env::var_os(HOME_VARIABLE).is_some_and(|path| !path.is_empty() && Path::new(&path).is_relative());
    variables.extend(home.filter(|_| relative).map(|home| (HOME_VARIABLE, home.path().into())));
    variables
}

/// The inherited `LD_PRELOAD` without any trimtab library.
pub fn others() -> OsString {
    let list = env::var_os(PRELOAD).unwrap_or_default();
    let ours = |entry: &[u8]| entry.rsplit(|&byte| byte == b'/').next() == Some(FILE_NAME.as_bytes());
    let entries = list.as_bytes().split(|byte| b" :".contains(byte));
    OsString::from_vec(entries.filter(|entry| !entry.is_empty() && !ours(entry)).collect::<Vec<_>>().join(&b':'))
}

fn joined(first: &OsStr, second: &OsStr) -> OsString {
    [first, second].into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(OsStr::new(":"))
}
