//! The slots that the loader fills with the addresses of symbols.

use std::ffi::CStr;

use libc::Elf64_Rela;

use super::{Module, arch};

/// What a module does with the value in a slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ImportKind {
    /// Only calls it (`JUMP_SLOT`). The loader may fill the slot at the first call.
    Call,
    /// May also keep or compare it (`GLOB_DAT`, or a pointer in the module's data).
    Address,
}

/// A slot in a module that receives the address of a symbol.
#[derive(Clone, Copy, Debug)]
pub struct Import<'a> {
    /// The symbol, without its version.
    pub name: &'a CStr,
    /// The address of the slot.
    pub slot: usize,
    /// How the slot is used.
    pub kind: ImportKind,
    pub(super) symbol: usize,
    /// The place in the PLT's relocations, by which the lazy resolver knows the slot.
    pub(super) plt_index: Option<usize>,
}

/// The kinds of relocation that matter here, whatever an architecture numbers them.
#[derive(Clone, Copy, PartialEq, Eq)]
#[cfg_attr(not(target_arch = "x86_64"), allow(dead_code))]
pub(super) enum Relocation {
    JumpSlot,
    GlobalData,
    Absolute,
    Selected,
    Other,
}

impl Module {
    /// Every slot that receives a symbol's address, also for symbols that the module defines itself.
    pub fn imports(&self) -> impl Iterator<Item = Import<'_>> {
        self.relocations().enumerate().filter_map(|(index, relocation)| self.import(index, relocation))
    }

    /// The symbol version that one of this module's imports asks for.
    pub fn version_of(&self, import: &Import) -> Option<&CStr> {
        self.dynamic().wanted_version(import.symbol)
    }

    /// The PLT's relocations, then the others. Indices in this file count in this order.
    fn relocations(&self) -> impl Iterator<Item = &Elf64_Rela> {
        self.dynamic().plt_relocations().iter().chain(self.dynamic().data_relocations())
    }

    fn import(&self, index: usize, relocation: &Elf64_Rela) -> Option<Import<'_>> {
        let kind = match arch::relocation(relocation.r_info as u32) {
            Relocation::JumpSlot => ImportKind::Call,
            Relocation::GlobalData => ImportKind::Address,
            Relocation::Absolute if relocation.r_addend == 0 => ImportKind::Address,
            _ => return None,
        };
        let dynamic = self.dynamic();
        let symbol = Some((relocation.r_info >> 32) as usize).filter(|&symbol| symbol != 0)?;
        Some(Import {
            name: dynamic.string(dynamic.symbol(symbol).st_name as usize),
            slot: self.base().wrapping_add(relocation.r_offset as usize),
            kind,
            symbol,
            plt_index: (index < dynamic.plt_relocations().len()).then_some(index),
        })
    }
}

/// A slot that the program itself never writes.
pub(crate) enum Slot<'a> {
    Import(Import<'a>),
    /// Holds this function, which an IFUNC of the module selected.
    Selected(usize),
}

/// Finds one module's slots by address.
#[derive(Default)]
pub(crate) struct Slots {
    /// Offsets and indices of relocations, sorted. Built when a slot is first not where linkers usually put it.
    sorted: Option<Vec<(u64, usize)>>,
}

impl Slots {
    pub fn find<'a>(&mut self, module: &'a Module, address: usize) -> Option<Slot<'a>> {
        let offset = address.wrapping_sub(module.base()) as u64;
        let plt = module.dynamic().plt_relocations();
        let usual = address.wrapping_sub(module.dynamic().plt_got + 24) / 8;
        let index = match plt.get(usual) {
            Some(relocation) if relocation.r_offset == offset => usual,
            _ => self.search(module, offset)?,
        };
        let relocation = module.relocations().nth(index)?;
        match arch::relocation(relocation.r_info as u32) {
            Relocation::JumpSlot | Relocation::GlobalData => module.import(index, relocation).map(Slot::Import),
            // Anywhere else it is the first value of a variable.
            Relocation::Selected if index < plt.len() || module.relro().contains(&address) => {
                // SAFETY: the loader wrote a pointer there, before any of the module's code ran.
                Some(Slot::Selected(unsafe { super::dynamic::element(address, 0) }))
            }
            _ => None,
        }
    }

    fn search(&mut self, module: &Module, offset: u64) -> Option<usize> {
        let sorted = self.sorted.get_or_insert_with(|| {
            let slots = module.relocations().enumerate().filter(|(_, relocation)| {
                !matches!(arch::relocation(relocation.r_info as u32), Relocation::Absolute | Relocation::Other)
            });
            let mut slots: Vec<_> = slots.map(|(index, relocation)| (relocation.r_offset, index)).collect();
            slots.sort_unstable();
            slots
        });
        sorted.binary_search_by_key(&offset, |&(offset, _)| offset).ok().map(|at| sorted[at].1)
    }
}
