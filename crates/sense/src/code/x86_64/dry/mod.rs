//! Runs x86-64 code without side effects, for as long as every step is certain.

mod arithmetic;
mod flags;
mod machine;
mod op;
mod program;
mod stack;
mod translate;
mod trips;
mod word;

use std::sync::Arc;

use self::arithmetic::{add, divide, multiply, raised, shift, subtract};
use self::flags::Flags;
use self::machine::Machine;
use self::op::{Kind, Op, RAX, RBP, RDX, RSP};
use self::program::Program;
pub(in crate::code) use self::trips::Trips;
use self::word::{Word, signed};
use crate::code::Query;
use crate::modules::Snapshot;

/// A member that needs more is better woken.
const MOST_STEPS: u32 = 200;

pub(in crate::code) struct Interpreter {
    program: Program,
    machine: Machine,
    query: fn(usize) -> Option<Query>,
}

impl Interpreter {
    pub fn new(entry: usize, loaded: Arc<Snapshot>, query: fn(usize) -> Option<Query>) -> Option<Self> {
        Some(Self { program: Program::new(entry, loaded)?, machine: Machine::new(), query })
    }

    /// # Safety
    /// As for [`DryRun::is_idle`](crate::code::DryRun::is_idle).
    pub unsafe fn is_idle(&mut self, argument: usize, member: u32, members: u32) -> bool {
        self.machine.enter(argument);
        // SAFETY: by the caller's promise.
        unsafe { self.run(member, members) }.is_some()
    }

    /// # Safety
    /// The machine must stand at the entry of a valid call.
    unsafe fn run(&mut self, member: u32, members: u32) -> Option<()> {
        let m = &mut self.machine;
        let (mut index, mut steps) = (0, 0);
        while steps < MOST_STEPS {
            let op = &self.program.ops[index];
            let size = op.size;
            // SAFETY: every step so far was certain, so the real call makes the same read. Each arm below reads only
            // the operands that its instruction reads, and before it changes anything.
            let read = |m: &Machine, operand, size| unsafe { m.read(op, operand, size) };
            let both = |m: &Machine| Some((read(m, op.target, size)?, read(m, op.source, size)?));
            match op.kind {
                Kind::Pending => {
                    self.program.decode(index);
                    continue;
                }
                Kind::Refuse | Kind::Enter | Kind::CallPointer | Kind::Forward | Kind::Other { .. } => return None,
                Kind::Nothing | Kind::Jump => {}
                Kind::Branch(condition) => {
                    if m.flags.meet(condition)? {
                        (index, steps) = (op.taken.into(), steps + 1);
                        continue;
                    }
                }
                Kind::Call => m.answer(match (self.query)(read(m, op.source, 8)?.low(8)? as usize)? {
                    Query::TeamSize => members,
                    Query::MemberNumber => member,
                    _ => return None,
                })?,
                Kind::Return => return m.can_return().then_some(()),
                Kind::Move => m.write(op, read(m, op.source, size)?)?,
                Kind::Extend { from, is_signed } => {
                    let bits = read(m, op.source, from)?.low(from);
                    m.write(
                        op,
                        Word::maybe(bits.map(|bits| if is_signed { signed(bits, from) as u64 } else { bits })),
                    )?;
                }
                Kind::SpreadSign => {
                    m.write(op, Word::maybe(m.get(RAX).low(size).map(|bits| (signed(bits, size) >> 63) as u64)))?;
                }
                Kind::LoadAddress => m.write(op, m.address(&op.address, size))?,
                Kind::Push => m.push(read(m, op.target, 8)?)?,
                Kind::Pop => m.pop().and_then(|value| m.write(op, value))?,
                Kind::Leave => {
                    m.set(RSP, 8, m.get(RBP));
                    let saved = m.pop()?;
                    m.set(RBP, 8, saved);
                }
                Kind::Set(condition) => m.write(op, Word::maybe(m.flags.meet(condition).map(u64::from)))?,
                Kind::MoveIf(condition) => {
                    let (old, new) = both(m)?;
                    m.write(op, m.flags.meet(condition).map_or(Word::UNKNOWN, |holds| if holds { new } else { old }))?;
                }
                Kind::Add => finish(m, op, sum(both(m)?, size, false))?,
                Kind::Subtract => finish(m, op, sum(both(m)?, size, true))?,
                Kind::Compare => m.flags = sum(both(m)?, size, true).1,
                Kind::Count => {
                    let (value, flags) = sum(both(m)?, size, false);
                    finish(m, op, (value, flags.with_carry_of(m.flags)))?;
                }
                Kind::AddCarry | Kind::SubtractCarry => {
                    let (operands, negative) = (both(m)?, matches!(op.kind, Kind::SubtractCarry));
                    // `sbb` of a register with itself depends only on the carry.
                    let cancels = negative && op.target == op.source;
                    let partial = if cancels { Word::number(0) } else { sum(operands, size, negative).0 };
                    let carry = Word::maybe(m.flags.carry().map(u64::from));
                    finish(m, op, (sum((partial, carry), size, negative).0, Flags::UNKNOWN))?;
                }
                Kind::Negate => finish(m, op, sum((Word::number(0), read(m, op.target, size)?), size, true))?,
                Kind::Not => {
                    let value = read(m, op.target, size)?;
                    m.write(op, value.bytewise(value, !value.bits))?;
                }
                Kind::And => finish(m, op, logic(both(m)?, size, |a, b| a & b))?,
                Kind::Or => finish(m, op, logic(both(m)?, size, |a, b| a | b))?,
                Kind::Xor => match both(m)? {
                    (Word::CANARY, Word::CANARY) if size == 8 => finish(m, op, zero())?,
                    operands => finish(m, op, logic(operands, size, |a, b| a ^ b))?,
                },
                Kind::Test => m.flags = logic(both(m)?, size, |a, b| a & b).1,
                Kind::Clear => finish(m, op, zero())?,
                Kind::Realign => {
                    let pointer = m.stack.realign(m.get(RSP))?;
                    finish(m, op, (pointer, Flags::UNKNOWN))?;
                }
                Kind::Shift(direction) => {
                    let (value, count) = (read(m, op.target, size)?, read(m, op.source, 1)?);
                    let count = count.low(1).map(|count| count & if size == 8 { 63 } else { 31 });
                    let bits = value.low(size).zip(count).map(|(bits, count)| shift(direction, bits, count, size));
                    if count != Some(0) {
                        m.flags = bits.map_or(Flags::UNKNOWN, |bits| Flags::of_result(raised(bits, size)));
                    }
                    m.write(op, Word::maybe(bits))?;
                }
                Kind::Multiply => finish(m, op, product(both(m)?, size))?,
                Kind::MultiplyByConstant => {
                    finish(m, op, product((read(m, op.source, size)?, Word::number(op.constant)), size))?;
                }
                Kind::MultiplyWide { is_signed } => {
                    let factors = m.get(RAX).low(size).zip(read(m, op.target, size)?.low(size));
                    set_pair(m, size, factors.map(|(a, b)| multiply(a, b, size, is_signed)));
                }
                Kind::Divide { is_signed } => {
                    let (high, low) = (m.get(RDX).low(size)?, m.get(RAX).low(size)?);
                    let divisor = read(m, op.target, size)?.low(size)?;
                    set_pair(m, size, Some(divide(high, low, divisor, size, is_signed)?));
                }
                Kind::VectorLoad => m.skip_load(op)?,
                Kind::VectorStore => m.stack.spoil(m.stack_address(op)?, size)?,
            }
            (index, steps) = (op.next.into(), steps + 1);
        }
        None
    }
}

#[inline(always)]
fn finish(machine: &mut Machine, op: &Op, (value, flags): (Word, Flags)) -> Option<()> {
    machine.flags = flags;
    machine.write(op, value)
}

/// Writes the two results of a wide multiplication or a division.
#[inline(always)]
fn set_pair(machine: &mut Machine, size: u8, results: Option<(u64, u64)>) {
    let (first, second) = results.unzip();
    machine.set(RAX, size, Word::maybe(first));
    machine.set(RDX, size, Word::maybe(second));
    machine.flags = Flags::UNKNOWN;
}

fn zero() -> (Word, Flags) {
    (Word::number(0), Flags::of(0, false, false))
}

/// `a + b`, or `a - b` if `negative`.
#[inline(always)]
fn sum((a, b): (Word, Word), size: u8, negative: bool) -> (Word, Flags) {
    match (a.low(size), b.low(size)) {
        (Some(a), Some(b)) => {
            let (bits, flags) = if negative { subtract(a, b, size) } else { add(a, b, size) };
            (Word::number(bits), flags)
        }
        (_, Some(b)) if a.is_stack() && size == 8 => {
            (a.plus(if negative { b.wrapping_neg() } else { b }), Flags::UNKNOWN)
        }
        _ if negative && size == 8 && a == Word::CANARY && b == Word::CANARY => zero(),
        _ => (Word::UNKNOWN, Flags::UNKNOWN),
    }
}

#[inline(always)]
fn logic((a, b): (Word, Word), size: u8, operation: impl Fn(u64, u64) -> u64) -> (Word, Flags) {
    let value = a.bytewise(b, operation(a.bits, b.bits));
    (value, value.low(size).map_or(Flags::UNKNOWN, |bits| Flags::of(raised(bits, size), false, false)))
}

#[inline(always)]
fn product((a, b): (Word, Word), size: u8) -> (Word, Flags) {
    (Word::maybe(a.low(size).zip(b.low(size)).map(|(a, b)| a.wrapping_mul(b))), Flags::UNKNOWN)
}
