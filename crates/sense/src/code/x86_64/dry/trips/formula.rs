//! The numbers that a prologue computes, as formulas of the launch's argument and team size.

use super::super::arithmetic::{add, divide, multiply, shift, subtract};
use super::super::flags::Condition;
use super::super::machine::{FIRST_PAGE, load};
use super::super::op::Shift;
use super::super::word::{mask, signed};

#[derive(Clone, Copy)]
#[repr(u8)]
pub(super) enum Operation {
    /// Reads at the sum of two operands.
    Load,
    Add,
    Subtract,
    Multiply,
    /// The upper half of a product.
    Overflow {
        is_signed: bool,
    },
    And,
    Or,
    Xor,
    Shift(Shift),
    /// Widens from the formula's size to all eight bytes.
    SignExtend,
    /// Of the dividend's high half, its low half and the divisor.
    Divide {
        is_signed: bool,
        remainder: bool,
    },
    /// 1 if the condition holds after subtracting the operands, else 0.
    Compare(Condition),
    /// The same after adding them.
    CompareSum(Condition),
    /// The second operand if the first is 1, else the third.
    Select,
    /// How many steps of the third operand lead from the first up to the second. A signed step may lead down.
    Trips {
        is_signed: bool,
    },
}

/// An operation on the low `size` bytes of its operands, which are indices.
#[derive(Clone, Copy)]
pub(super) struct Formula {
    pub operation: Operation,
    pub size: u8,
    pub operands: [u16; 3],
}

impl Formula {
    /// How many bytes of the result can be other than zero.
    pub fn result_size(self) -> u8 {
        match self.operation {
            Operation::SignExtend | Operation::Trips { .. } => 8,
            Operation::Compare(_) | Operation::CompareSum(_) => 1,
            _ => self.size,
        }
    }

    /// The result for these values of the operands; `None` where the real code would fault.
    ///
    /// # Safety
    /// The memory that a load names must be readable.
    #[inline(always)]
    pub unsafe fn evaluate(self, [a, b, c]: [u64; 3]) -> Option<u64> {
        let size = self.size;
        let low = |bits: u64| bits & mask(size);
        Some(match self.operation {
            // SAFETY: by the caller's promise.
            Operation::Load => unsafe { load(Some(a.wrapping_add(b)).filter(|&at| at >= FIRST_PAGE)?, size) },
            Operation::Add => low(a.wrapping_add(b)),
            Operation::Subtract => low(a.wrapping_sub(b)),
            Operation::Multiply => low(a.wrapping_mul(b)),
            Operation::Overflow { is_signed } => low(multiply(low(a), low(b), size, is_signed).1),
            Operation::And => low(a & b),
            Operation::Or => low(a | b),
            Operation::Xor => low(a ^ b),
            Operation::Shift(direction) => low(shift(direction, low(a), b & if size == 8 { 63 } else { 31 }, size)),
            Operation::SignExtend => signed(a, size) as u64,
            Operation::Divide { is_signed, remainder } => {
                let results = divide(low(a), low(b), low(c), size, is_signed)?;
                low(if remainder { results.1 } else { results.0 })
            }
            Operation::Compare(condition) => subtract(a, b, size).1.meet(condition)?.into(),
            Operation::CompareSum(condition) => add(a, b, size).1.meet(condition)?.into(),
            Operation::Select => low(if a == 1 { b } else { c }),
            Operation::Trips { is_signed: false } => steps(low(b).saturating_sub(low(a)), low(c))?,
            Operation::Trips { is_signed: true } => {
                let [from, to, step] = [a, b, c].map(|bits| signed(bits, size));
                let end = if step < 0 { to.min(from) } else { to.max(from) };
                steps(end.abs_diff(from), step.unsigned_abs())?
            }
        })
    }
}

/// Nearly every step is 1, and a division takes as long as all the rest.
#[inline(always)]
fn steps(distance: u64, step: u64) -> Option<u64> {
    if step.is_power_of_two() {
        return Some((distance >> step.trailing_zeros()) + u64::from(distance & (step - 1) != 0));
    }
    (step != 0).then(|| distance.div_ceil(step))
}
