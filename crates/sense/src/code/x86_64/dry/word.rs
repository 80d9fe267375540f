//! What is known of a register or of eight bytes of stack.

/// Low bits: the bytes that hold a known number. A symbolic word has none, so arithmetic sees it as unknown.
type Tag = u16;

const FRAME: Tag = 0x100;
const ALIGNED: Tag = 0x200;
const OPAQUE: Tag = 0x400;

/// Sizes and offsets count bytes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Word {
    pub bits: u64,
    tag: Tag,
}

impl Word {
    pub const UNKNOWN: Self = Self { bits: 0, tag: 0 };
    pub const CANARY: Self = Self::opaque(u64::MAX);

    pub const fn number(bits: u64) -> Self {
        Self { bits, tag: 0xff }
    }

    /// An unknown value that can be recognised after it has been copied.
    pub const fn opaque(name: u64) -> Self {
        Self { bits: name, tag: OPAQUE }
    }

    /// A place in the shadow stack, reckoned from the stack pointer at entry.
    pub const fn frame(offset: u64) -> Self {
        Self { bits: offset, tag: FRAME }
    }

    /// A place in the shadow stack, reckoned from the realigned stack pointer.
    pub const fn aligned(offset: u64) -> Self {
        Self { bits: offset, tag: ALIGNED }
    }

    pub fn maybe(bits: Option<u64>) -> Self {
        bits.map_or(Self::UNKNOWN, Self::number)
    }

    pub fn is_frame(self) -> bool {
        self.tag == FRAME
    }

    pub fn is_stack(self) -> bool {
        self.tag & (FRAME | ALIGNED) != 0
    }

    /// The low `size` bytes, if they are known.
    pub fn low(self, size: u8) -> Option<u64> {
        (self.tag & bytes(size) == bytes(size)).then_some(self.bits & mask(size))
    }

    /// A number or a stack address, moved along.
    pub fn plus(self, distance: u64) -> Self {
        Self { bits: self.bits.wrapping_add(distance), ..self }
    }

    /// The result of a bitwise operation, each byte of which depends only on the same byte of the operands.
    pub fn bytewise(self, other: Self, bits: u64) -> Self {
        Self { bits, tag: self.tag & other.tag & 0xff }
    }

    /// The bytes from `offset` up, as a plain number.
    pub fn above(self, offset: u8) -> Self {
        Self { bits: self.bits >> (8 * offset), tag: (self.tag & 0xff) >> offset }
    }

    /// This word with the low `size` bytes of `part` put at `offset`.
    pub fn with(self, offset: u8, size: u8, part: Self) -> Self {
        let (mask, bytes) = (mask(size) << (8 * offset), bytes(size) << offset);
        let bits = self.bits & !mask | (part.bits << (8 * offset)) & mask;
        Self { bits, tag: self.tag & 0xff & !bytes | (part.tag << offset) & bytes }
    }
}

fn bytes(size: u8) -> Tag {
    (1 << size) - 1
}

pub(super) fn mask(size: u8) -> u64 {
    u64::MAX >> (64 - 8 * size)
}

pub(super) fn signed(bits: u64, size: u8) -> i64 {
    ((bits << (64 - 8 * size)) as i64) >> (64 - 8 * size)
}
