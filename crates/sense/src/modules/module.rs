//! One module: its names, segments and dependencies.

use std::ffi::{CStr, OsStr};
use std::fmt;
use std::ops::Range;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::sync::OnceLock;

use libc::Elf64_Phdr;

use super::dynamic::Dynamic;

/// A cheap handle to a loaded executable or shared library.
///
/// It points into the module and does not keep it loaded, so it must not be used after the module is unloaded.
/// [`generation`](super::generation) tells when that may have happened; [`with_loaded`](super::with_loaded) prevents it.
#[derive(Clone)]
pub struct Module {
    base: usize,
    headers: usize,
    header_count: u16,
    name: usize,
    /// How many modules had been unloaded when this handle was made.
    pub(super) unloads: u64,
    dynamic: OnceLock<Dynamic>,
}

impl Module {
    pub(super) fn new(info: &libc::dl_phdr_info) -> Self {
        Self {
            base: info.dlpi_addr as usize,
            headers: info.dlpi_phdr as usize,
            header_count: info.dlpi_phnum,
            name: info.dlpi_name as usize,
            unloads: info.dlpi_subs,
            dynamic: OnceLock::new(),
        }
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
        OsStr::from_bytes(self.name()).into()
    }

    /// The name that the module gives itself.
    pub fn soname(&self) -> Option<&CStr> {
        self.dynamic().soname()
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
            let index = (loaded.iter().position(|module| module.soname() == Some(name)))
                .or_else(|| loaded.iter().position(|module| module.has_file_name(name.to_bytes())));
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
        // SAFETY: the loader keeps the program headers for as long as the module is loaded.
        let headers = unsafe { super::dynamic::table::<Elf64_Phdr>(self.headers, self.header_count.into()) };
        headers.iter().filter(move |header| header.p_type == kind)
    }

    pub(super) fn range(&self, header: &Elf64_Phdr) -> Range<usize> {
        let start = self.base.wrapping_add(header.p_vaddr as usize);
        start..start.wrapping_add(header.p_memsz as usize)
    }

    pub(super) fn dynamic(&self) -> &Dynamic {
        self.dynamic.get_or_init(|| Dynamic::parse(self))
    }

    pub(super) fn is_executable(&self) -> bool {
        self.name().is_empty()
    }

    fn has_file_name(&self, name: &[u8]) -> bool {
        self.name().strip_suffix(name).is_some_and(|directory| matches!(directory.last(), None | Some(b'/')))
    }

    fn name(&self) -> &[u8] {
        if self.name == 0 {
            return b"";
        }
        // SAFETY: the loader keeps the name, a C string, for as long as the module is loaded.
        unsafe { CStr::from_ptr(self.name as *const _) }.to_bytes()
    }
}

impl PartialEq for Module {
    fn eq(&self, other: &Self) -> bool {
        self.headers == other.headers
    }
}

impl Eq for Module {}

impl fmt::Debug for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Module({:#x})", self.base)
    }
}
