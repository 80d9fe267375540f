//! The ops of one function, each decoded when a run first reaches it.

use std::sync::Arc;

use super::super::cursor::Cursor;
use super::op::{Kind, Op};
use super::translate::translate;
use crate::code::Known;
use crate::code::hash::AddressMap;
use crate::code::linkage::Linkage;
use crate::modules::Snapshot;

/// Bounds the memory spent on a function with many paths.
const MOST_OPS: usize = 2048;

pub(super) struct Program {
    /// The entry is first.
    pub ops: Vec<Op>,
    indices: AddressMap<u16>,
    cursor: Cursor,
}

impl Program {
    pub fn new(entry: usize, loaded: Arc<Snapshot>) -> Option<Self> {
        let cursor = Cursor::at(entry, &mut Linkage::new(|_| Known::No, loaded))?;
        let mut this = Self { ops: Vec::new(), indices: AddressMap::default(), cursor };
        this.index(entry as u64);
        Some(this)
    }

    pub fn decoded(&mut self, index: usize) -> Op {
        if matches!(self.ops[index].kind, Kind::Pending) {
            self.decode(index);
        }
        self.ops[index]
    }

    /// Replaces a pending op.
    #[cold]
    pub fn decode(&mut self, index: usize) {
        self.ops[index] = self.linked(self.ops[index].constant).unwrap_or(Op::bare(Kind::Refuse, 0));
    }

    fn linked(&mut self, address: u64) -> Option<Op> {
        let instruction = self.cursor.nearby(address as usize).filter(|_| self.ops.len() < MOST_OPS)?;
        let mut op = translate(&instruction, &mut self.cursor)?;
        op.next = self.index(if matches!(op.kind, Kind::Jump) { op.constant } else { instruction.next_ip() });
        if matches!(op.kind, Kind::Branch(_)) {
            op.taken = self.index(op.constant);
        }
        Some(op)
    }

    /// The index of the op for the code at `address`.
    pub fn index(&mut self, address: u64) -> u16 {
        *self.indices.entry(address as usize).or_insert_with(|| {
            self.ops.push(Op::bare(Kind::Pending, address));
            self.ops.len() as u16 - 1
        })
    }
}
