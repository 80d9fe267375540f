//! What is known of one function: all the code that its entry reaches without a call.

use super::hash::{AddressMap, AddressSet};
use super::{Mix, Refusal};

/// How a straight run of instructions ends.
#[cfg_attr(not(target_arch = "x86_64"), allow(dead_code))]
pub(super) enum Exit {
    /// Nothing new follows.
    End,
    Return,
    /// A call, which returns to `next`.
    Call {
        entry: usize,
        next: usize,
    },
    /// A call through the pointer at `slot`, or without `next` a jump.
    Slot {
        slot: usize,
        next: Option<usize>,
    },
}

/// The part of a function's control flow found so far.
#[derive(Default)]
#[cfg_attr(not(target_arch = "x86_64"), allow(dead_code))]
pub(super) struct Flow {
    pub entry: usize,
    /// Where runs still have to start.
    pub pending: Vec<usize>,
    /// The instructions decoded.
    pub seen: AddressSet,
    /// The targets of jumps.
    pub labels: Vec<usize>,
    /// The return addresses of the calls that can return.
    pub resumed: Vec<usize>,
    /// Each computed jump and its targets so far.
    pub tables: AddressMap<Vec<usize>>,
    /// Whether the flow has grown since those targets were worked out.
    pub grown: bool,
}

impl Flow {
    pub fn new(entry: usize) -> Self {
        Self { entry, pending: vec![entry], ..Self::default() }
    }

    /// Notes a jump to `target`.
    #[cfg_attr(not(target_arch = "x86_64"), allow(dead_code))]
    pub fn jump(&mut self, target: usize) {
        self.labels.push(target);
        self.pending.push(target);
    }
}

/// What a function's own instructions do.
#[derive(Clone, Copy, Default)]
pub(super) struct Tally {
    pub mix: Mix,
    pub touches_x87: bool,
}

/// A call to another function, by its index.
#[derive(Clone, Copy)]
pub(super) struct Call {
    pub callee: usize,
    /// The slot that becomes a gate if the callee is refused.
    pub gate: Option<usize>,
}

/// A call whose outcome still depends on the callee.
#[derive(Clone, Copy)]
pub(super) struct Caller {
    pub function: usize,
    /// Where the caller goes on; `None` after a tail call.
    pub next: Option<usize>,
    pub can_gate: bool,
    pub resumed: bool,
}

/// What is needed only while the proof that met a function lasts.
#[derive(Default)]
pub(super) struct Progress {
    pub flow: Flow,
    pub callers: Vec<Caller>,
    pub on_stack: bool,
    /// Whether it was first reached through a slot that can be gated.
    pub behind_slot: bool,
}

/// The lasting result for a function. `returns` and `refusal` are each set once and never taken back.
#[derive(Default)]
pub(super) struct Function {
    pub tally: Tally,
    /// Whether it can return without passing a gate.
    pub returns: bool,
    pub refusal: Option<Refusal>,
    pub calls: Vec<Call>,
    /// The slots that it calls and that are always gates.
    pub gates: Vec<usize>,
    /// The slots through which it calls the runtime.
    pub entry_points: Vec<usize>,
}
