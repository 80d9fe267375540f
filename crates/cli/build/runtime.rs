//! Builds the preloaded library with a cargo of its own, since artifact dependencies are not stable.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::hash::{DefaultHasher, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, io};

use crate::Result;

const PROFILE: [(&str, &str); 9] = [
    ("OPT_LEVEL", "3"),
    ("LTO", "fat"),
    ("CODEGEN_UNITS", "1"),
    ("PANIC", "abort"),
    ("DEBUG", "false"),
    ("STRIP", "debuginfo"),
    ("DEBUG_ASSERTIONS", "false"),
    ("OVERFLOW_CHECKS", "false"),
    ("INCREMENTAL", "false"),
];

/// Leaves the library in `out` as `runtime.so`, and its hash in `TRIMTAB_RUNTIME_HASH`.
pub fn build(out: &Path) -> Result<()> {
    let sources = PathBuf::from(env::var_os("DEP_TRIMTAB_OMP_SOURCES").ok_or("trimtab-omp did not name its sources")?);
    let triple = env::var("TARGET")?;
    let target_dir = target_dir(out);
    fs::create_dir_all(&target_dir)?;
    // Held until the result is copied, as a debug and a release build may run at once. Some file systems have no locks.
    let lock = File::create(target_dir.join("lock"))?;
    let _ = lock.lock();

    if !cargo(&sources, &target_dir, &triple).status()?.success() {
        return Err("the runtime (trimtab-omp) did not build".into());
    }
    let built = target_dir.join(triple).join("release");
    let library = fs::read(built.join("libtrimtab_omp.so"))?;
    let mut hasher = DefaultHasher::new();
    hasher.write(&library);
    println!("cargo::rustc-env=TRIMTAB_RUNTIME_HASH={:016x}", hasher.finish());
    fs::write(out.join("runtime.so"), library)?;
    for input in inputs(&fs::read_to_string(built.join("libtrimtab_omp.d"))?) {
        println!("cargo::rerun-if-changed={}", input.display());
    }
    Ok(())
}

/// The library does not depend on the outer profile, so all profiles share one directory beside theirs.
fn target_dir(out: &Path) -> PathBuf {
    let usual_layout = out.ancestors().nth(2).is_some_and(|dir| dir.ends_with("build"));
    out.ancestors().nth(4).filter(|_| usual_layout).unwrap_or(out).join("trimtab-runtime")
}

fn cargo(sources: &Path, target_dir: &Path, triple: &str) -> Command {
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    // Asking for the cdylib alone matters: cargo skips LTO for a crate that is also an rlib.
    cargo.args(["rustc", "--lib", "--crate-type", "cdylib", "--release", "--target", triple]);
    cargo.current_dir(sources).stdout(io::stderr());
    for (name, _) in env::vars_os() {
        let outer = ["CARGO_CFG_", "CARGO_FEATURE_", "CARGO_PROFILE_", "CARGO_INCREMENTAL", "CLIPPY_"];
        if outer.iter().any(|prefix| name.as_encoded_bytes().starts_with(prefix.as_bytes())) {
            cargo.env_remove(name);
        }
    }
    // Empty values override config files too. Coverage, sanitizers or `target-cpu` must not reach users' processes.
    cargo.envs(["CARGO_ENCODED_RUSTFLAGS", "RUSTC_WRAPPER", "RUSTC_WORKSPACE_WRAPPER"].map(|name| (name, "")));
    // The outer cargo holds the locks of its own directories.
    cargo.envs(["CARGO_TARGET_DIR", "CARGO_BUILD_BUILD_DIR"].map(|name| (name, target_dir)));
    cargo.env("CARGO_BUILD_DEP_INFO_BASEDIR", "/");
    cargo.envs(PROFILE.map(|(key, value)| (format!("CARGO_PROFILE_RELEASE_{key}"), value)));
    cargo
}

/// The sources in a dep-info file, and the manifests and lock files above them, which it leaves out.
fn inputs(dep_info: &str) -> BTreeSet<PathBuf> {
    let escaped = dep_info.split_once(": ").map_or("", |(_, sources)| sources).replace("\\ ", "\0");
    let mut inputs = BTreeSet::new();
    for source in escaped.split_ascii_whitespace().map(|word| Path::new("/").join(word.replace('\0', " "))) {
        let manifests = source.ancestors().flat_map(|dir| [dir.join("Cargo.toml"), dir.join("Cargo.lock")]);
        inputs.extend(manifests.filter(|path| path.is_file()));
        inputs.insert(source);
    }
    inputs
}
