//! Our own standard streams.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, ErrorKind, Write};
use std::os::fd::{AsRawFd, IntoRawFd};

use anyhow::Context;

/// Does what Rust's start-up would have done.
pub fn prepare() {
    // A file opened later must not become a standard stream.
    while let Some(null) = File::options().read(true).write(true).open("/dev/null").ok().filter(|f| f.as_raw_fd() < 3) {
        // Opened close-on-exec, so a child finds it closed as we did.
        let _ = null.into_raw_fd();
    }
    // SAFETY: ignoring a signal installs no code.
    unsafe { libc::signal(libc::SIGPIPE, libc::SIG_IGN) };
}

/// Writes a command's result. A reader that has seen enough is no error.
pub fn print(text: impl AsRef<[u8]>) -> anyhow::Result<()> {
    let mut out = io::stdout().lock();
    match out.write_all(text.as_ref()).and_then(|()| out.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot write to standard output"),
    }
}

/// Writes a result as JSON.
pub fn print_json(value: &impl serde::Serialize) -> anyhow::Result<()> {
    print(serde_json::to_string_pretty(value)? + "\n")
}

/// Writes a message to standard error, in one piece so that those of several ranks do not mix.
pub fn say(message: impl Display) {
    let _ = io::stderr().write_all(format!("trimtab: {message}\n").as_bytes());
}
