//! Compiles the sources beside this file and loads them.

#![allow(dead_code, reason = "each test binary uses a part")]

#[cfg(feature = "code")]
pub mod dry;

use std::ffi::{CStr, CString};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use tempfile::TempDir;
use trimtab_sense::modules::{Module, Snapshot};

/// A shared library, loaded lazily and in a scope of its own.
pub struct Library {
    pub path: PathBuf,
    handle: usize,
    _directory: TempDir,
}

impl Library {
    /// `flags` are split at spaces.
    pub fn build(source: &str, flags: &str) -> Self {
        let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/code_fixtures").join(source);
        let compiler = match source.extension().unwrap().to_str().unwrap() {
            "cpp" => "g++",
            "f90" => "gfortran",
            _ => "gcc",
        };
        let directory = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        let path = directory.path().join(source.with_extension("so").file_name().unwrap());
        let mut command = Command::new(compiler);
        command.args(["-shared", "-fPIC", "-U_FORTIFY_SOURCE", "-Wl,-z,lazy,-z,relro", "-o"]).arg(&path).arg(&source);
        let output = command.args(flags.split_whitespace()).output().expect("the compiler runs");
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        let name = CString::new(path.to_str().unwrap()).unwrap();
        // SAFETY: the fixtures have no constructors.
        let handle = unsafe { libc::dlopen(name.as_ptr(), libc::RTLD_LAZY) } as usize;
        assert_ne!(handle, 0, "{} does not load", path.display());
        Self { path, handle, _directory: directory }
    }

    /// Builds `source` with `flags`, linked against this library.
    pub fn user(&self, source: &str, flags: &str) -> Self {
        Self::build(source, &format!("{flags} {}", self.path.display()))
    }

    /// What the loader finds for `name` in the library or its dependencies.
    pub fn symbol(&self, name: &str) -> usize {
        let address = loader_symbol(self.handle, &CString::new(name).unwrap());
        assert_ne!(address, 0, "{name} is not defined");
        address
    }

    pub fn module(&self) -> Module {
        snapshot().modules().iter().find(|module| module.path() == self.path).unwrap().clone()
    }

    pub fn unload(self) {
        // SAFETY: the handle is open, and is not used again.
        assert_eq!(unsafe { libc::dlclose(self.handle as *mut _) }, 0);
    }
}

pub fn snapshot() -> Arc<Snapshot> {
    Arc::new(Snapshot::take())
}

/// What the loader finds for `name` in the global scope.
pub fn global_symbol(name: &CStr) -> usize {
    loader_symbol(libc::RTLD_DEFAULT as usize, name)
}

fn loader_symbol(handle: usize, name: &CStr) -> usize {
    // SAFETY: the handle is open or the default one.
    unsafe { libc::dlsym(handle as *mut _, name.as_ptr()) as usize }
}
