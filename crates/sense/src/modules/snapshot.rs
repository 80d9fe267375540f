//! A copy of the loader's list, for threads that must not wait for the loader.

use super::Module;
use super::finder::{Finder, Mapping};
use super::list::{self, Generation};

/// The modules that were loaded at one moment. Making one takes the lock of `dl_iterate_phdr`; reading one takes none.
#[derive(Default)]
pub struct Snapshot {
    modules: Vec<Module>,
    /// What `finder` said of each module at that moment.
    mappings: Vec<Option<Mapping>>,
    finder: Option<Finder>,
    listed: Generation,
    unloads: u64,
}

impl Snapshot {
    /// The modules that are loaded now.
    pub fn take() -> Self {
        Self::default().relist()
    }

    /// A new snapshot, if a module has come or gone since this one was taken.
    pub fn renewed(&self) -> Option<Self> {
        (list::generation() != self.listed).then(|| self.relist())
    }

    /// This snapshot less the modules that have gone, if any may have.
    ///
    /// It adds none, because another thread may still be relocating them.
    pub fn pruned(&self) -> Option<Self> {
        // A `dlclose` that unloads nothing does not wait for the list's lock, so neither should its caller.
        if self.finder.is_some() && (0..self.modules.len()).all(|index| self.is_in_place(index)) {
            return None;
        }
        let (mut present, (_, unloads)) = list::map(|info| info.dlpi_phdr as usize);
        present.sort_unstable();
        let stays = |&index: &usize| present.binary_search(&self.modules[index].key).is_ok() && self.is_in_place(index);
        let kept = (0..self.modules.len()).filter(stays);
        let (modules, mappings) = kept.map(|index| (self.modules[index].clone(), self.mappings[index])).unzip();
        (unloads != self.unloads).then_some(Self { modules, mappings, unloads, ..*self })
    }

    /// The modules in load order, the executable first. Some may have been unloaded since.
    pub fn modules(&self) -> &[Module] {
        &self.modules
    }

    /// Differs between two snapshots if a module was unloaded in between.
    pub fn unloads(&self) -> u64 {
        self.unloads
    }

    /// The module with a segment at `address`. From glibc 2.35 on, never one that has been unloaded since.
    pub fn containing(&self, address: usize) -> Option<&Module> {
        let index = self.modules.iter().position(|module| module.contains(address))?;
        self.is_in_place(index).then(|| &self.modules[index])
    }

    fn is_in_place(&self, index: usize) -> bool {
        self.finder.is_none_or(|finder| finder.mapping(&self.modules[index]) == self.mappings[index])
    }

    fn relist(&self) -> Self {
        let mut known = self.modules.iter();
        let (modules, listed) = list::map(|info| {
            // Without an unload the list has only grown, and a program that opens many modules reads each once.
            let same = known.next().filter(|old| info.dlpi_subs == self.listed.1 && old.key == info.dlpi_phdr as usize);
            same.cloned().unwrap_or_else(|| Module::new(info))
        });
        let finder = self.finder.or_else(|| Finder::among(&modules));
        let mappings = modules.iter().map(|module| finder?.mapping(module)).collect();
        Self { modules, mappings, finder, listed, unloads: listed.1 }
    }
}
