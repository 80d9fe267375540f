//! What the loader does differently on x86-64.

use std::sync::atomic::{AtomicUsize, Ordering};

use super::Module;
use super::imports::Relocation;

/// glibc's `_dl_fixup`: binds the PLT relocation with this index in this link map, and returns the target.
pub(super) type Fixup = unsafe extern "C" fn(link_map: usize, index: usize) -> usize;

pub(super) fn relocation(number: u32) -> Relocation {
    match number {
        1 => Relocation::Absolute,
        6 => Relocation::GlobalData,
        7 => Relocation::JumpSlot,
        37 => Relocation::Selected,
        _ => Relocation::Other,
    }
}

/// The function that an IFUNC selector chooses.
///
/// # Safety
/// `selector` must be one, in a relocated module.
pub(super) unsafe fn select(selector: usize) -> Option<usize> {
    // SAFETY: selectors take no arguments on this architecture.
    Some(unsafe { std::mem::transmute::<usize, extern "C" fn() -> usize>(selector) }())
}

/// The function that the lazy resolver at `resolver` wraps, if it is glibc's plain resolver.
pub(super) fn fixup(resolver: usize, loaded: &[Module]) -> Option<Fixup> {
    // The last resolver recognised, and its function. A process has one plain resolver, so the pair cannot tear.
    static RESOLVER: AtomicUsize = AtomicUsize::new(0);
    static FIXUP: AtomicUsize = AtomicUsize::new(0);
    if resolver == 0 || RESOLVER.load(Ordering::Acquire) != resolver {
        let loader = loaded.iter().find(|module| module.contains(resolver))?;
        let fixup = resolver.wrapping_add_signed(call_offset(loader.constant_bytes(resolver)?)?);
        FIXUP.store(loader.contains(fixup).then_some(fixup)?, Ordering::Relaxed);
        RESOLVER.store(resolver, Ordering::Release);
    }
    // SAFETY: the resolver calls this address with these two arguments, by the C convention.
    Some(unsafe { std::mem::transmute::<usize, Fixup>(FIXUP.load(Ordering::Relaxed)) })
}

/// Where the resolver's call goes, from its start. Matching bytes spares start-up the decoder's tables.
fn call_offset(code: &[u8]) -> Option<isize> {
    const ENDBR64: &[u8] = &[0xf3, 0x0f, 0x1e, 0xfa];
    // push rbx; mov rbx, rsp: the two words that the PLT pushed are now just above rbx.
    const PROLOGUE: &[u8] = &[0x53, 0x48, 0x89, 0xe3];
    // mov rsi, [rbx + 16]; mov rdi, [rbx + 8]; call
    const CALL: &[u8] = &[0x48, 0x8b, 0x73, 0x10, 0x48, 0x8b, 0x7b, 0x08, 0xe8];
    // mov r11, rax: the result is where the resolver jumps.
    const KEEP_RESULT: &[u8] = &[0x49, 0x89, 0xc3];
    // Only saving registers comes first. The profiling resolver is far longer, so the search stays inside it.
    const REACH: usize = 192;

    code.strip_prefix(ENDBR64).unwrap_or(code).strip_prefix(PROLOGUE)?;
    let operand = code.windows(CALL.len()).take(REACH).position(|bytes| bytes == CALL)? + CALL.len();
    let (distance, rest) = code[operand..].split_first_chunk()?;
    rest.starts_with(KEEP_RESULT).then(|| operand as isize + 4 + i32::from_le_bytes(*distance) as isize)
}
