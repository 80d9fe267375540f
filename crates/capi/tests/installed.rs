//! Installs the library as a user would, then builds and runs programs with what pkg-config says.

#![cfg(target_os = "linux")]

use std::path::Path;
use std::process::{Command, Output};

const C: &str = "cc -std=c99 -O2 -Wall -Wextra -Wpedantic -Wconversion -Werror -pthread";
const CPP: &str = "c++ -std=c++17 -O1 -Wall -Wextra -Wpedantic -Wconversion -Werror";
const FORTRAN: &str = "gfortran -std=f2018 -O1 -fopenmp -ffpe-trap=invalid,zero,overflow -Wall -Wextra -Wpedantic \
    -Werror $(pkg-config --variable=fortran_module trimtab)";
const SHARED: &str = "$(pkg-config --cflags --libs trimtab) -Wl,-rpath,$(pkg-config --variable=libdir trimtab)";
const STATIC: &str = "-static $(pkg-config --static --cflags --libs trimtab)";

fn shell(prefix: &Path, script: &str) -> Output {
    let mut command = Command::new("sh");
    command.args(["-ec", script]).current_dir(prefix).env("CRATE", env!("CARGO_MANIFEST_DIR"));
    // Cargo's own library path would hide a wrong soname.
    command.env("PKG_CONFIG_PATH", prefix.join("lib/pkgconfig")).env_remove("LD_LIBRARY_PATH").output().unwrap()
}

fn succeed(prefix: &Path, script: &str) -> String {
    let output = shell(prefix, script);
    assert!(output.status.success(), "{script}\n{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// One test, so that there is one installation, which is removed at the end.
#[test]
fn programs_in_each_language_build_and_run() {
    let directory = tempfile::tempdir().unwrap();
    let prefix = directory.path();
    succeed(prefix, r#""$CRATE/install" --debug ."#);
    assert_eq!(succeed(prefix, "pkg-config --modversion trimtab").trim(), env!("CARGO_PKG_VERSION"));
    let script = |compiler, source, libraries| format!(r#"{compiler} "$CRATE/{source}" {libraries}; ./a.out"#);
    let run = |compiler, source, libraries| succeed(prefix, &script(compiler, source, libraries));
    // What wins a real timing is not checked.
    let answers = |output: String| {
        output.lines().map(|line| line.rsplit_once(" best: ").unwrap().0).collect::<Vec<_>>().join("; ")
    };

    for libraries in [SHARED, STATIC] {
        assert_eq!(answers(run(C, "examples/transpose.c", libraries)), "n=64 target[1]=64; n=256 target[1]=256");
    }
    assert_eq!(answers(run(CPP, "examples/search.cpp", SHARED)), "length=4 known=400; length=100000 known=10000");
    // Theory puts the best factors at 1.49 and 1.83.
    assert_eq!(run(FORTRAN, "examples/relax.f90", SHARED), "n=8 best: omega=1.5\nn=32 best: omega=1.85\n");

    run(C, "tests/programs/interface.c", SHARED);
    run(CPP, "tests/programs/interface.cpp", SHARED);
    let stopped = shell(prefix, &script(FORTRAN, "tests/programs/interface.f90", SHARED));
    let complaint = String::from_utf8_lossy(&stopped.stderr);
    assert!(
        !stopped.status.success() && complaint.contains("trimtab: choice `c`: the scope is not open"),
        "{complaint}"
    );
}
