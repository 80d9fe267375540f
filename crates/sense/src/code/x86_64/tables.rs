//! Finds the targets of computed jumps, by following what is known of the registers along every path of a function.
//!
//! The paths through a table's targets are among those, so the caller asks again until no target is new. A base
//! address that was loaded outside a loop therefore counts only if no case of the `switch` changes it.

use std::collections::BTreeSet;

use iced_x86::{Instruction, InstructionInfoFactory};

use super::cursor::Cursor;
use super::state::State;
use super::value::{Table, Value};
use super::{Step, step};
use crate::code::Refusal;
use crate::code::function::Flow;
use crate::code::hash::AddressMap;
use crate::code::linkage::Linkage;
use crate::modules::Module;

const MAX_ENTRIES: u64 = 4096;
/// How many instructions one analysis may pass over, repeats included.
const MAX_STEPS: usize = 60_000;
/// A step counts as this fraction of a new instruction, so that a function with a table may be of fair size.
const STEPS_PER_INSTRUCTION: usize = 4;

pub(super) fn resolve(
    flow: &mut Flow,
    cursor: &mut Cursor,
    linkage: &mut Linkage,
    spent: &mut usize,
) -> Result<(), Refusal> {
    flow.resumed.sort_unstable();
    let mut analysis = Analysis {
        states: flow.labels.iter().map(|&label| (label, None)).collect(),
        changed: BTreeSet::new(),
        jumps: AddressMap::default(),
        steps: 0,
        factory: InstructionInfoFactory::new(),
    };
    let outcome = analysis.run(flow, cursor, linkage);
    *spent += analysis.steps / STEPS_PER_INSTRUCTION;
    outcome?;
    let sites: Vec<usize> = flow.tables.keys().copied().collect();
    for site in sites {
        let (code, module) = linkage.code(site)?;
        let targets = analysis.jumps.get(&site).and_then(|&value| targets(value, module));
        let targets = targets.filter(|targets| targets.iter().all(|target| code.contains(target)));
        for target in targets.ok_or(Refusal::IndirectJump)? {
            let known = flow.tables.entry(site).or_default();
            if let Err(at) = known.binary_search(&target) {
                known.insert(at, target);
                flow.jump(target);
            }
        }
    }
    Ok(())
}

/// Every address that `value` may be, if it comes from a table that cannot change.
fn targets(value: Value, module: &Module) -> Option<Vec<usize>> {
    let bytes = |table: Table, size: usize| {
        // An index known only to be a byte was checked in a way that we missed, and the table is shorter.
        let count = (table.last < MAX_ENTRIES && table.last != 0xff).then(|| table.last as usize + 1)?;
        module.constant_bytes(table.address as usize)?.get(..count * size)
    };
    match value {
        Value::Relative { table, base } => {
            let offsets = bytes(table, 4)?.as_chunks().0.iter().map(|&entry| i32::from_le_bytes(entry));
            Some(offsets.map(|offset| base.wrapping_add_signed(offset.into()) as usize).collect())
        }
        Value::Absolute(table) => {
            Some(bytes(table, 8)?.as_chunks().0.iter().map(|&entry| usize::from_le_bytes(entry)).collect())
        }
        _ => None,
    }
}

struct Analysis {
    /// What holds at each label, once a path has reached it.
    states: AddressMap<Option<Box<State>>>,
    /// The labels to go on from. Taking the lowest first mostly visits a block after those that lead to it.
    changed: BTreeSet<usize>,
    /// The operand of each computed jump.
    jumps: AddressMap<Value>,
    steps: usize,
    factory: InstructionInfoFactory,
}

impl Analysis {
    fn run(&mut self, flow: &Flow, cursor: &mut Cursor, linkage: &mut Linkage) -> Result<(), Refusal> {
        self.reach(flow.entry, &State::UNKNOWN);
        while let Some(label) = self.changed.pop_first() {
            self.block(label, flow, cursor, linkage)?;
        }
        Ok(())
    }

    fn block(&mut self, label: usize, flow: &Flow, cursor: &mut Cursor, linkage: &mut Linkage) -> Result<(), Refusal> {
        let mut state = self.states[&label].as_deref().cloned().unwrap_or(State::UNKNOWN);
        let mut instruction = Instruction::default();
        let mut address = label;
        loop {
            self.steps += 1;
            if self.steps > MAX_STEPS {
                return Err(Refusal::TooLarge);
            }
            cursor.decode(address, linkage, &mut instruction)?;
            let next = instruction.next_ip() as usize;
            match step(&instruction) {
                Step::Next => state.apply(&instruction, &mut self.factory),
                Step::Branch(target) => {
                    state.apply(&instruction, &mut self.factory);
                    let mut taken = state.clone();
                    taken.branch(&instruction, true);
                    self.reach(target, &taken);
                    state.branch(&instruction, false);
                }
                Step::Call(_) | Step::CallSlot(_) if flow.resumed.binary_search(&next).is_ok() => state.call(),
                Step::Jump(target) => break self.reach(target, &state),
                Step::Computed => {
                    let value = state.operand(&instruction, 0);
                    self.jumps.entry(address).and_modify(|known| *known = known.join(value)).or_insert(value);
                    flow.tables.get(&address).into_iter().flatten().for_each(|&target| self.reach(target, &state));
                    break;
                }
                _ => break,
            }
            if self.states.contains_key(&next) {
                break self.reach(next, &state);
            }
            address = next;
        }
        Ok(())
    }

    fn reach(&mut self, label: usize, state: &State) {
        let changed = match self.states.entry(label).or_default() {
            Some(known) => known.join(state),
            unreached => {
                *unreached = Some(Box::new(state.clone()));
                true
            }
        };
        if changed {
            self.changed.insert(label);
        }
    }
}
