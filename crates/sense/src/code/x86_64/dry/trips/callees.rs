//! Where a module's slots lead, found without binding any.

use crate::code::Query;
use crate::modules::{Module, Slot};

pub(super) enum Callee {
    Runtime(Query),
    /// A function of the same module.
    Code(usize),
    Unknown,
}

pub(super) struct Callees {
    module: Module,
    query: fn(usize) -> Option<Query>,
}

impl Callees {
    pub fn new(module: Module, query: fn(usize) -> Option<Query>) -> Self {
        Self { module, query }
    }

    /// # Safety
    /// The module must still be loaded.
    pub unsafe fn through(&self, slot: usize) -> Callee {
        let Some(Slot::Import(import)) = self.module.slot(slot) else { return Callee::Unknown };
        let named = Query::named(import.name.to_bytes());
        // SAFETY: the import is this module's, which is loaded by the caller's promise.
        let query = match unsafe { self.module.bound(&import) } {
            None => named,
            Some(target) => match (self.query)(target) {
                None if self.module.contains(target) => return Callee::Code(target),
                // Another runtime's answers to these two would not be the launch's.
                None => named.filter(|query| !matches!(query, Query::TeamSize | Query::MemberNumber)),
                query => query,
            },
        };
        query.map_or(Callee::Unknown, Callee::Runtime)
    }
}
