//! The status flags, and the conditions that read them.

use iced_x86::ConditionCode;

const CARRY: u8 = 1;
const ZERO: u8 = 2;
const SIGN: u8 = 4;
const OVERFLOW: u8 = 8;
/// Never known: compilers test it only after floating-point comparisons.
const PARITY: u8 = 16;

#[derive(Clone, Copy)]
pub(super) struct Flags {
    set: u8,
    known: u8,
}

impl Flags {
    pub const UNKNOWN: Self = Self { set: 0, known: 0 };

    /// `result` has its sign in bit 63, and nothing but the result in the other bits.
    pub fn of(result: u64, carry: bool, overflow: bool) -> Self {
        let bit = |flag: u8, set: bool| flag * u8::from(set);
        let set = bit(CARRY, carry) | bit(ZERO, result == 0) | bit(SIGN, result >> 63 != 0) | bit(OVERFLOW, overflow);
        Self { set, known: CARRY | ZERO | SIGN | OVERFLOW }
    }

    /// Only zero and sign are known.
    pub fn of_result(result: u64) -> Self {
        Self { known: ZERO | SIGN, ..Self::of(result, false, false) }
    }

    pub fn carry(self) -> Option<bool> {
        (self.known & CARRY != 0).then_some(self.set & CARRY != 0)
    }

    pub fn with_carry_of(self, other: Self) -> Self {
        Self { set: self.set & !CARRY | other.set & CARRY, known: self.known & !CARRY | other.known & CARRY }
    }

    pub fn meet(self, condition: Condition) -> Option<bool> {
        (condition.reads & !self.known == 0).then_some(condition.truth >> self.set & 1 != 0)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Condition {
    /// A bit for each combination of flags.
    truth: u16,
    reads: u8,
}

impl Condition {
    pub fn new(code: ConditionCode) -> Self {
        use ConditionCode as C;
        let reads = match code {
            C::o | C::no => OVERFLOW,
            C::b | C::ae => CARRY,
            C::e | C::ne => ZERO,
            C::be | C::a => CARRY | ZERO,
            C::s | C::ns => SIGN,
            C::l | C::ge => SIGN | OVERFLOW,
            C::le | C::g => SIGN | OVERFLOW | ZERO,
            C::p | C::np | C::None => PARITY,
        };
        let negated = matches!(code, C::no | C::ae | C::ne | C::a | C::ns | C::ge | C::g);
        // Each plain condition is a part of this one, with the flags that it does not read left clear.
        let holds = |set: u8| set & (CARRY | ZERO) != 0 || (set & SIGN != 0) != (set & OVERFLOW != 0);
        Self { truth: (0..16).map(|set| u16::from(holds(set & reads) != negated) << set).sum(), reads }
    }

    pub fn reads_carry(self) -> bool {
        self.reads & CARRY != 0
    }

    /// For a test of order: whether it is signed, and whether it tells equal from less rather than from greater.
    pub fn order(self) -> Option<(bool, bool)> {
        let is_signed = self.reads & !ZERO == SIGN | OVERFLOW;
        (is_signed || self.reads_carry()).then_some((is_signed, self.reads & ZERO == 0))
    }
}
