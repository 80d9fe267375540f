//! Turns the explored call graph into proofs.

use std::sync::Arc;

use super::arch::Reader;
use super::function::Tally;
use super::graph::{Exhausted, Graph};
use super::hash::AddressSet;
use super::linkage::Linkage;
use super::{Known, Proof};
use crate::modules::Snapshot;

/// How many callees one proof may gate for their size alone. Each costs a whole budget of instructions.
const LARGE_CALLEES: usize = 2;

/// Makes proofs, and keeps what it learns of functions and slots for the next ones.
///
/// It forgets all that by itself when a module has been unloaded.
pub struct Walker {
    known: fn(usize) -> Known,
    graph: Graph,
    linkage: Linkage,
    reader: Reader,
}

impl Walker {
    /// A walker that asks `known` about the value of each slot that it meets.
    pub fn new(known: fn(usize) -> Known) -> Self {
        Self { known, graph: Graph::default(), linkage: Linkage::new(known, Arc::default()), reader: Reader::default() }
    }

    /// Walks the function at `entry`, and binds the lazy slots that it can call. It enters only modules in `loaded`.
    ///
    /// # Safety
    /// The module at `entry` and those that it calls must be relocated, and stay loaded during the call.
    pub unsafe fn prove(&mut self, entry: usize, loaded: &Arc<Snapshot>) -> Proof {
        if !self.linkage.adopt(loaded) {
            *self = Self { linkage: Linkage::new(self.known, Arc::clone(loaded)), ..Self::new(self.known) };
        }
        let root = self.explore(entry);
        self.gather(root)
    }

    fn explore(&mut self, entry: usize) -> usize {
        for _ in 0..=LARGE_CALLEES {
            match self.graph.explore(entry, &mut self.linkage, &mut self.reader) {
                Ok(root) => return root,
                Err(Exhausted { behind_slot: Some(callee) }) => self.graph.give_up(callee),
                Err(Exhausted { behind_slot: None }) => break,
            };
        }
        self.graph.give_up(entry)
    }

    fn gather(&self, root: usize) -> Proof {
        let functions = &self.graph.functions;
        let (mut total, mut gates, mut entry_points) = (Tally::default(), Vec::new(), Vec::new());
        let (mut pending, mut seen) = (vec![root], AddressSet::default());
        seen.insert(root);
        while let Some(index) = pending.pop() {
            let function = &functions[index];
            total.mix += function.tally.mix;
            total.touches_x87 |= function.tally.touches_x87;
            gates.extend(&function.gates);
            entry_points.extend(function.entry_points.iter().filter_map(|&slot| self.linkage.name(slot)));
            for call in &function.calls {
                let callee = &functions[call.callee];
                match call.gate {
                    // One gate in front of a callee that never comes back serves for all those inside it.
                    Some(slot) if callee.refusal.is_some() || !callee.returns => gates.push(slot),
                    _ if seen.insert(call.callee) => pending.push(call.callee),
                    _ => {}
                }
            }
        }
        let verdict = functions[root].refusal.clone().map_or(Ok(()), Err);
        if verdict.is_err() {
            gates.clear();
        }
        gates.sort_unstable();
        gates.dedup();
        entry_points.sort_unstable();
        entry_points.dedup();
        let gates: Vec<_> = gates.into_iter().filter_map(|slot| self.linkage.gate(slot)).collect();
        let always_gated = !gates.is_empty() && !functions[root].returns;
        Proof { verdict, always_gated, gates, mix: total.mix, touches_x87: total.touches_x87, entry_points }
    }
}
