//! `trimtab demo`: a comparison on the bundled example.

use std::fs::Permissions;
use std::os::unix::fs::PermissionsExt;
use std::time::Duration;

use anyhow::{Context, ensure};
use trimtab_space::home::replace_file;

use crate::args::CompareOptions;
use crate::compare::{self, Input, Scratch};
use crate::streams::say;

static PROGRAM: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/demo"));

/// Runs the comparison.
pub fn demo(json: bool) -> anyhow::Result<i32> {
    ensure!(
        !PROGRAM.is_empty(),
        "this trimtab has no example, because it was built where GCC with OpenMP was missing; install gcc and build \
         afresh, or try a program of your own with `trimtab compare -- CMD`"
    );
    // 33 runs that all reach the limit still take under a minute.
    let options = CompareOptions { json, rounds: 8, limit: Some(Duration::from_millis(1500)), load: None };
    compare::with_scratch(|scratch: &Scratch| {
        // The library's directory is known to allow running programs.
        let dir = tempfile::tempdir_in(scratch.library.parent().context("the library has no directory")?)?;
        let program = dir.path().join("heat");
        replace_file(&program, PROGRAM, |file| file.set_permissions(Permissions::from_mode(0o700)))
            .context("cannot write the example")?;
        say("the example is a multigrid heat solver in C: an ordinary OpenMP program, built by GCC");
        compare::run_plan(&options, &[program.into()], scratch, || Ok(Input::Empty))
    })
}
