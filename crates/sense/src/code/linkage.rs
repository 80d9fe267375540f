//! The modules that walks have entered, and where their slots lead.

use std::ops::Range;
use std::sync::Arc;

use super::hash::AddressMap;
use super::trust::{self, Trust};
use super::{Gate, Known, Refusal};
use crate::modules::{Import, ImportKind, Module, Slot, Snapshot};

/// What a call through a slot amounts to.
#[derive(Clone, Copy)]
pub(super) enum Callee {
    EntryPoint,
    Trusted {
        touches_x87: bool,
    },
    Aborts,
    Gate,
    /// Code to walk. If it is refused, the slot is a gate where it can be, and else the caller is refused too.
    Code {
        entry: usize,
        can_gate: bool,
    },
}

/// A symbol's slot, once bound.
struct Link {
    image: usize,
    target: usize,
    name: String,
}

struct Image {
    module: Module,
    segments: Vec<(Range<usize>, u32)>,
}

pub(super) struct Linkage {
    known: fn(usize) -> Known,
    images: Vec<Image>,
    loaded: Arc<Snapshot>,
    callees: AddressMap<Result<Callee, Refusal>>,
    links: AddressMap<Link>,
}

impl Linkage {
    pub fn new(known: fn(usize) -> Known, loaded: Arc<Snapshot>) -> Self {
        Self { known, images: Vec::new(), loaded, callees: <_>::default(), links: <_>::default() }
    }

    /// Goes on with another snapshot, and says whether all that was learnt so far holds in it.
    pub fn adopt(&mut self, loaded: &Arc<Snapshot>) -> bool {
        let before = std::mem::replace(&mut self.loaded, Arc::clone(loaded));
        let is_there =
            |image: &Image| image.segments.iter().take(1).all(|(at, _)| loaded.containing(at.start).is_some());
        before.unloads() == loaded.unloads() && self.images.iter().all(is_there)
    }

    /// The segment of readable, unchanging code at `address`, and its module.
    pub fn code(&mut self, address: usize) -> Result<(Range<usize>, &Module), Refusal> {
        let image = self.image(address).ok_or(Refusal::OutsideCode)?;
        let Image { module, segments, .. } = &self.images[image];
        let code =
            segments.iter().find(|(range, flags)| range.contains(&address) && flags & 7 == libc::PF_R | libc::PF_X);
        Ok((code.ok_or(Refusal::OutsideCode)?.0.clone(), module))
    }

    /// Where a call through `slot` leads; `None` if that is an ordinary pointer, which may change.
    pub fn callee(&mut self, slot: usize) -> Option<Result<Callee, Refusal>> {
        if let Some(callee) = self.callees.get(&slot) {
            return Some(callee.clone());
        }
        let image = self.image(slot)?;
        let module = self.images[image].module.clone();
        let callee = match module.slot(slot)? {
            Slot::Selected(entry) if module.contains(entry) => Ok(Callee::Code { entry, can_gate: false }),
            Slot::Selected(_) => return None,
            Slot::Import(import) => self.link(image, &import),
        };
        self.callees.insert(slot, callee.clone());
        Some(callee)
    }

    /// The symbol of a slot that [`Self::callee`] has bound.
    pub fn name(&self, slot: usize) -> Option<String> {
        self.links.get(&slot).map(|link| link.name.clone())
    }

    /// The gate for a slot that [`Self::callee`] has bound.
    pub fn gate(&self, slot: usize) -> Option<Gate> {
        let Link { image, target, name } = self.links.get(&slot)?;
        Some(Gate { module: self.images[*image].module.clone(), slot, target: *target, name: name.clone() })
    }

    fn link(&mut self, image: usize, import: &Import) -> Result<Callee, Refusal> {
        let name = import.name.to_string_lossy().into_owned();
        // SAFETY: the import is this module's, and code that the walk can reach is relocated and stays loaded.
        let bound = unsafe { self.images[image].module.bind(import, self.loaded.modules()) };
        let Some(value) = bound else { return Err(Refusal::UnknownCallee(name)) };
        // Any other slot's value is also the function's address, which the program may compare.
        let can_gate = import.kind == ImportKind::Call;
        let (target, callee) = match (self.known)(value) {
            Known::EntryPoint => (value, Callee::EntryPoint),
            Known::Gate { target } => (target, Callee::Gate),
            Known::No => match self.trust(value, &name) {
                Trust::Returns { touches_x87 } => (value, Callee::Trusted { touches_x87 }),
                Trust::Aborts => (value, Callee::Aborts),
                Trust::Never => (value, Callee::Gate),
                Trust::Walk => (value, Callee::Code { entry: value, can_gate }),
            },
        };
        if matches!(callee, Callee::Gate) && !can_gate {
            return Err(Refusal::UnknownCallee(name));
        }
        self.links.insert(import.slot, Link { image, target, name });
        Ok(callee)
    }

    fn trust(&mut self, target: usize, name: &str) -> Trust {
        let Some(image) = self.image(target) else { return Trust::Never };
        trust::judge(&self.images[image].module.soname().unwrap_or_default().to_string_lossy(), name)
    }

    fn image(&mut self, address: usize) -> Option<usize> {
        let has_address = |image: &Image| image.segments.iter().any(|(range, _)| range.contains(&address));
        self.images.iter().position(has_address).or_else(|| {
            let module = self.loaded.containing(address)?.clone();
            let segments = module.segments(libc::PT_LOAD).collect();
            self.images.push(Image { module, segments });
            Some(self.images.len() - 1)
        })
    }
}
