//! Integer arithmetic on known numbers of `size` bytes. Results may have stray bits above that size.

use super::flags::Flags;
use super::op::Shift;
use super::word::{mask, signed};

/// Moves the sign to bit 63, so that one 64-bit operation gives the flags for every size.
pub(super) fn raised(bits: u64, size: u8) -> u64 {
    bits << (64 - 8 * size)
}

#[inline(always)]
pub(super) fn add(a: u64, b: u64, size: u8) -> (u64, Flags) {
    let (high_a, high_b) = (raised(a, size), raised(b, size));
    let (sum, carry) = high_a.overflowing_add(high_b);
    (a.wrapping_add(b), Flags::of(sum, carry, (high_a as i64).overflowing_add(high_b as i64).1))
}

#[inline(always)]
pub(super) fn subtract(a: u64, b: u64, size: u8) -> (u64, Flags) {
    let (high_a, high_b) = (raised(a, size), raised(b, size));
    let (difference, carry) = high_a.overflowing_sub(high_b);
    (a.wrapping_sub(b), Flags::of(difference, carry, (high_a as i64).overflowing_sub(high_b as i64).1))
}

/// `count` is already reduced, as the processor reduces it.
pub(super) fn shift(shift: Shift, a: u64, count: u64, size: u8) -> u64 {
    match shift {
        Shift::Left => a << count,
        Shift::Right => a >> count,
        Shift::SignedRight => (signed(a, size) >> count) as u64,
    }
}

/// The low and high halves of the product.
pub(super) fn multiply(a: u64, b: u64, size: u8, is_signed: bool) -> (u64, u64) {
    let widen = |bits: u64| if is_signed { signed(bits, size) as u128 } else { bits.into() };
    let product = widen(a).wrapping_mul(widen(b));
    (product as u64, (product >> (8 * size)) as u64)
}

/// The quotient and remainder, for a size of 2 or more. `None` for a fault, or a dividend that needs over 64 bits.
#[inline(always)]
pub(super) fn divide(high: u64, low: u64, divisor: u64, size: u8, is_signed: bool) -> Option<(u64, u64)> {
    let dividend = match size {
        8 if high != if is_signed { (low as i64 >> 63) as u64 } else { 0 } => return None,
        8 => low,
        _ => high << (8 * size) | low,
    };
    if is_signed {
        let (dividend, divisor) = (signed(dividend, 8.min(2 * size)), signed(divisor, size));
        let quotient = dividend.checked_div(divisor)?;
        (signed(quotient as u64, size) == quotient).then_some((quotient as u64, (dividend % divisor) as u64))
    } else {
        let quotient = dividend.checked_div(divisor)?;
        (quotient <= mask(size)).then_some((quotient, dividend % divisor))
    }
}
