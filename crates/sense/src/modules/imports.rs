//! The slots that the loader fills with the addresses of symbols.

use std::ffi::CStr;

use libc::Elf64_Rela;
use once_cell::race::OnceBox;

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

/// Offsets and indices of a module's relocations, sorted. Built when a slot is first not where linkers usually put it.
///
/// Threads that race to build it each do so, since a lock could be left held by a fork.
pub(super) type SlotTable = OnceBox<Vec<(u64, usize)>>;

impl Module {
    /// The slot at this address.
    pub(crate) fn slot(&self, address: usize) -> Option<Slot<'_>> {
        let offset = address.wrapping_sub(self.base()) as u64;
        let plt = self.dynamic().plt_relocations();
        let usual = address.wrapping_sub(self.dynamic().plt_got + 24) / 8;
        let index = match plt.get(usual) {
            Some(relocation) if relocation.r_offset == offset => usual,
            _ => self.search(offset)?,
        };
        let relocation = self.relocations().nth(index)?;
        match arch::relocation(relocation.r_info as u32) {
            Relocation::JumpSlot | Relocation::GlobalData => self.import(index, relocation).map(Slot::Import),
            // Anywhere else it is the first value of a variable.
            Relocation::Selected if index < plt.len() || self.relro().contains(&address) => {
                // SAFETY: the loader wrote a pointer there, before any of the module's code ran.
                Some(Slot::Selected(unsafe { super::dynamic::element(address, 0) }))
            }
            _ => None,
        }
    }

    fn search(&self, offset: u64) -> Option<usize> {
        let sorted = self.slots.get_or_init(|| {
            let slots = self.relocations().enumerate().filter(|(_, relocation)| {
                !matches!(arch::relocation(relocation.r_info as u32), Relocation::Absolute | Relocation::Other)
            });
            let mut slots: Vec<_> = slots.map(|(index, relocation)| (relocation.r_offset, index)).collect();
            slots.sort_unstable();
            slots.shrink_to_fit();
            Box::new(slots)
        });
        sorted.binary_search_by_key(&offset, |&(offset, _)| offset).ok().map(|at| sorted[at].1)
    }
}

#[cfg(test)]
mod tests {
    use crate::modules::Snapshot;

    #[test]
    fn handles_to_a_module_share_its_slot_table() {
        let snapshot = Snapshot::take();
        let (module, handle) = (&snapshot.modules()[0], snapshot.modules()[0].clone());
        assert!(module.slots.get().is_none());
        assert!(handle.slot(0).is_none());
        assert!(std::ptr::eq(module.slots.get().unwrap(), handle.slots.get().unwrap()));
    }
}
