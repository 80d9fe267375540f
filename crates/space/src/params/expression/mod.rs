//! Constraints and conditions.
//!
//! The `cel` crate parses them. Its interpreter checks no types before it runs, does not mix integers with reals and
//! looks up every name, so its tree is compiled to one that is checked once and reads values by index.

mod atom;
mod bounds;
mod compile;
mod syntax;

pub(super) use atom::{Atom, Binary, Unary, Unknown};
pub(super) use bounds::Bounds;

use super::{Parameter, Value};

/// A checked expression that is true or false.
#[derive(Debug)]
pub(super) struct Expression {
    root: Node,
    /// The indices of the parameters that it names, rising.
    pub reads: Vec<usize>,
}

#[derive(Debug)]
enum Node {
    Constant(Value),
    Parameter(usize),
    Unary(Unary, Box<Node>),
    Binary(Binary, Box<[Node; 2]>),
    All(Vec<Node>),
    Any(Vec<Node>),
    In(Box<Node>, Vec<Node>),
    /// A test, and the results for true and false.
    Choice(Box<[Node; 3]>),
}

impl Expression {
    /// It may name only the first `visible` parameters.
    pub fn new(source: &str, parameters: &[Parameter], visible: usize) -> Result<Expression, String> {
        compile::compile(&syntax::parse(source)?, parameters, visible)
    }

    /// `value_of` gives `None` for an inactive parameter.
    pub fn test<'a>(&'a self, value_of: &impl Fn(usize) -> Option<&'a Value>) -> Result<bool, Unknown> {
        self.root.evaluate(value_of)?.truth()
    }

    /// Whether it holds as a constraint: one that depends on an inactive parameter does not apply.
    pub fn permits<'a>(&'a self, value_of: &impl Fn(usize) -> Option<&'a Value>) -> bool {
        matches!(self.test(value_of), Ok(true) | Err(Unknown::Inactive))
    }

    /// False only if no values within the bounds make it true.
    pub fn may_hold(&self, bounds_of: &impl Fn(usize) -> Bounds) -> bool {
        self.root.bounds(bounds_of).may_be_true()
    }
}

impl Node {
    fn evaluate<'a>(&'a self, value_of: &impl Fn(usize) -> Option<&'a Value>) -> Result<Atom<'a>, Unknown> {
        let truth = |node: &'a Node| node.evaluate(value_of)?.truth();
        match self {
            Node::Constant(value) => Ok(value.into()),
            Node::Parameter(index) => value_of(*index).map(Atom::from).ok_or(Unknown::Inactive),
            Node::Unary(operator, operand) => operator.apply(operand.evaluate(value_of)?),
            Node::Binary(operator, pair) => match (pair[0].evaluate(value_of), pair[1].evaluate(value_of)) {
                (Ok(left), Ok(right)) => operator.apply(left, right),
                (Err(Unknown::Inactive), _) | (_, Err(Unknown::Inactive)) => Err(Unknown::Inactive),
                _ => Err(Unknown::Undefined),
            },
            Node::All(terms) => settle(false, terms.iter().map(truth)),
            Node::Any(terms) => settle(true, terms.iter().map(truth)),
            Node::In(wanted, list) => {
                let wanted = wanted.evaluate(value_of)?;
                settle(true, list.iter().map(|item| Ok(wanted.equals(item.evaluate(value_of)?))))
            }
            Node::Choice(parts) => parts[if truth(&parts[0])? { 1 } else { 2 }].evaluate(value_of),
        }
    }
}

/// As in CEL, one decisive term settles `&&` or `||` whatever the others are, and in either order.
fn settle(decisive: bool, terms: impl Iterator<Item = Result<bool, Unknown>>) -> Result<Atom<'static>, Unknown> {
    let mut unknown = None;
    for term in terms {
        match term {
            Ok(truth) if truth == decisive => return Ok(Atom::Bool(decisive)),
            Ok(_) => {}
            Err(why) => unknown = unknown.max(Some(why)),
        }
    }
    unknown.map_or(Ok(Atom::Bool(!decisive)), Err)
}
