//! Builds a program and its side libraries in a directory of their own.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

/// Where the C, C++ and Fortran sources are.
pub fn sources() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases")
}

/// A source file, with the compiler that its extension implies unless another is named.
#[derive(Clone, Copy)]
pub struct Source {
    pub file: &'static str,
    pub compiler: Option<&'static str>,
    pub flags: &'static [&'static str],
}

impl Source {
    pub const fn new(file: &'static str) -> Source {
        Source { file, compiler: None, flags: &[] }
    }

    pub const fn by(self, compiler: &'static str) -> Source {
        Source { compiler: Some(compiler), ..self }
    }

    pub const fn with(self, flags: &'static [&'static str]) -> Source {
        Source { flags, ..self }
    }
}

/// The directory that a program is built and run in.
pub struct Program {
    directory: TempDir,
}

impl Program {
    /// The executable's name within the directory.
    pub const FILE: &str = "./program";

    pub fn empty() -> Program {
        Program { directory: tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap() }
    }

    /// A program that needs no side library.
    pub fn from_file(file: &'static str) -> Program {
        let program = Program::empty();
        program.build_executable(Source::new(file));
        program
    }

    pub fn directory(&self) -> &Path {
        self.directory.path()
    }

    pub fn build_executable(&self, source: Source) {
        self.compile(source, &["-o", Program::FILE]);
    }

    pub fn build_library(&self, name: &str, source: Source) {
        self.compile(source, &["-shared", "-fPIC", "-o", name]);
    }

    /// Copies the system's libgomp under another name of the same length, inside and out, as wheel builders do.
    pub fn bundle_libgomp(&self, name: &str) {
        const STOCK: &str = "libgomp.so.1";
        let found = Command::new("gcc").arg(format!("-print-file-name={STOCK}")).output().unwrap().stdout;
        let mut bytes = fs::read(String::from_utf8(found).unwrap().trim_end()).unwrap();
        while let Some(start) = memchr::memmem::find(&bytes, STOCK.as_bytes()) {
            bytes[start..][..STOCK.len()].copy_from_slice(name.as_bytes());
        }
        fs::write(self.directory().join(name), bytes).unwrap();
    }

    fn compile(&self, source: Source, output: &[&str]) {
        let compiler = source.compiler.unwrap_or(match source.file.rsplit_once('.') {
            Some((_, "cpp")) => "g++",
            Some((_, "f90")) => "gfortran",
            _ => "gcc",
        });
        let result = Command::new(compiler)
            .current_dir(self.directory())
            .args(["-O2", "-frounding-math", "-fopenmp", "-Wl,--as-needed,-rpath,$ORIGIN"])
            .arg(sources().join(source.file))
            .args(source.flags)
            .arg("-lm")
            .args(output)
            .output()
            .unwrap_or_else(|error| panic!("these tests need {compiler}: {error}"));
        assert!(result.status.success(), "{}:\n{}", source.file, String::from_utf8_lossy(&result.stderr));
    }
}
