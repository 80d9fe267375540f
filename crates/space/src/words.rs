//! Site, space, config, context and observation.

/// A place where a choice is made. It stays the same from run to run, so it is never an address.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[cfg_attr(feature = "files", derive(serde::Serialize, serde::Deserialize))]
pub struct Site {
    /// The module's GNU build id in hex or, where it has none, `x` and a hash of its file's identity.
    pub module: String,
    /// The code's virtual address in the module's file.
    pub offset: u64,
}

/// How a thread waits for the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[cfg_attr(feature = "files", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "snake_case"))]
pub enum Wait {
    /// Keep the core for a long while before sleeping.
    Spin,
    /// Offer the core to another thread between looks, then sleep.
    Yield,
    /// Sleep at once.
    Sleep,
}

/// Where the threads sit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[cfg_attr(feature = "files", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "snake_case"))]
pub enum Placement {
    /// On cores of their own, as far as there are enough.
    Spread,
    /// On the core of the thread that opened the region.
    Gathered,
}

/// One way to run a launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[cfg_attr(feature = "files", derive(serde::Serialize, serde::Deserialize))]
pub struct Config {
    /// How many threads carry the members.
    pub threads: u32,
    /// How they wait.
    pub wait: Wait,
    /// Where they sit.
    pub placement: Placement,
}
