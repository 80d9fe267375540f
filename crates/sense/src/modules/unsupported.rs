//! Architectures whose relocations we do not know: their modules show no imports.

use super::Module;
use super::imports::Relocation;

pub(super) type Fixup = unsafe extern "C" fn(link_map: usize, index: usize) -> usize;

pub(super) fn relocation(_number: u32) -> Relocation {
    Relocation::Other
}

pub(super) unsafe fn select(_selector: usize) -> Option<usize> {
    None
}

pub(super) fn fixup(_resolver: usize, _loaded: &[Module]) -> Option<Fixup> {
    None
}
