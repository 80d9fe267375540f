//! Compiles the example that `trimtab demo` runs, so that its users need no compiler.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use crate::Result;

const SOURCE: &str = "demo/heat.c";

/// Leaves the program in `out` as `demo`, or an empty file where no compiler can build it.
pub fn build(out: &Path) -> Result<()> {
    println!("cargo::rerun-if-changed={SOURCE}");
    let program = out.join("demo");
    // Clang's code calls another runtime's entry points, so it would show nothing.
    let chosen = cc::Build::new().opt_level(2).debug(false).try_get_compiler().ok().filter(|tool| tool.is_like_gnu());
    let native = (env::var("HOST")? == env::var("TARGET")?).then(|| Command::new("gcc"));
    let built = chosen.map(|tool| tool.to_command()).into_iter().chain(native).any(|mut compiler| {
        compiler.args(["-std=c99", "-O2", "-fopenmp", SOURCE, "-o"]).arg(&program);
        compiler.output().is_ok_and(|output| output.status.success())
    });
    if !built {
        println!("cargo::warning=found no GCC with OpenMP, so `trimtab demo` will have no example to run");
        fs::write(program, [])?;
    }
    Ok(())
}
