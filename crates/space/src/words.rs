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

impl std::fmt::Display for Site {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}+{:x}", self.module, self.offset)
    }
}

words! {
    /// How a thread waits for the others.
    pub enum Wait {
        /// Keep the core for a long while before sleeping.
        Spin = "spin",
        /// Offer the core to another thread between looks, then sleep.
        Yield = "yield",
        /// Sleep at once.
        Sleep = "sleep",
    }
}

words! {
    /// Where the threads sit.
    pub enum Placement {
        /// On cores of their own, as far as there are enough.
        Spread = "spread",
        /// On the core of the thread that opened the region.
        Gathered = "gathered",
    }
}

words! {
    /// How finely the threads' shares are evened out.
    pub enum Grain {
        /// Not at all: each thread runs one block.
        Whole = "whole",
        /// In chunks that suit items of equal cost.
        Coarse = "coarse",
        /// In chunks a quarter as long.
        Fine = "fine",
    }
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

impl Config {
    /// One thread waits for nobody and sits with nobody, so records have one such config.
    pub const ALONE: Config = Config { threads: 1, wait: Wait::Spin, placement: Placement::Spread };
}

/// The configs that a site may use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Space {
    /// The team's size.
    pub members: u32,
    /// Whether fewer threads than members may run the team.
    pub carriable: bool,
    /// How the user has said that threads must wait.
    pub fixed_wait: Option<Wait>,
}

/// What is known of the machine before a choice.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Context {
    /// The cores that the process may run on or, where a quota is the only limit, as many as it can keep busy.
    pub cores: u32,
    /// How many of them this caller can have to itself, given other work and any quota. At least one.
    pub free: u32,
    /// Whether time spent waiting awake is taken from other work, or from a quota.
    pub contended: bool,
    /// Whether even one core is shared or rationed, so that a thread that yields may wait long for it.
    pub starved: bool,
}

/// What some consecutive phases cost. A launch has one phase, and one more for each barrier.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Observation {
    /// When they began, in nanoseconds on any steady clock.
    pub began: u64,
    /// When they ended.
    pub ended: u64,
    /// How many there were.
    pub phases: u64,
}

/// Why a config was chosen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Why {
    /// The team has one member.
    Alone,
    /// Nothing has been measured yet.
    FirstGuess,
    /// An earlier run found it fastest.
    Remembered,
    /// The user's model advises it.
    Learned,
    /// The user's model advises it for a region that this one is like.
    Recognised,
    /// A recording is trying it.
    Explored,
    /// The work is too short for more threads.
    ShortWork,
    /// The work is long enough for every free core.
    LongWork,
    /// Other work, affinity or a quota leaves no more cores.
    CoresTaken,
    /// Each member needs its own thread.
    OwnThreads,
    /// It won a trial.
    Measured,
    /// It is on trial.
    Trial,
    /// `TRIMTAB_FORCE` asks for it.
    Forced,
    /// No more threads could be started.
    NoThreads,
}

impl Why {
    /// The reason as a report words it.
    pub fn phrase(self) -> &'static str {
        match self {
            Why::Alone => "a team of one",
            Why::FirstGuess => "not yet measured",
            Why::Remembered => "learned in an earlier run",
            Why::Learned => "advised by the trained model",
            Why::Recognised => "like a region that the model knows",
            Why::Explored => "tried for a recording",
            Why::ShortWork => "too short for more threads",
            Why::LongWork => "long enough for every free core",
            Why::CoresTaken => "no more cores were free",
            Why::OwnThreads => "members need their own threads",
            Why::Measured => "measured fastest",
            Why::Trial => "a trial",
            Why::Forced => "set by TRIMTAB_FORCE",
            Why::NoThreads => "no thread could be started",
        }
    }
}
