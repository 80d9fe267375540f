//! What each op that simply leads to the next does to a path.

use iced_x86::ConditionCode;

use super::super::flags::Condition;
use super::super::op::{Kind, Op, RAX, RBP, RDX, RSP, Shift};
use super::formula::Operation;
use super::path::{Comparison, Path, moved};
use super::terms::{Terms, Value};

/// `None` if the path cannot go on.
pub(super) fn apply(op: &Op, path: &mut Path, terms: &mut Terms) -> Option<()> {
    let size = op.size;
    let source_size = if let Kind::Extend { from, .. } = op.kind { from } else { size };
    // A formula is only worked out once something depends on it, so naming an operand reads nothing.
    let (a, b) = (path.read(terms, op, op.target, size), path.read(terms, op, op.source, source_size));
    let compared = |a, b, is_sum| Some(Comparison { a, b, size, is_sum, sets_carry: !matches!(op.kind, Kind::Count) });
    let are_canaries = matches!((a, b), (Value::Canary, Value::Canary));
    let result = match op.kind {
        Kind::Nothing | Kind::Jump | Kind::VectorLoad => return Some(()),
        Kind::VectorStore => Value::Unknown,
        Kind::Other { stores, sets_flags } => {
            path.forget(op.constant);
            path.sealed |= stores;
            path.flags = path.flags.filter(|_| !sets_flags);
            return Some(());
        }
        Kind::Move => b,
        Kind::Extend { from, is_signed: true } => terms.binary(Operation::SignExtend, from, b, b),
        Kind::Extend { from, is_signed: false } => terms.zero_extended(b, from),
        Kind::SpreadSign => terms.binary(Operation::Shift(Shift::SignedRight), size, b, u64::from(8 * size - 1)),
        Kind::LoadAddress => path.address(terms, &op.address, size),
        Kind::Push => return path.push(a),
        Kind::Pop => path.pop()?,
        Kind::Leave => {
            path.set(terms, RSP, 8, path.get(RBP));
            let saved = path.pop()?;
            path.set(terms, RBP, 8, saved);
            return Some(());
        }
        Kind::Realign => {
            path.flags = None;
            return path.realign();
        }
        Kind::Set(condition) => path.meets(terms, condition),
        Kind::MoveIf(condition) => {
            let holds = path.meets(terms, condition);
            terms.apply(Operation::Select, size, [holds.into(), b.into(), a.into()])
        }
        Kind::Not => terms.binary(Operation::Xor, size, a, u64::MAX),
        Kind::Compare => {
            path.flags = compared(a, b, false);
            return Some(());
        }
        Kind::Add | Kind::Count => {
            path.flags = compared(a, b, true);
            moved(terms, a, b, size)
        }
        Kind::Subtract if !are_canaries => {
            path.flags = compared(a, b, false);
            match (a, terms.known(b, size)) {
                (Value::Stack(offset), Some(bytes)) if size == 8 => Value::Stack(offset.wrapping_sub(bytes as i64)),
                _ => terms.binary(Operation::Subtract, size, a, b),
            }
        }
        Kind::Negate => {
            let zero = terms.constant(0);
            path.flags = compared(zero, a, false);
            terms.binary(Operation::Subtract, size, zero, a)
        }
        Kind::Subtract | Kind::Clear | Kind::And | Kind::Test | Kind::Or | Kind::Xor => {
            let zero = terms.constant(0);
            let result = match op.kind {
                Kind::And | Kind::Test => terms.binary(Operation::And, size, a, b),
                Kind::Or => terms.binary(Operation::Or, size, a, b),
                Kind::Xor if !are_canaries => terms.binary(Operation::Xor, size, a, b),
                _ => zero,
            };
            path.flags = compared(result, zero, false);
            if matches!(op.kind, Kind::Test) {
                return Some(());
            }
            result
        }
        _ => return without_flags(op, path, terms, a, b),
    };
    path.write(terms, op, result)
}

/// The ops whose flags compilers hardly use.
fn without_flags(op: &Op, path: &mut Path, terms: &mut Terms, a: Value, b: Value) -> Option<()> {
    let size = op.size;
    let (low, high) = (path.get(RAX), path.get(RDX));
    let mut beside = None;
    let result = match op.kind {
        Kind::AddCarry | Kind::SubtractCarry => {
            let negative = matches!(op.kind, Kind::SubtractCarry);
            let operation = if negative { Operation::Subtract } else { Operation::Add };
            // `sbb` of a register with itself depends only on the carry.
            let cancels = negative && op.target == op.source;
            let partial = if cancels { terms.constant(0) } else { terms.binary(operation, size, a, b) };
            let carry = path.meets(terms, Condition::new(ConditionCode::b));
            terms.binary(operation, size, partial, carry)
        }
        Kind::Shift(direction) => {
            let count = terms.zero_extended(b, 1);
            terms.binary(Operation::Shift(direction), size, a, count)
        }
        Kind::Multiply => terms.binary(Operation::Multiply, size, a, b),
        Kind::MultiplyByConstant => terms.binary(Operation::Multiply, size, b, op.constant),
        Kind::MultiplyWide { is_signed } => {
            beside = Some(terms.binary(Operation::Overflow { is_signed }, size, low, a));
            terms.binary(Operation::Multiply, size, low, a)
        }
        Kind::Divide { is_signed } => {
            let inputs = [high.into(), low.into(), a.into()];
            beside = Some(terms.apply(Operation::Divide { is_signed, remainder: true }, size, inputs));
            terms.apply(Operation::Divide { is_signed, remainder: false }, size, inputs)
        }
        _ => return None,
    };
    path.flags = None;
    let Some(beside) = beside else { return path.write(terms, op, result) };
    path.set(terms, RAX, size, result);
    path.set(terms, RDX, size, beside);
    Some(())
}
