//! Whether a file is a program or its source, and which other files a program brings in.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs::File;
use std::io::Read;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

const EXTENSIONS: &str = "ac am asm c c++ cc cl cmake cpp cu cuh cxx f f03 f08 f77 f90 f95 for go h h++ hh hip hpp hxx \
                          in inc inl ipp ispc java jl lua m mk pl pxd py pyx r rb rs s sh tcc zig";
const NAMES: [&str; 6] = ["makefile", "gnumakefile", "cmakelists.txt", "meson.build", "cargo.toml", "go.mod"];
/// How much of a script is searched for the names of other files.
const SCRIPT_BYTES: u64 = 256 << 10;

pub fn is_executable(path: &Path) -> bool {
    path.metadata().is_ok_and(|facts| facts.is_file() && facts.permissions().mode() & 0o111 != 0)
}

/// Whether a compiler made it.
pub fn is_binary(path: &Path) -> bool {
    start(path, 4) == b"\x7fELF"
}

/// Whether its name is that of source code or a build file.
pub fn is_code(path: &Path) -> bool {
    let is_extension = |it: &OsStr| EXTENSIONS.split(' ').any(|known| it.eq_ignore_ascii_case(known));
    path.extension().is_some_and(is_extension)
        || path.file_name().is_some_and(|name| NAMES.iter().any(|known| name.eq_ignore_ascii_case(known)))
}

/// The pieces of shell text that may be the names of files.
pub fn parts(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| c.is_whitespace() || "=:,;|&<>()'\"`@".contains(c)).filter(|part| !part.is_empty())
}

/// The text of a script. A compiled program has none.
pub fn script_text(path: &Path) -> Option<String> {
    let bytes = start(path, SCRIPT_BYTES);
    (!bytes.is_empty() && !bytes.contains(&0)).then(|| String::from_utf8_lossy(&bytes).into())
}

/// The paths that a script run in `base` may mean as programs or source code, whether or not they exist.
pub fn named_in(script: &Path, text: &str, base: &Path) -> BTreeSet<PathBuf> {
    let directory = script.parent().unwrap_or(base);
    let mut paths = BTreeSet::new();
    for word in parts(text).filter(|word| word.contains('/') || is_code(Path::new(word))) {
        // `$HERE/app`, and what is left of `$(dirname $0)/app`.
        let tail = word.split_once('/').filter(|(head, _)| head.is_empty() || head.starts_with('$'));
        for name in [word].into_iter().chain(tail.map(|(_, tail)| tail)) {
            paths.extend([base, directory].map(|start| start.join(name).components().collect::<PathBuf>()));
        }
    }
    paths.retain(|path| !path.is_dir());
    paths.extend(imported(directory, text));
    paths
}

/// The modules in or under `directory` that Python text imports.
fn imported(directory: &Path, text: &str) -> Vec<PathBuf> {
    let mut modules = Vec::new();
    for statement in text.split(['\n', ';']) {
        let mut words = parts(statement);
        let package = match words.next() {
            Some("import") => "",
            Some("from") => words.next().unwrap_or_default(),
            _ => continue,
        };
        let start = directory.ancestors().nth(package.bytes().take_while(|&byte| byte == b'.').count().max(1) - 1);
        for name in words {
            let mut path = start.unwrap_or(directory).to_owned();
            for step in package.split('.').chain(name.split('.')).filter(|step| !step.is_empty()) {
                path.push(step);
                modules.extend([path.with_extension("py"), path.join("__init__.py")]);
            }
        }
    }
    modules.retain(|path| path.is_file());
    modules
}

/// The shared libraries that the loader would give a program, as `ldd` lists them.
pub fn libraries(program: &Path, base: &Path, environment: &[(String, String)]) -> Vec<PathBuf> {
    let mut ldd = Command::new("ldd");
    ldd.arg(program).current_dir(base).stdin(Stdio::null());
    ldd.envs(environment.iter().filter(|(name, _)| name.starts_with("LD_")).map(|(name, value)| (name, value)));
    let listed = ldd.output().map(|output| String::from_utf8_lossy(&output.stdout).into_owned()).unwrap_or_default();
    let path = |line: &str| Some(base.join(line.rsplit_once(" (0x")?.0.rsplit(" => ").next()?.trim()));
    listed.lines().filter_map(path).filter(|path| path.is_file()).collect()
}

fn start(path: &Path, length: u64) -> Vec<u8> {
    let mut bytes = Vec::new();
    // Opening a pipe would wait for its writer.
    if path.is_file() {
        let _ = File::open(path).and_then(|file| file.take(length).read_to_end(&mut bytes));
    }
    bytes
}
