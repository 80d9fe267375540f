//! `trimtab supervise-job` on its own, for programs and tests that use this crate without the `trimtab` binary.

use std::path::PathBuf;

fn main() {
    let order = std::env::args_os().nth(2).map(PathBuf::from);
    std::process::exit(trimtab_tune::supervisor::main(order.as_deref()))
}
