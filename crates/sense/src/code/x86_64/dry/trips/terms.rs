//! Builds formulas out of what registers hold, and works out at once those that are constant.

use super::super::word::mask;
use super::formula::{Formula, Operation};

/// The indices of the launch's argument and its team size, as nodes and as a plan's cells.
pub(super) const ARGUMENT: u16 = 0;
pub(super) const MEMBERS: u16 = 1;
/// Bounds the recursion over a formula's operands.
const DEEPEST: u8 = 40;

#[derive(Clone, Copy)]
pub(super) enum Node {
    Input,
    Constant(u64),
    Computed { formula: Formula, depth: u8 },
}

/// A number that member 0 holds.
#[derive(Clone, Copy)]
pub(super) struct Term {
    pub node: u16,
    /// How many of the low bytes are right.
    pub width: u8,
    /// Whether it was made from the member's number.
    pub by_member: bool,
    /// Whether it was made from the team size.
    pub by_team: bool,
}

impl Term {
    pub const fn plain(node: u16) -> Self {
        Self { node, width: 8, by_member: false, by_team: false }
    }
}

#[derive(Clone, Copy)]
pub(super) enum Value {
    Unknown,
    Number(Term),
    /// A place in the member's stack, reckoned from the stack pointer at entry.
    Stack(i64),
    Canary,
    /// The op that a call returns to; `None` for the region's own caller.
    ReturnAddress(Option<u16>),
}

impl Value {
    /// The term, if it has `size` right bytes.
    pub fn term(self, size: u8) -> Option<Term> {
        match self {
            Self::Number(term) if term.width >= size => Some(term),
            _ => None,
        }
    }

    /// What is left of it in the low `size` bytes.
    pub fn narrowed(self, size: u8) -> Self {
        match self {
            Self::Number(term) => Self::Number(Term { width: term.width.min(size), ..term }),
            _ if size == 8 => self,
            _ => Self::Unknown,
        }
    }
}

/// An operand of a new formula.
#[derive(Clone, Copy)]
pub(super) enum Input {
    Constant(u64),
    Value(Value),
}

impl From<u64> for Input {
    fn from(bits: u64) -> Self {
        Self::Constant(bits)
    }
}

impl From<Value> for Input {
    fn from(value: Value) -> Self {
        Self::Value(value)
    }
}

pub(super) struct Terms {
    /// In the order of their making, so the loads of one way are in the program's order.
    pub nodes: Vec<Node>,
}

impl Terms {
    pub fn new() -> Self {
        Self { nodes: vec![Node::Input; 2] }
    }

    pub fn constant(&mut self, bits: u64) -> Value {
        self.push(Node::Constant(bits)).map_or(Value::Unknown, |node| Value::Number(Term::plain(node)))
    }

    /// The low `size` bytes, if they are the same in every launch.
    pub fn known(&self, value: Value, size: u8) -> Option<u64> {
        self.low_bits(value.term(size)?.node, size)
    }

    /// Code that is optimised for size puts a small constant over whatever the register held.
    fn low_bits(&self, node: u16, size: u8) -> Option<u64> {
        let Node::Computed { formula, .. } = self.nodes[usize::from(node)] else {
            return self.bits(node).map(|bits| bits & mask(size));
        };
        let [first, second, _] = formula.operands;
        match (formula.operation, self.bits(second).filter(|_| size < formula.size)? & mask(size)) {
            (Operation::And, 0) => Some(0),
            (Operation::Add, bits) => Some((self.low_bits(first, size)? + bits) & mask(size)),
            _ => None,
        }
    }

    pub fn binary(&mut self, operation: Operation, size: u8, a: Value, b: impl Into<Input>) -> Value {
        let b = b.into();
        self.apply(operation, size, [a.into(), b, b])
    }

    /// The low `size` bytes, with zeros above them.
    pub fn zero_extended(&mut self, value: Value, size: u8) -> Value {
        self.binary(Operation::Add, size, value, 0)
    }

    pub fn apply(&mut self, operation: Operation, size: u8, inputs: [Input; 3]) -> Value {
        let needed = if matches!(operation, Operation::Load) { 8 } else { size };
        let terms = inputs.map(|input| match input {
            Input::Constant(bits) => self.constant(bits).term(needed),
            Input::Value(value) => value.term(needed),
        });
        let [Some(a), Some(b), Some(c)] = terms else { return Value::Unknown };
        let (by_member, by_team) = (a.by_member | b.by_member | c.by_member, a.by_team | b.by_team | c.by_team);
        let node = self.simplified(Formula { operation, size, operands: [a.node, b.node, c.node] });
        node.map_or(Value::Unknown, |node| Value::Number(Term { node, width: 8, by_member, by_team }))
    }

    fn simplified(&mut self, formula: Formula) -> Option<u16> {
        let [first, second, _] = formula.operands;
        match (formula.operation, formula.operands.map(|node| self.bits(node))) {
            (Operation::Load, _) => {}
            (_, [Some(a), Some(b), Some(c)]) => {
                // SAFETY: it is no load.
                return self.push(Node::Constant(unsafe { formula.evaluate([a, b, c]) }?));
            }
            (Operation::Multiply, [Some(0), ..] | [_, Some(0), _]) => return self.push(Node::Constant(0)),
            (Operation::Add | Operation::Subtract, [_, Some(0), _]) if self.fits(first, formula.size) => {
                return Some(first);
            }
            (Operation::Add, [Some(0), ..]) if self.fits(second, formula.size) => return Some(second),
            (Operation::And, _) if first == second && self.fits(first, formula.size) => return Some(first),
            _ => {}
        }
        let depths = formula.operands.map(|node| match self.nodes[usize::from(node)] {
            Node::Computed { depth, .. } => depth,
            _ => 0,
        });
        let depth = depths.into_iter().max().filter(|&depth| depth < DEEPEST)? + 1;
        self.push(Node::Computed { formula, depth })
    }

    fn fits(&self, node: u16, size: u8) -> bool {
        match self.nodes[usize::from(node)] {
            Node::Computed { formula, .. } => formula.result_size() <= size,
            _ => size == 8,
        }
    }

    fn bits(&self, node: u16) -> Option<u64> {
        match self.nodes[usize::from(node)] {
            Node::Constant(bits) => Some(bits),
            _ => None,
        }
    }

    fn push(&mut self, node: Node) -> Option<u16> {
        let index = self.nodes.len().try_into().ok()?;
        self.nodes.push(node);
        Some(index)
    }
}
