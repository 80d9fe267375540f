//! One module: its names, segments and dependencies.

use std::ffi::{CStr, OsStr};
use std::fmt;
use std::ops::Range;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::sync::Arc;

use libc::Elf64_Phdr;

use super::dynamic::{Dynamic, table};
use super::imports::SlotTable;

/// A cheap handle to a loaded executable or shared library.
///
/// It does not keep the module loaded. Its path, soname and segments' addresses are copies, which outlast the module.
/// All else points into the module, and must not be used after that is unloaded.
#[derive(Clone)]
pub struct Module {
    base: usize,
    /// Where the loader keeps the program headers, which no two loaded modules share.
    pub(super) key: usize,
    headers: Arc<[Elf64_Phdr]>,
    name: Arc<[u8]>,
    soname: Option<Arc<CStr>>,
    dynamic: Dynamic,
    pub(super) slots: Arc<SlotTable>,
}

impl Module {
    /// Only for a callback of `dl_iterate_phdr`, during which the module stays loaded.
    pub(super) fn new(info: &libc::dl_phdr_info) -> Self {
        let key = info.dlpi_phdr as usize;
        // SAFETY: the loader gives the program headers with their count.
        let headers = unsafe { table::<Elf64_Phdr>(key, info.dlpi_phnum.into()) }.into();
        // SAFETY: the loader's name for a module is a C string.
        let name = if info.dlpi_name.is_null() { c"" } else { unsafe { CStr::from_ptr(info.dlpi_name) } };
        let (base, name) = (info.dlpi_addr as usize, name.to_bytes().into());
        let mut this =
            Self { base, key, headers, name, soname: None, dynamic: Dynamic::default(), slots: Arc::default() };
        this.dynamic = Dynamic::parse(&this);
        this.soname = this.dynamic.soname().map(Arc::from);
        this
    }

    /// What the loader added to the addresses in the file; zero for a position-dependent executable.
    pub fn base(&self) -> usize {
        self.base
    }

    /// Whether `address` is in one of the module's segments.
    pub fn contains(&self, address: usize) -> bool {
        self.segments(libc::PT_LOAD).any(|(range, _)| range.contains(&address))
    }

    /// Whether the module has thread-local variables of its own.
    pub fn has_thread_locals(&self) -> bool {
        self.segments(libc::PT_TLS).next().is_some()
    }

    /// The path that the loader opened, or the real path of the executable.
    pub fn path(&self) -> PathBuf {
        if self.is_executable() {
            return std::env::current_exe().unwrap_or_default();
        }
        OsStr::from_bytes(&self.name).into()
    }

    /// The name that the module gives itself.
    pub fn soname(&self) -> Option<&CStr> {
        self.soname.as_deref()
    }

    /// The names of the libraries that the module links directly.
    pub fn needed(&self) -> impl Iterator<Item = &CStr> {
        self.dynamic().needed()
    }

    /// The libraries that the module links, directly or not, breadth first.
    pub fn dependencies(&self, loaded: &[Module]) -> Vec<Module> {
        self.dependency_indices(loaded).into_iter().map(|index| loaded[index].clone()).collect()
    }

    pub(super) fn dependency_indices(&self, loaded: &[Module]) -> Vec<usize> {
        let mut names: Vec<&CStr> = self.needed().collect();
        let mut found = Vec::new();
        let mut next = 0;
        while let Some(&name) = names.get(next) {
            next += 1;
            let index = index_of(name, loaded);
            let Some(index) = index.filter(|index| loaded[*index] != *self && !found.contains(index)) else { continue };
            found.push(index);
            for name in loaded[index].needed() {
                if !names.contains(&name) {
                    names.push(name);
                }
            }
        }
        found
    }

    /// The addresses and permission flags of the segments of one type.
    pub(crate) fn segments(&self, kind: u32) -> impl Iterator<Item = (Range<usize>, u32)> {
        self.headers(kind).map(|header| (self.range(header), header.p_flags))
    }

    /// The bytes from `address` to the end of its segment, if the program cannot write them.
    pub(crate) fn constant_bytes(&self, address: usize) -> Option<&[u8]> {
        let read_only =
            self.segments(libc::PT_LOAD).filter(|(_, flags)| flags & (libc::PF_R | libc::PF_W) == libc::PF_R);
        let mut ranges = read_only.map(|(range, _)| range).chain([self.relro()]);
        let end = ranges.find(|range| range.contains(&address))?.end;
        // A linker may stretch the protected range over a gap, so the segment itself has the last word.
        let (segment, _) = self.segments(libc::PT_LOAD).find(|(range, _)| range.contains(&address))?;
        // SAFETY: the range is part of a mapped, readable segment.
        Some(unsafe { std::slice::from_raw_parts(address as *const u8, end.min(segment.end) - address) })
    }

    /// The data that the loader makes read-only once it is relocated.
    pub(super) fn relro(&self) -> Range<usize> {
        self.segments(libc::PT_GNU_RELRO).last().map_or(0..0, |(range, _)| range)
    }

    pub(super) fn headers(&self, kind: u32) -> impl Iterator<Item = &Elf64_Phdr> {
        self.headers.iter().filter(move |header| header.p_type == kind)
    }

    pub(super) fn range(&self, header: &Elf64_Phdr) -> Range<usize> {
        let start = self.base.wrapping_add(header.p_vaddr as usize);
        start..start.wrapping_add(header.p_memsz as usize)
    }

    pub(super) fn dynamic(&self) -> &Dynamic {
        &self.dynamic
    }

    pub(super) fn is_executable(&self) -> bool {
        self.name.is_empty()
    }

    fn has_file_name(&self, name: &[u8]) -> bool {
        self.name.strip_suffix(name).is_some_and(|directory| matches!(directory.last(), None | Some(b'/')))
    }
}

/// The module that a dependency's name stands for. A wrong guess could be unloaded while its tables are read, so a file
/// name that several modules have stands for none.
fn index_of(name: &CStr, loaded: &[Module]) -> Option<usize> {
    loaded.iter().position(|module| module.soname() == Some(name)).or_else(|| {
        let mut namesakes = (0..loaded.len()).filter(|&index| loaded[index].has_file_name(name.to_bytes()));
        namesakes.next().filter(|_| namesakes.next().is_none())
    })
}

impl PartialEq for Module {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

impl Eq for Module {}

impl fmt::Debug for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Module({:#x})", self.base)
    }
}
