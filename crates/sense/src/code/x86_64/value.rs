//! What is known of a register on the way to a jump table.

/// Unsigned upper bounds of a number's low 1, 2, 4 and 8 bytes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Bounds([u64; 4]);

impl Bounds {
    const NONE: Self = Self([0xff, 0xffff, 0xffff_ffff, u64::MAX]);

    /// The bound of the low `size` bytes.
    pub fn low(self, size: usize) -> u64 {
        self.0[size.ilog2() as usize]
    }

    /// Adds that the low `size` bytes are at most `max`.
    pub fn limited(self, size: usize, max: u64) -> Self {
        let fits = Self::NONE.low(size);
        // The limit holds for a narrower part, and for a wider one whose other bytes are zero.
        Self(self.0.map(|bound| if bound <= fits { bound.min(max) } else { bound }))
    }
}

/// The entries `0..=last` of the table at `address`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Table {
    pub address: u64,
    pub last: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Value {
    Constant(u64),
    Number(Bounds),
    /// An index of at most `last`, times `scale`.
    Scaled {
        last: u64,
        scale: u64,
    },
    /// A 4-byte entry, zero-extended.
    Word(Table),
    /// A 4-byte entry, sign-extended, plus `base`.
    Relative {
        table: Table,
        base: u64,
    },
    /// An 8-byte entry.
    Absolute(Table),
}

impl Value {
    pub const UNKNOWN: Self = Self::Number(Bounds::NONE);

    pub fn at_most(max: u64) -> Self {
        Self::Number(Bounds::NONE.limited(8, max))
    }

    /// Any number of `size` bytes, zero-extended.
    pub fn of_size(size: usize) -> Self {
        Self::at_most(Bounds::NONE.low(size))
    }

    pub fn bounds(self) -> Bounds {
        match self {
            Self::Constant(value) => Bounds(Bounds::NONE.0.map(|mask| value & mask)),
            Self::Number(bounds) => bounds,
            _ => Bounds::NONE,
        }
    }

    /// What holds of a value that is this or `other`.
    pub fn join(self, other: Self) -> Self {
        let longer = |a: Table, b: Table| Table { last: a.last.max(b.last), ..a };
        match (self, other) {
            _ if self == other => self,
            (Self::Scaled { last, scale }, Self::Scaled { last: other, scale: same }) if scale == same => {
                Self::Scaled { last: last.max(other), scale }
            }
            (Self::Word(a), Self::Word(b)) if a.address == b.address => Self::Word(longer(a, b)),
            (Self::Absolute(a), Self::Absolute(b)) if a.address == b.address => Self::Absolute(longer(a, b)),
            (Self::Relative { table: a, base }, Self::Relative { table: b, base: same })
                if (a.address, base) == (b.address, same) =>
            {
                Self::Relative { table: longer(a, b), base }
            }
            _ => self.join_bounds(other),
        }
    }

    fn join_bounds(self, other: Self) -> Self {
        let (ours, theirs) = (self.bounds().0, other.bounds().0);
        // A large bound is of no use, and rounding it up lets loops settle in fewer rounds.
        let widen = |bound: u64| match bound {
            0..=0xffff => bound,
            0x1_0000..=0xffff_ffff => 0xffff_ffff,
            _ => u64::MAX,
        };
        Self::Number(Bounds(std::array::from_fn(|part| widen(ours[part].max(theirs[part])))))
    }

    pub fn plus(self, other: Self) -> Self {
        match (self, other) {
            (Self::Relative { table, base: 0 }, Self::Constant(base))
            | (Self::Constant(base), Self::Relative { table, base: 0 }) => Self::Relative { table, base },
            _ => Self::UNKNOWN,
        }
    }

    /// The low 4 bytes, sign-extended.
    pub fn sign_extended(self) -> Self {
        match self {
            Self::Word(table) => Self::Relative { table, base: 0 },
            _ if self.bounds().low(4) <= i32::MAX as u64 => Self::at_most(self.bounds().low(4)),
            _ => Self::UNKNOWN,
        }
    }
}
