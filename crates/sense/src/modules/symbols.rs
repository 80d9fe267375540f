//! Looking symbols up as the loader does: by hash table and version.

use std::ffi::CStr;

use super::dynamic::{Dynamic, element};
use super::{Module, arch};

const SHN_UNDEF: u16 = 0;
const SHN_ABS: u16 = 0xfff1;
const STB_LOCAL: u8 = 0;
const STT_TLS: u8 = 6;
const STT_GNU_IFUNC: u8 = 10;
/// Marks a version that is not the symbol's default.
const HIDDEN: u16 = 0x8000;
/// The version index of a global symbol that has no version.
const UNVERSIONED: u16 = 1;

impl Module {
    /// The address of the default version of an exported symbol. For an IFUNC, the function that it selects.
    pub fn defines(&self, name: &CStr) -> Option<usize> {
        self.defines_at(name, None)
    }

    /// Like [`Module::defines`], for a reference that asks for `version`.
    pub fn defines_at(&self, name: &CStr, version: Option<&CStr>) -> Option<usize> {
        let symbol = self.dynamic().symbol(self.dynamic().definition(name, version)?);
        let base = if symbol.st_shndx == SHN_ABS { 0 } else { self.base() };
        let address = base.wrapping_add(symbol.st_value as usize);
        match symbol.st_info & 0xf {
            STT_TLS => None,
            // SAFETY: the value of an IFUNC symbol is its selector.
            STT_GNU_IFUNC => unsafe { arch::select(address) },
            _ => Some(address),
        }
    }

    /// The names that the module uses and does not define, weak ones included.
    pub fn undefined(&self) -> impl Iterator<Item = &CStr> {
        let dynamic = self.dynamic();
        let symbols = (1..dynamic.undefined_end(self.is_executable())).map(|index| dynamic.symbol(index));
        symbols
            .filter(|symbol| symbol.st_shndx == SHN_UNDEF && symbol.st_name != 0)
            .map(|symbol| dynamic.string(symbol.st_name as usize))
    }
}

impl Dynamic {
    /// The index of the definition that satisfies a reference to `name` at `version`, or at its default version.
    pub(super) fn definition(&self, name: &CStr, version: Option<&CStr>) -> Option<usize> {
        let matches = |&index: &usize| {
            let symbol = self.symbol(index);
            (symbol.st_shndx != SHN_UNDEF && symbol.st_info >> 4 != STB_LOCAL)
                && self.string(symbol.st_name as usize) == name
                && self.has_version(index, version)
        };
        match GnuHash::at(self.gnu_hash) {
            Some(table) => table.candidates(name).find(matches),
            None => SysvHash::at(self.sysv_hash)?.candidates(name).find(matches),
        }
    }

    /// The version that this module's references to a symbol ask for.
    pub(super) fn wanted_version(&self, symbol: usize) -> Option<&CStr> {
        let index = self.version_index(symbol) & !HIDDEN;
        if index <= UNVERSIONED {
            return None;
        }
        self.needed_version(index).or_else(|| self.defined_version(index))
    }

    fn has_version(&self, symbol: usize, version: Option<&CStr>) -> bool {
        let index = self.version_index(symbol);
        match version {
            None => index & HIDDEN == 0,
            Some(_) => index <= UNVERSIONED || self.defined_version(index & !HIDDEN) == version,
        }
    }

    fn version_index(&self, symbol: usize) -> u16 {
        // SAFETY: the version table has an entry for each symbol.
        if self.symbol_versions == 0 { UNVERSIONED } else { unsafe { element(self.symbol_versions, symbol) } }
    }

    fn defined_version(&self, index: u16) -> Option<&CStr> {
        // SAFETY: these are the fields of `Elf64_Verdef` (next, index, names) and `Elf64_Verdaux` (name).
        let name = unsafe {
            let record = records(self.defined_versions, 4).find(|&record| element::<u16>(record, 2) == index)?;
            element::<u32>(record + element::<u32>(record, 3) as usize, 0)
        };
        Some(self.string(name as usize))
    }

    fn needed_version(&self, index: u16) -> Option<&CStr> {
        // SAFETY: these are the fields of `Elf64_Verneed` (next, versions) and `Elf64_Vernaux` (next, index, name).
        let name = unsafe {
            let files = records(self.needed_versions, 3);
            let mut versions = files.flat_map(|file| records(file + element::<u32>(file, 2) as usize, 3));
            element::<u32>(versions.find(|&version| element::<u16>(version, 3) & !HIDDEN == index)?, 2)
        };
        Some(self.string(name as usize))
    }

    /// An index above that of every undefined symbol.
    fn undefined_end(&self, executable: bool) -> usize {
        let Some(table) = GnuHash::at(self.gnu_hash) else {
            return SysvHash::at(self.sysv_hash).map_or(0, |table| table.symbol_count());
        };
        if table.buckets().all(|first| first == 0) {
            // An empty table does not say how many symbols there are.
            let relocations = self.data_relocations().iter().chain(self.plt_relocations());
            return relocations.map(|relocation| (relocation.r_info >> 32) as usize + 1).max().unwrap_or(0);
        }
        // Undefined symbols precede the hashed ones, except functions whose address an executable takes.
        if executable { table.symbol_count() } else { table.first_symbol }
    }
}

/// The addresses of a list of records, each with the distance to the next in its 32-bit word number `link`.
///
/// # Safety
/// `first` must be null or start such a list.
unsafe fn records(first: usize, link: usize) -> impl Iterator<Item = usize> {
    std::iter::successors((first != 0).then_some(first), move |&record| {
        // SAFETY: by the caller's promise.
        let distance = unsafe { element::<u32>(record, link) };
        (distance != 0).then_some(record + distance as usize)
    })
}

#[derive(Clone, Copy)]
struct GnuHash {
    buckets: usize,
    bucket_count: usize,
    first_symbol: usize,
}

impl GnuHash {
    fn at(address: usize) -> Option<Self> {
        // SAFETY: the table starts with four words.
        let [buckets, first, filter_size, _] = (address != 0).then(|| unsafe { element::<[u32; 4]>(address, 0) })?;
        let (bucket_count, first_symbol) = (buckets as usize, first as usize);
        (buckets != 0).then_some(Self { buckets: address + 16 + 8 * filter_size as usize, bucket_count, first_symbol })
    }

    fn candidates(self, name: &CStr) -> impl Iterator<Item = usize> {
        let hash = name.to_bytes().iter().fold(5381u32, |hash, &byte| hash.wrapping_mul(33).wrapping_add(byte.into()));
        let chain = self.chain(self.word(hash as usize % self.bucket_count) as usize);
        chain.filter(move |&symbol| self.hash(symbol) | 1 == hash | 1)
    }

    fn symbol_count(self) -> usize {
        self.chain(self.buckets().max().unwrap_or(0)).last().map_or(self.first_symbol, |last| last + 1)
    }

    fn buckets(self) -> impl Iterator<Item = usize> {
        (0..self.bucket_count).map(move |bucket| self.word(bucket) as usize)
    }

    fn chain(self, first: usize) -> impl Iterator<Item = usize> {
        let first = (first != 0 && first >= self.first_symbol).then_some(first);
        std::iter::successors(first, move |&symbol| (self.hash(symbol) & 1 == 0).then_some(symbol + 1))
    }

    fn hash(self, symbol: usize) -> u32 {
        self.word(self.bucket_count + symbol - self.first_symbol)
    }

    fn word(self, index: usize) -> u32 {
        // SAFETY: callers index a bucket, or a link of a chain that has not ended.
        unsafe { element(self.buckets, index) }
    }
}

#[derive(Clone, Copy)]
struct SysvHash(usize);

impl SysvHash {
    fn at(address: usize) -> Option<Self> {
        Some(Self(address)).filter(|table| address != 0 && table.word(0) != 0)
    }

    fn candidates(self, name: &CStr) -> impl Iterator<Item = usize> {
        let hash = name.to_bytes().iter().fold(0u32, |hash, &byte| {
            let hash = (hash << 4).wrapping_add(byte.into());
            (hash ^ ((hash >> 24) & 0xf0)) & 0x0fff_ffff
        });
        let buckets = self.word(0);
        let first = self.word(2 + hash as usize % buckets);
        let next = move |&symbol: &usize| Some(self.word(2 + buckets + symbol));
        std::iter::successors(Some(first), next).take_while(|&symbol| symbol != 0)
    }

    fn symbol_count(self) -> usize {
        self.word(1)
    }

    fn word(self, index: usize) -> usize {
        // SAFETY: callers index the header, a bucket, or the link of a symbol that the table named.
        unsafe { element::<u32>(self.0, index) as usize }
    }
}
