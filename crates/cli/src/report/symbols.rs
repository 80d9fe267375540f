//! Finds the symbol and source line of a site, in its module or that module's debug file.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::fs::File;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use memmap2::Mmap;
use object::{Object, ObjectSymbol, SymbolKind};
use serde::Serialize;

use super::lines;

const DEBUG_ROOT: &str = "/usr/lib/debug";

#[derive(Default, Serialize)]
pub struct Source {
    /// The symbol that holds the site, as the linker spells it.
    pub symbol: Option<String>,
    pub file: Option<String>,
    pub line: Option<u64>,
}

/// Returns `None` unless some file is still the module `id` that ran at the time `ran`.
pub fn look_up(path: &str, id: &str, ran: f64, offsets: &BTreeSet<u64>) -> Option<BTreeMap<u64, Source>> {
    let path = Path::new(path);
    // Without a build id, a file is the same if it has not been written since.
    let unwritten =
        || Some(path.metadata().ok()?.modified().ok()?.duration_since(UNIX_EPOCH).ok()?.as_secs_f64() <= ran);
    let module = map(path).filter(|data| match build_id(data) {
        Some(found) => found == id,
        None => id.starts_with('x') && unwritten() == Some(true),
    });
    let mut debug_files = debug_paths(path, id, module.as_deref()).into_iter().filter_map(|path| map(&path));
    let debug = debug_files.find(|data| build_id(data).is_some_and(|found| found == id));

    let files: Vec<_> =
        [&debug, &module].into_iter().flatten().filter_map(|data| object::File::parse(&data[..]).ok()).collect();
    let mut sources = BTreeMap::<u64, Source>::new();
    for file in &files {
        for symbol in file.symbols().chain(file.dynamic_symbols()).filter(|symbol| symbol.kind() == SymbolKind::Text) {
            // The nearest symbol of a stripped module is mostly another function, so the site must lie within it.
            let extent = symbol.address()..symbol.address().saturating_add(symbol.size());
            for &offset in offsets.range(extent) {
                let name = symbol.name_bytes().ok().filter(|name| !name.is_empty());
                let known = &mut sources.entry(offset).or_default().symbol;
                *known = known.take().or(name.map(|name| String::from_utf8_lossy(name).into()));
            }
        }
        for (offset, (file, line)) in lines::first_lines(file, offsets) {
            let source = sources.entry(offset).or_default();
            (source.file, source.line) = (Some(file), Some(line));
        }
    }
    (!files.is_empty()).then_some(sources)
}

fn map(path: &Path) -> Option<Mmap> {
    let file = File::open(path.is_file().then_some(path)?).ok()?;
    // SAFETY: linkers and package managers replace a module and never rewrite it, so the bytes do not change.
    unsafe { Mmap::map(&file) }.ok()
}

fn build_id(data: &[u8]) -> Option<String> {
    let id = object::File::parse(data).ok()?.build_id().ok()??;
    Some(id.iter().map(|byte| format!("{byte:02x}")).collect())
}

/// Where GDB would look for a separate debug file.
fn debug_paths(path: &Path, id: &str, module: Option<&[u8]>) -> Vec<PathBuf> {
    let by_id = id.split_at_checked(2).map(|(head, rest)| format!("{DEBUG_ROOT}/.build-id/{head}/{rest}.debug").into());
    let mut paths = Vec::from_iter(by_id);
    let link = module.and_then(|data| object::File::parse(data).ok()?.gnu_debuglink().ok()?);
    if let (Some((name, _)), Some(dir)) = (link, path.parent()) {
        let dirs = [dir.into(), dir.join(".debug"), PathBuf::from(format!("{DEBUG_ROOT}{}", dir.display()))];
        paths.extend(dirs.map(|dir| dir.join(OsStr::from_bytes(name))));
    }
    paths
}
