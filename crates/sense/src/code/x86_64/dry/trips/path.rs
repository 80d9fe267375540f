//! What member 0 holds at one point of one way through a function. `None` always ends the way.

use super::super::flags::Condition;
use super::super::machine::CALLER_SAVED;
use super::super::op::{Address, NO_REGISTER, Op, Operand, RDI, RSP};
use super::super::word::mask;
use super::formula::Operation;
use super::terms::{ARGUMENT, Term, Terms, Value};

/// The operation that last set the flags.
#[derive(Clone, Copy)]
pub(super) struct Comparison {
    pub a: Value,
    pub b: Value,
    pub size: u8,
    pub is_sum: bool,
    /// False after `inc` and `dec`, which leave the carry as it was.
    pub sets_carry: bool,
}

#[derive(Clone, Copy)]
struct Spill {
    offset: i64,
    size: u8,
    value: Value,
}

#[derive(Clone)]
pub(super) struct Path {
    /// The index of the next op.
    pub at: u16,
    pub steps: u32,
    registers: [Value; 16],
    spills: Vec<Spill>,
    /// Where the stack pointer was realigned. The real gap there is unknown, so no access may reach across it.
    seam: Option<i64>,
    pub flags: Option<Comparison>,
    /// The branches passed whose outcome varies.
    pub forks: Vec<u16>,
    /// Memory may have changed, or this point may never be reached, so nothing more is read. What was read still counts.
    pub sealed: bool,
    /// Whether a call was stepped over.
    pub skipped_call: bool,
    /// Whether other members are seen to go another way, so that they may meet a loop that this one passes by.
    pub diverged: bool,
    pub asked_team_size: bool,
}

/// Keeps the places below a seam apart from those above it.
const GAP: i64 = 1 << 40;

impl Path {
    pub fn entry() -> Self {
        let mut registers = [Value::Unknown; 16];
        registers[usize::from(RDI)] = Value::Number(Term::plain(ARGUMENT));
        registers[usize::from(RSP)] = Value::Stack(0);
        Self {
            at: 0,
            steps: 0,
            registers,
            spills: vec![Spill { offset: 0, size: 8, value: Value::ReturnAddress(None) }],
            seam: None,
            flags: None,
            forks: Vec::new(),
            sealed: false,
            skipped_call: false,
            diverged: false,
            asked_team_size: false,
        }
    }

    pub fn get(&self, register: u8) -> Value {
        self.registers[usize::from(register)]
    }

    pub fn set(&mut self, terms: &mut Terms, register: u8, size: u8, value: Value) {
        let old = self.get(register);
        self.registers[usize::from(register)] = match (size, old) {
            (8, _) => value,
            (4, _) if value.term(4).is_some() => terms.zero_extended(value, 4),
            (1 | 2, Value::Number(Term { width, .. })) if width > size && value.term(size).is_some() => {
                let (upper, lower) =
                    (terms.binary(Operation::And, width, old, !mask(size)), terms.zero_extended(value, size));
                terms.binary(Operation::Add, width, upper, lower).narrowed(width)
            }
            _ => value.narrowed(size),
        };
    }

    /// The nodes that the rest of the way can still use.
    pub fn held(&self) -> impl Iterator<Item = u16> {
        let compared = self.flags.into_iter().flat_map(|flags| [flags.a, flags.b]);
        let values = self.registers.into_iter().chain(self.spills.iter().map(|spill| spill.value)).chain(compared);
        values.filter_map(|value| Some(value.term(1)?.node))
    }

    /// Loses the registers whose bits are set.
    pub fn forget(&mut self, registers: u64) {
        (0..16)
            .filter(|number| registers >> number & 1 != 0)
            .for_each(|number| self.registers[number] = Value::Unknown);
    }

    /// Loses what a callee may overwrite.
    pub fn call(&mut self) -> Option<()> {
        let Value::Stack(top) = self.get(RSP) else { return None };
        self.spills.retain(|spill| spill.offset >= top);
        CALLER_SAVED.into_iter().for_each(|number| self.registers[number] = Value::Unknown);
        self.flags = None;
        Some(())
    }

    pub fn realign(&mut self) -> Option<()> {
        let (Value::Stack(top), None) = (self.get(RSP), self.seam) else { return None };
        self.seam = Some(top);
        self.registers[usize::from(RSP)] = Value::Stack(top.checked_sub(GAP)?);
        Some(())
    }

    /// The low `size` bytes of an address.
    pub fn address(&self, terms: &mut Terms, address: &Address, size: u8) -> Value {
        let (base, distance) = self.parts(terms, address, size);
        moved(terms, base, distance, size)
    }

    fn parts(&self, terms: &mut Terms, address: &Address, size: u8) -> (Value, Value) {
        let base = if address.base == NO_REGISTER { terms.constant(0) } else { self.get(address.base) };
        let distance = match (address.index, address.scale) {
            (NO_REGISTER, _) => return (base, terms.constant(address.displacement)),
            (index, 1) => self.get(index),
            (index, scale) => terms.binary(Operation::Multiply, size, self.get(index), u64::from(scale)),
        };
        (base, terms.binary(Operation::Add, size, distance, address.displacement))
    }

    pub fn read(&self, terms: &mut Terms, op: &Op, operand: Operand, size: u8) -> Value {
        match operand {
            Operand::Register(register) => self.get(register),
            Operand::Constant => terms.constant(op.constant),
            Operand::Canary => Value::Canary,
            Operand::Vector => Value::Unknown,
            Operand::Memory => {
                let (base, distance) = self.parts(terms, &op.address, 8);
                self.load(terms, base, distance, size)
            }
        }
    }

    pub fn load(&self, terms: &mut Terms, base: Value, distance: Value, size: u8) -> Value {
        if let Value::Number(_) = base {
            return if self.sealed { Value::Unknown } else { terms.binary(Operation::Load, size, base, distance) };
        }
        let Value::Stack(offset) = moved(terms, base, distance, 8) else { return Value::Unknown };
        let spill = self.spills.iter().find(|spill| spill.offset == offset);
        spill.map_or(Value::Unknown, |spill| spill.value.narrowed(size))
    }

    /// Writes the op's target.
    pub fn write(&mut self, terms: &mut Terms, op: &Op, value: Value) -> Option<()> {
        match op.target {
            Operand::Register(register) => self.set(terms, register, op.size, value),
            Operand::Memory => match self.address(terms, &op.address, 8) {
                Value::Stack(offset) => self.spill(offset, op.size, value)?,
                _ => self.sealed = true,
            },
            _ => return None,
        }
        Some(())
    }

    fn spill(&mut self, offset: i64, size: u8, value: Value) -> Option<()> {
        let end = offset.checked_add(size.into())?;
        let crosses_seam = self.seam.is_some_and(|seam| offset < seam && end > seam - GAP);
        (end <= 0 && !crosses_seam).then_some(())?;
        self.spills.retain(|old| old.offset >= end || old.offset + i64::from(old.size) <= offset);
        if !matches!(value, Value::Unknown) {
            self.spills.push(Spill { offset, size, value: value.narrowed(size) });
        }
        Some(())
    }

    pub fn push(&mut self, value: Value) -> Option<()> {
        let Value::Stack(top) = self.get(RSP) else { return None };
        let top = top.checked_sub(8)?;
        self.registers[usize::from(RSP)] = Value::Stack(top);
        self.spill(top, 8, value)
    }

    pub fn pop(&mut self) -> Option<Value> {
        let Value::Stack(top) = self.get(RSP) else { return None };
        self.registers[usize::from(RSP)] = Value::Stack(top.checked_add(8)?);
        Some(self.spills.iter().find(|spill| spill.offset == top).map_or(Value::Unknown, |spill| spill.value))
    }

    /// 1 if the flags meet the condition, else 0.
    pub fn meets(&self, terms: &mut Terms, condition: Condition) -> Value {
        match self.flags {
            Some(Comparison { a, b, size, is_sum, sets_carry }) if sets_carry || !condition.reads_carry() => {
                let operation = if is_sum { Operation::CompareSum(condition) } else { Operation::Compare(condition) };
                terms.binary(operation, size, a, b)
            }
            _ => Value::Unknown,
        }
    }
}

/// The sum of a number or a place in the stack, and a distance.
pub(super) fn moved(terms: &mut Terms, base: Value, distance: Value, size: u8) -> Value {
    match (base, terms.known(distance, size)) {
        (Value::Stack(offset), Some(distance)) if size == 8 => Value::Stack(offset.wrapping_add(distance as i64)),
        _ => terms.binary(Operation::Add, size, base, distance),
    }
}
