//! Finding where a slot leads, without calling through it.

use std::sync::atomic::{AtomicUsize, Ordering};

use super::dynamic::element;
use super::{Import, ImportKind, Module, arch};

impl Module {
    /// The address that a call through the slot reaches. A lazy slot is bound now, by the loader's own resolver.
    ///
    /// `None` if the slot is null, if the resolver is not glibc's plain one, or if the symbol is not sure to be found:
    /// only the start-up modules, this module and its dependencies count. `errno` is preserved.
    ///
    /// As on a real first call, the loader takes its main lock if the definition is in a module that can be unloaded
    /// and that this one does not link.
    ///
    /// # Safety
    /// `import` must come from this module, which must be relocated and stay loaded. `loaded` must have been listed
    /// while it was. Of those, only the modules that count are read, so the others may be unloaded at any time.
    pub unsafe fn bind(&self, import: &Import, loaded: &[Module]) -> Option<usize> {
        // SAFETY: the slot is in this module.
        let value = unsafe { load(import.slot) };
        let Some(index) = import.plt_index.filter(|_| self.may_be_lazy(import, value)) else {
            return (value != 0).then_some(value);
        };
        // SAFETY: a lazy module's table starts with three words, of which the loader filled the last two.
        let [_, link_map, resolver] = unsafe { element::<[usize; 3]>(self.dynamic().plt_got, 0) };
        let fixup = arch::fixup(resolver, loaded)?;
        // The resolver ends the process when it finds no definition.
        let defined = self.is_defined(import, loaded);
        // SAFETY: these are the arguments that the module's own PLT passes, and the look-up will succeed.
        let target = defined.then(|| keeping_errno(|| unsafe { fixup(link_map, index) }))?;
        (target != 0).then_some(target)
    }

    /// What the slot holds, unless it is still lazy.
    ///
    /// # Safety
    /// `import` must come from this module, which must be relocated and loaded.
    #[cfg_attr(not(target_arch = "x86_64"), allow(dead_code))]
    pub(crate) unsafe fn bound(&self, import: &Import) -> Option<usize> {
        // SAFETY: the slot is in this module.
        Some(unsafe { load(import.slot) }).filter(|&value| !self.may_be_lazy(import, value))
    }

    /// A lazy slot points back into its module. Binding it again is harmless, so linkers' stubs need not be known.
    fn may_be_lazy(&self, import: &Import, value: usize) -> bool {
        let dynamic = self.dynamic();
        let own = || self.base().wrapping_add(dynamic.symbol(import.symbol).st_value as usize);
        let is_own = || dynamic.symbol(import.symbol).st_shndx != 0 && value == own();
        // SAFETY: the table starts with three words; the last is the resolver, or zero if all was bound at once.
        let has_resolver = || dynamic.plt_got != 0 && unsafe { element::<usize>(dynamic.plt_got, 2) } != 0;
        import.kind == ImportKind::Call && self.contains(value) && !is_own() && has_resolver()
    }

    fn is_defined(&self, import: &Import, loaded: &[Module]) -> bool {
        let version = self.dynamic().wanted_version(import.symbol);
        let defines = |module: &Module| module.dynamic().definition(import.name, version).is_some();
        defines(self)
            || start_up(loaded).any(defines)
            || self.dependency_indices(loaded).into_iter().any(|index| defines(&loaded[index]))
    }
}

/// The executable, the preloaded libraries and its dependencies, which every module searches.
fn start_up(loaded: &[Module]) -> impl Iterator<Item = &Module> {
    let executable = loaded.first().filter(|module| module.is_executable());
    let last = executable.map(|module| module.dependency_indices(loaded).into_iter().max().unwrap_or(0));
    // SAFETY: `getauxval` has no preconditions.
    let vdso = keeping_errno(|| unsafe { libc::getauxval(libc::AT_SYSINFO_EHDR) }) as usize;
    // The vDSO is listed among them, but never searched.
    loaded.iter().take(last.map_or(0, |last| last + 1)).filter(move |module| !module.contains(vdso))
}

/// # Safety
/// A pointer must be readable at `slot`.
unsafe fn load(slot: usize) -> usize {
    if slot.is_multiple_of(align_of::<usize>()) {
        // SAFETY: aligned, and readable by the caller's promise; a relaxed load is allowed on read-only memory.
        unsafe { &*(slot as *const AtomicUsize) }.load(Ordering::Relaxed)
    } else {
        // SAFETY: by the caller's promise.
        unsafe { element(slot, 0) }
    }
}

/// Runs `work` and hides from the program what it did to `errno`.
pub(super) fn keeping_errno<T>(work: impl FnOnce() -> T) -> T {
    // SAFETY: the address is that of this thread's `errno`.
    let saved = unsafe { *libc::__errno_location() };
    let result = work();
    // SAFETY: as above.
    unsafe { *libc::__errno_location() = saved };
    result
}
