//! The few lines that the runtime prints.

use std::fmt::Display;

/// Writes to standard error in one call, so that lines of different threads do not mix.
pub fn print(text: &[u8]) {
    // SAFETY: the slice is readable. A failure is of no use to the program.
    trimtab_pool::undisturbed(|| unsafe { libc::write(libc::STDERR_FILENO, text.as_ptr().cast(), text.len()) });
}

pub fn say(what: impl Display) {
    print(format!("trimtab: {what}\n").as_bytes());
}

/// Ends the program where OpenMP demands it.
pub fn fatal(what: impl Display) -> ! {
    trimtab_pool::go_home();
    say(what);
    std::process::exit(1)
}
