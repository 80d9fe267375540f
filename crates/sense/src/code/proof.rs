//! What a walk is told, and what it finds.

use std::fmt;
use std::ops::AddAssign;

use crate::modules::Module;

/// What the runtime says of the address in a slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Known {
    /// It is not the runtime's.
    No,
    /// One of the runtime's functions. It is trusted and returns, and what is handed to it is not walked.
    EntryPoint,
    /// The thunk of a gate installed earlier.
    Gate {
        /// The function that the thunk leads to.
        target: usize,
    },
}

/// A PLT slot that must move the member to its own thread before it goes on to `target`.
#[derive(Clone, Debug)]
pub struct Gate {
    /// The module that holds the slot.
    pub module: Module,
    /// The address of the slot.
    pub slot: usize,
    /// The real callee, never a thunk or a lazy stub.
    pub target: usize,
    /// The callee's symbol.
    pub name: String,
}

/// Why a function must run on its member's own thread.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Refusal {
    /// It reaches memory through the thread pointer, other than to read the stack canary.
    ThreadLocal,
    /// It enters the kernel directly.
    SystemCall,
    /// It calls through a pointer.
    IndirectCall,
    /// It jumps through a pointer, or a table whose place or length is not certain.
    IndirectJump,
    /// It calls this symbol, which can be neither proved nor gated.
    UnknownCallee(String),
    /// It uses this instruction, or kind of instruction.
    Instruction(String),
    /// It leads outside the read-only code of the loaded modules.
    OutsideCode,
    /// It leads to bytes that are no instruction.
    Undecodable,
    /// The walk gave up.
    TooLarge,
    /// There is no walk for this architecture.
    Unsupported,
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::ThreadLocal => f.write_str("it uses thread-local storage"),
            Self::SystemCall => f.write_str("it makes a system call"),
            Self::IndirectCall => f.write_str("it makes an indirect call"),
            Self::IndirectJump => f.write_str("it makes an indirect jump"),
            Self::UnknownCallee(name) => write!(f, "it calls {name}"),
            Self::Instruction(name) => write!(f, "it uses {name}"),
            Self::OutsideCode => f.write_str("it runs code outside the loaded modules"),
            Self::Undecodable => f.write_str("its code cannot be decoded"),
            Self::TooLarge => f.write_str("its code is too large to check"),
            Self::Unsupported => f.write_str("code cannot be checked on this architecture"),
        }
    }
}

impl std::error::Error for Refusal {}

/// How many of the instructions walked are of each kind. One instruction may be of several.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Mix {
    /// All of them.
    pub instructions: u32,
    /// Floating-point operations other than plain moves.
    pub float: u32,
    /// Operations on several lanes, other than plain moves.
    pub vector: u32,
    /// Those with a memory operand that they only read.
    pub loads: u32,
    /// Those with a memory operand that they write.
    pub stores: u32,
    /// Conditional branches.
    pub branches: u32,
    /// Conditional branches that lead backwards: about one for each compiled loop.
    pub loops: u32,
    /// Calls.
    pub calls: u32,
    /// Atomic read-modify-write operations.
    pub atomics: u32,
}

impl AddAssign for Mix {
    fn add_assign(&mut self, other: Self) {
        self.instructions += other.instructions;
        self.float += other.float;
        self.vector += other.vector;
        self.loads += other.loads;
        self.stores += other.stores;
        self.branches += other.branches;
        self.loops += other.loops;
        self.calls += other.calls;
        self.atomics += other.atomics;
    }
}

/// What the walk from one function found. After a refusal it covers only the code seen until then.
#[derive(Clone, Debug)]
pub struct Proof {
    /// Whether the function may run on another thread, once its gates are installed.
    pub verdict: Result<(), Refusal>,
    /// The gates that it can reach, each once, installed or not. Empty after a refusal.
    pub gates: Vec<Gate>,
    /// Whether it cannot return without passing a gate, so that carrying it gains nothing.
    pub always_gated: bool,
    /// Its instructions and those of its callees.
    pub mix: Mix,
    /// Whether it has an x87 or MMX instruction, or a trusted callee other than entry points, `mem*` and allocation.
    pub touches_x87: bool,
    /// The runtime's entry points that it calls before any gate, sorted.
    pub entry_points: Vec<String>,
}
