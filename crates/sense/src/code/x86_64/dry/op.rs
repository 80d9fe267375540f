//! An instruction in the form that the interpreter runs.

use super::flags::Condition;

pub(super) const RAX: u8 = 0;
pub(super) const RCX: u8 = 1;
pub(super) const RDX: u8 = 2;
pub(super) const RSP: u8 = 4;
pub(super) const RBP: u8 = 5;
pub(super) const RSI: u8 = 6;
pub(super) const RDI: u8 = 7;
/// A register that always holds zero, for the parts that an address lacks.
pub(super) const NO_REGISTER: u8 = 16;

#[derive(Clone, Copy)]
pub(super) struct Op {
    pub kind: Kind,
    /// The bytes that it works on.
    pub size: u8,
    pub target: Operand,
    pub source: Operand,
    pub address: Address,
    /// The immediate operand, or the address of code that the kind refers to.
    pub constant: u64,
    /// The index of the op that follows, and of the one that a taken branch leads to.
    pub next: u16,
    pub taken: u16,
}

impl Op {
    pub const fn bare(kind: Kind, constant: u64) -> Self {
        let address = Address { base: NO_REGISTER, index: NO_REGISTER, scale: 1, displacement: 0 };
        Self {
            kind,
            size: 8,
            target: Operand::Constant,
            source: Operand::Constant,
            address,
            constant,
            next: 0,
            taken: 0,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Operand {
    Register(u8),
    Constant,
    Memory,
    Canary,
    /// Vector registers are not tracked: a caller expects nothing of them.
    Vector,
}

#[derive(Clone, Copy)]
pub(super) struct Address {
    pub base: u8,
    pub index: u8,
    pub scale: u8,
    pub displacement: u64,
}

#[derive(Clone, Copy)]
pub(super) enum Shift {
    Left,
    Right,
    SignedRight,
}

#[derive(Clone, Copy)]
#[repr(u8)]
pub(super) enum Kind {
    /// Not decoded yet; the constant says where it is.
    Pending,
    Refuse,
    Nothing,
    Jump,
    Branch(Condition),
    /// Calls through the slot that is the source.
    Call,
    /// Jumps through that slot.
    Forward,
    /// Calls the code at the constant.
    Enter,
    CallPointer,
    Return,
    Move,
    Extend {
        from: u8,
        is_signed: bool,
    },
    /// Fills the target with the sign of the source.
    SpreadSign,
    LoadAddress,
    Push,
    Pop,
    Leave,
    Set(Condition),
    MoveIf(Condition),
    Add,
    Subtract,
    Compare,
    /// Adds the constant and keeps the carry flag.
    Count,
    AddCarry,
    SubtractCarry,
    Negate,
    Not,
    And,
    Or,
    Xor,
    Test,
    /// `xor` of a register with itself, whatever it held.
    Clear,
    Realign,
    Shift(Shift),
    Multiply,
    MultiplyByConstant,
    MultiplyWide {
        is_signed: bool,
    },
    Divide {
        is_signed: bool,
    },
    VectorLoad,
    VectorStore,
    /// Any other instruction that leads to the next. The constant has a bit for each register that it may write.
    Other {
        stores: bool,
        sets_flags: bool,
    },
}
