//! The `trimtab` command.

// Rust's own start-up ignores SIGPIPE and reopens closed streams, and `trimtab run` would pass both on.
#![no_main]

use std::ffi::c_int;

#[unsafe(no_mangle)]
extern "C" fn main() -> c_int {
    std::process::exit(trimtab_cli::main())
}
