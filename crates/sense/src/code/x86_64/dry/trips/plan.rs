//! A tree of the few formulas that a trip count, and the branches before it, depend on.

use std::collections::BTreeSet;

use super::formula::{Formula, Operation};
use super::terms::{ARGUMENT, MEMBERS, Node, Terms};

/// What follows a fork, or starts the plan.
#[derive(Clone, Copy)]
pub(super) enum Edge {
    Step(u16),
    /// The count is in this cell.
    Count(u16),
    Empty,
    Lost,
    /// The way that has this number has not been traced yet.
    Open(u16),
}

/// Puts a formula of cells in a cell.
#[derive(Clone, Copy)]
struct Step {
    formula: Formula,
    cell: u16,
    /// What follows if the result is 0, and otherwise.
    next: [Edge; 2],
    forks: bool,
}

/// Names an edge: the step that it leaves, if any, and which of the two it is.
#[derive(Clone, Copy)]
pub(super) struct Place(Option<u16>, Option<bool>);

/// The end of a way through the plan.
#[derive(Clone)]
pub(super) struct Tip {
    place: Place,
    /// The nodes whose cells are filled on the way there, and those cells.
    filled: Vec<(u16, u16)>,
}

impl Tip {
    pub fn root() -> Self {
        Self { place: Place(None, None), filled: vec![(ARGUMENT, ARGUMENT), (MEMBERS, MEMBERS)] }
    }

    fn cell_of(&self, node: u16) -> Option<u16> {
        self.filled.iter().find(|&&(filled, _)| filled == node).map(|&(_, cell)| cell)
    }

    /// The loads that these nodes depend on and that the way has not made yet, in the program's order.
    fn pending_loads(&self, terms: &Terms, mut nodes: Vec<u16>) -> Vec<u16> {
        let (mut seen, mut loads) = (BTreeSet::new(), Vec::new());
        while let Some(node) = nodes.pop() {
            if let Node::Computed { formula, .. } = terms.nodes[usize::from(node)]
                && seen.insert(node)
                && self.cell_of(node).is_none()
            {
                nodes.extend(formula.operands);
                loads.extend(matches!(formula.operation, Operation::Load).then_some(node));
            }
        }
        loads.sort_unstable();
        loads
    }
}

pub(super) struct Plan {
    root: Edge,
    steps: Vec<Step>,
    cells: Vec<u64>,
}

impl Plan {
    pub fn new(root: Edge) -> Self {
        Self { root, steps: Vec::new(), cells: vec![0; 2] }
    }

    #[inline]
    pub fn is_lost(&self) -> bool {
        matches!(self.root, Edge::Lost)
    }

    /// The count, if there is one, or else the number of the open way that this launch takes.
    ///
    /// # Safety
    /// The call that the plan was traced from must be valid now.
    #[inline]
    pub unsafe fn run(&mut self, argument: usize, members: u32) -> Result<Option<u64>, u16> {
        let (steps, cells) = (self.steps.as_slice(), self.cells.as_mut_slice());
        (cells[usize::from(ARGUMENT)], cells[usize::from(MEMBERS)]) = (argument as u64, members.into());
        let mut edge = self.root;
        while let Edge::Step(first) = edge {
            for step in &steps[first.into()..] {
                let operands = step.formula.operands.map(|cell| cells[usize::from(cell)]);
                // SAFETY: member 0 would make this load next, had it read the values that the steps so far have.
                let Some(result) = (unsafe { step.formula.evaluate(operands) }) else { return Ok(None) };
                cells[usize::from(step.cell)] = result;
                if step.forks {
                    edge = if result == 0 { step.next[0] } else { step.next[1] };
                    break;
                }
            }
        }
        match edge {
            Edge::Count(cell) => Ok(Some(cells[usize::from(cell)])),
            Edge::Empty => Ok(Some(0)),
            Edge::Open(number) => Err(number),
            _ => Ok(None),
        }
    }

    /// Ends a way.
    pub fn close(&mut self, tip: &Tip, edge: Edge) {
        match tip.place {
            Place(None, _) => self.root = edge,
            Place(Some(step), Some(side)) => self.steps[usize::from(step)].next[usize::from(side)] = edge,
            Place(Some(step), None) => self.steps[usize::from(step)].next = [edge; 2],
        }
    }

    /// Ends a way with the count that this node holds.
    pub fn count(&mut self, mut tip: Tip, terms: &Terms, node: u16) {
        let cell = self.extend(&mut tip, terms, node, []);
        self.close(&tip, Edge::Count(cell));
    }

    /// Divides a way into those on which the node is 0 and 1. Of the nodes so far, they may use only the `held` ones.
    pub fn fork(&mut self, mut tip: Tip, terms: &Terms, node: u16, held: impl Iterator<Item = u16>) -> [Tip; 2] {
        self.extend(&mut tip, terms, node, held);
        [false, true].map(|side| Tip { place: Place(tip.place.0, Some(side)), filled: tip.filled.clone() })
    }

    /// Adds a run of steps, of which the last gives the node's value, and returns its cell.
    fn extend(&mut self, tip: &mut Tip, terms: &Terms, node: u16, held: impl IntoIterator<Item = u16>) -> u16 {
        let first = self.steps.len();
        // A load that a later step may need cannot wait until then: it would be newer than those that it precedes.
        if let Some(&latest) = tip.pending_loads(terms, vec![node]).last() {
            let loads = tip.pending_loads(terms, held.into_iter().chain([node]).collect());
            for load in loads.into_iter().take_while(|&load| load <= latest) {
                self.fill(tip, terms, load);
            }
        }
        let mut cell = self.fill(tip, terms, node);
        if self.steps.len() == first {
            cell = self.push(Formula { operation: Operation::Or, size: 8, operands: [cell; 3] });
        }
        self.close(tip, Edge::Step(first as u16));
        let last = self.steps.len() - 1;
        self.steps[last].forks = true;
        tip.place = Place(Some(last as u16), None);
        cell
    }

    fn fill(&mut self, tip: &mut Tip, terms: &Terms, node: u16) -> u16 {
        if let Some(cell) = tip.cell_of(node) {
            return cell;
        }
        let cell = match terms.nodes[usize::from(node)] {
            Node::Input => node,
            Node::Constant(bits) => self.cell(bits),
            Node::Computed { formula, .. } => {
                let operands = formula.operands.map(|operand| self.fill(tip, terms, operand));
                self.push(Formula { operands, ..formula })
            }
        };
        tip.filled.push((node, cell));
        cell
    }

    fn push(&mut self, formula: Formula) -> u16 {
        let cell = self.cell(0);
        self.steps.push(Step { formula, cell, next: [Edge::Lost; 2], forks: false });
        cell
    }

    fn cell(&mut self, bits: u64) -> u16 {
        self.cells.push(bits);
        (self.cells.len() - 1) as u16
    }

    /// Whether the indices leave room for any one more run of steps.
    pub fn has_room(&self, terms: &Terms) -> bool {
        self.cells.len() + terms.nodes.len() < u16::MAX.into()
    }
}
