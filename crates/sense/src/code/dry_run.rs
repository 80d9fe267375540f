//! Tells, just before a launch, how long its loop is and which members would return without doing anything.

use std::sync::Arc;

use super::arch::{Interpreter, Trips};
use crate::modules::Snapshot;

/// A call to the runtime that a dry run understands.
///
/// The runtime must map the addresses of the first two. It need not map the others: a dry run knows them by the
/// symbols named here, as it does all six while their slots are unbound.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Query {
    /// `omp_get_num_threads`.
    TeamSize,
    /// `omp_get_thread_num`.
    MemberNumber,
    /// `GOMP_barrier`.
    Barrier,
    /// `GOMP_loop_start` and each `GOMP_loop_*_start` not named below. They take a start, an end and a step first.
    LoopStart,
    /// `GOMP_loop_ull_start` and each such `GOMP_loop_ull_*_start`. They take the direction before those.
    UnsignedLoopStart,
    /// Each `GOMP_loop_*_start` with `doacross` in its name. They take an array of counts second.
    DoacrossStart,
}

impl Query {
    #[cfg_attr(not(target_arch = "x86_64"), allow(dead_code))]
    pub(super) fn named(symbol: &[u8]) -> Option<Self> {
        match str::from_utf8(symbol).ok()? {
            "omp_get_num_threads" | "omp_get_num_threads_" => Some(Self::TeamSize),
            "omp_get_thread_num" | "omp_get_thread_num_" => Some(Self::MemberNumber),
            "GOMP_barrier" => Some(Self::Barrier),
            name => Some(match name.strip_prefix("GOMP_loop")?.strip_suffix("_start")? {
                kind if kind.contains("doacross") => Self::DoacrossStart,
                kind if kind.starts_with("_ull") => Self::UnsignedLoopStart,
                _ => Self::LoopStart,
            }),
        }
    }
}

/// Interprets the start of one function without side effects, and keeps the instructions that it has decoded.
pub struct DryRun {
    trips: Option<Trips>,
    interpreter: Option<Interpreter>,
}

impl DryRun {
    /// Prepares for the function at `entry`. Outside the modules in `loaded`, nothing is found out.
    ///
    /// `query` is given the address in a PLT or GOT slot at every call through one, so it should be quick.
    pub fn new(entry: usize, loaded: Arc<Snapshot>, query: fn(usize) -> Option<Query>) -> Self {
        Self {
            trips: Trips::new(entry, Arc::clone(&loaded), query),
            interpreter: Interpreter::new(entry, loaded, query),
        }
    }

    /// The trip count of the first worksharing loop that calling `entry(argument)` now, in a team of this size, would
    /// reach; 0 also if the function has loops and this call would pass them all by.
    ///
    /// It is a hint: code that only looks like a loop's prologue gives a wrong number. But only memory that member 0
    /// would read before its first write, barrier or unknown call is read, and no slot is bound. A loop that
    /// `GOMP_parallel_loop_*` starts is not found, since its bounds are that call's arguments.
    ///
    /// Allocates only when a launch takes a branch of the prologue for the first time. If the first call finds no loop
    /// on any branch, every later one returns `None` at once.
    ///
    /// # Safety
    /// As for [`Self::is_idle`].
    #[inline]
    pub unsafe fn iterations(&mut self, argument: usize, members: u32) -> Option<u64> {
        // SAFETY: by the caller's promise.
        unsafe { self.trips.as_mut()?.count(argument, members) }
    }

    /// Whether calling `entry(argument)` now, as this member, would return having done nothing that anyone could
    /// observe. False whenever that is not certain, as while a slot is still unbound.
    ///
    /// The answer stands for a member that runs before all the others, so ask before any of them starts.
    /// Allocates only on reaching an instruction for the first time.
    ///
    /// # Safety
    /// The function's module must have stayed loaded since [`Self::new`]. The call must be valid now, because the
    /// memory that it would read is read. Other threads may write that memory meanwhile, as they may during the call:
    /// the loads are made in the call's order, and each only if the values before it lead there.
    pub unsafe fn is_idle(&mut self, argument: usize, member: u32, members: u32) -> bool {
        // SAFETY: by the caller's promise.
        self.interpreter.as_mut().is_some_and(|interpreter| unsafe { interpreter.is_idle(argument, member, members) })
    }
}
