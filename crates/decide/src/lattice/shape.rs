//! The parameters of a lattice.

/// One parameter, whose values are known by their positions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Axis {
    /// How many values it has.
    pub len: u64,
    /// Whether neighbouring values tend to cost about the same.
    pub ordered: bool,
}
