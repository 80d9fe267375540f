//! `trimtab env`: shell text that preloads the runtime into every later command.

use std::os::unix::ffi::OsStrExt;

use trimtab_space::home::Home;

use crate::streams::{print, say};
use crate::{library, preload};

/// Prints the assignments, or nothing where commands must run untouched.
pub fn env() -> anyhow::Result<i32> {
    if trimtab_space::is_off() {
        return Ok(0);
    }
    let home = Home::locate();
    let Some(library) = library::install(&home) else {
        // Success, so that a job script under `set -e` goes on.
        say(format_args!("commands will run untouched: {}", library::NO_PLACE));
        return Ok(0);
    };
    let mut text = Vec::new();
    for (name, value) in preload::variables(&library, home.as_ref()) {
        let quoted = shlex::bytes::try_quote(value.as_bytes())?;
        text.extend([b"export ", name.as_bytes(), b"=", &quoted, b";\n"].concat());
    }
    print(text)?;
    Ok(0)
}
