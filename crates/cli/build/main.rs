//! Builds what the `trimtab` binary carries inside it.

mod demo;
mod runtime;

use std::env;
use std::path::PathBuf;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> Result<()> {
    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or("cargo did not set OUT_DIR")?);
    demo::build(&out)?;
    runtime::build(&out)
}
