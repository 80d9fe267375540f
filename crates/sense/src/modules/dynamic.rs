//! A module's dynamic section: where its tables are.

use std::ffi::CStr;

use libc::{Elf64_Rela, Elf64_Sym};

use super::Module;

const DT_NEEDED: u64 = 1;
const DT_PLTRELSZ: u64 = 2;
const DT_PLTGOT: u64 = 3;
const DT_HASH: u64 = 4;
const DT_STRTAB: u64 = 5;
const DT_SYMTAB: u64 = 6;
const DT_RELA: u64 = 7;
const DT_RELASZ: u64 = 8;
const DT_STRSZ: u64 = 10;
const DT_SONAME: u64 = 14;
const DT_JMPREL: u64 = 23;
const DT_GNU_HASH: u64 = 0x6fff_fef5;
const DT_VERSYM: u64 = 0x6fff_fff0;
const DT_RELACOUNT: u64 = 0x6fff_fff9;
const DT_VERDEF: u64 = 0x6fff_fffc;
const DT_VERNEED: u64 = 0x6fff_fffe;

/// The addresses of a module's tables, zero for those it lacks. They are trusted as far as the loader trusts them.
#[derive(Clone, Default)]
pub(super) struct Dynamic {
    entries: usize,
    entry_count: usize,
    strings: usize,
    strings_size: usize,
    soname: Option<usize>,
    symbols: usize,
    relocations: usize,
    relocations_size: usize,
    relative_count: usize,
    plt_relocations: usize,
    plt_relocations_size: usize,
    pub plt_got: usize,
    pub gnu_hash: usize,
    pub sysv_hash: usize,
    pub symbol_versions: usize,
    pub defined_versions: usize,
    pub needed_versions: usize,
}

impl Dynamic {
    pub fn parse(module: &Module) -> Self {
        let Some((section, _)) = module.segments(libc::PT_DYNAMIC).next() else { return Self::default() };
        let mut this = Self { entries: section.start, entry_count: section.len() / 16, ..Self::default() };
        // glibc adds the base in place to some entries only, and to none in a read-only section such as the vDSO's.
        let address = |value: usize| match value {
            0 => 0,
            _ if value >= module.base() && module.contains(value) => value,
            _ => module.base().wrapping_add(value),
        };
        for (tag, value) in this.clone().entries() {
            match tag {
                DT_STRTAB => this.strings = address(value),
                DT_STRSZ => this.strings_size = value,
                DT_SONAME => this.soname = Some(value),
                DT_SYMTAB => this.symbols = address(value),
                DT_RELA => this.relocations = address(value),
                DT_RELASZ => this.relocations_size = value,
                DT_RELACOUNT => this.relative_count = value,
                DT_JMPREL => this.plt_relocations = address(value),
                DT_PLTRELSZ => this.plt_relocations_size = value,
                DT_PLTGOT => this.plt_got = address(value),
                DT_GNU_HASH => this.gnu_hash = address(value),
                DT_HASH => this.sysv_hash = address(value),
                DT_VERSYM => this.symbol_versions = address(value),
                DT_VERDEF => this.defined_versions = address(value),
                DT_VERNEED => this.needed_versions = address(value),
                _ => {}
            }
        }
        // Some linkers count the PLT's relocations in both tables.
        if (this.relocations..this.relocations + this.relocations_size).contains(&this.plt_relocations) {
            this.relocations_size = this.plt_relocations - this.relocations;
        }
        this
    }

    pub fn soname(&self) -> Option<&CStr> {
        self.soname.map(|offset| self.string(offset))
    }

    pub fn needed(&self) -> impl Iterator<Item = &CStr> {
        self.entries().filter(|&(tag, _)| tag == DT_NEEDED).map(|(_, offset)| self.string(offset))
    }

    pub fn string(&self, offset: usize) -> &CStr {
        if self.strings == 0 || offset >= self.strings_size {
            return c"";
        }
        // SAFETY: the offset is inside the string table, which ends with a zero byte.
        unsafe { CStr::from_ptr((self.strings + offset) as *const _) }
    }

    /// The symbol at an index that one of this module's own tables gave.
    pub fn symbol(&self, index: usize) -> Elf64_Sym {
        // SAFETY: the module's hash tables and relocations hold only indices into its symbol table.
        unsafe { element(self.symbols, index) }
    }

    /// The relocations outside the PLT, less the leading run that only adds the base.
    pub fn data_relocations(&self) -> &[Elf64_Rela] {
        // SAFETY: the dynamic section gave this address and size.
        let all = unsafe { table(self.relocations, self.relocations_size / size_of::<Elf64_Rela>()) };
        all.get(self.relative_count..).unwrap_or_default()
    }

    pub fn plt_relocations(&self) -> &[Elf64_Rela] {
        // SAFETY: the dynamic section gave this address and size.
        unsafe { table(self.plt_relocations, self.plt_relocations_size / size_of::<Elf64_Rela>()) }
    }

    fn entries(&self) -> impl Iterator<Item = (u64, usize)> {
        // SAFETY: the program header gave this address and size.
        let entries = unsafe { table::<[u64; 2]>(self.entries, self.entry_count) };
        entries.iter().map(|&[tag, value]| (tag, value as usize)).take_while(|&(tag, _)| tag != 0)
    }
}

/// The table at `address`; empty if that is null or misaligned.
///
/// # Safety
/// Otherwise `count` values must be there, unchanged for `'a`.
pub(super) unsafe fn table<'a, T>(address: usize, count: usize) -> &'a [T] {
    if address == 0 || !address.is_multiple_of(align_of::<T>()) {
        return &[];
    }
    // SAFETY: by the caller's promise and the checks above.
    unsafe { std::slice::from_raw_parts(address as *const T, count) }
}

/// One value of the array at `address`.
///
/// # Safety
/// The array must be readable up to and including `index`.
pub(super) unsafe fn element<T: Copy>(address: usize, index: usize) -> T {
    // SAFETY: by the caller's promise.
    unsafe { (address as *const T).wrapping_add(index).read_unaligned() }
}
