//! Proves, just before a launch, that a member would return without doing anything.

use std::sync::Arc;

use super::arch::Interpreter;
use crate::modules::Snapshot;

/// A question that a member may ask the runtime and still be idle.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Query {
    /// `omp_get_num_threads`.
    TeamSize,
    /// `omp_get_thread_num`.
    MemberNumber,
}

/// Interprets the start of one function without side effects, and keeps the instructions that it has decoded.
pub struct DryRun(Option<Interpreter>);

impl DryRun {
    /// Prepares for the function at `entry`. Outside the modules in `loaded`, no member is found idle.
    ///
    /// `query` is given the address in a PLT or GOT slot at every call through one, so it should be quick.
    pub fn new(entry: usize, loaded: Arc<Snapshot>, query: fn(usize) -> Option<Query>) -> Self {
        Self(Interpreter::new(entry, loaded, query))
    }

    /// Whether calling `entry(argument)` now, as this member, would return having done nothing that anyone could
    /// observe. False whenever that is not certain, as while a slot is still unbound.
    ///
    /// The answer stands for a member that runs before all the others, so ask before any of them starts.
    /// Allocates only on reaching an instruction for the first time.
    ///
    /// # Safety
    /// The function's module must have stayed loaded since [`Self::new`]. The call must be valid now, because the
    /// memory that it would read is read, and no other thread may write that memory meanwhile.
    pub unsafe fn is_idle(&mut self, argument: usize, member: u32, members: u32) -> bool {
        // SAFETY: by the caller's promise.
        self.0.as_mut().is_some_and(|interpreter| unsafe { interpreter.is_idle(argument, member, members) })
    }
}
