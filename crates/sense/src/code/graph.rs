//! Explores the call graph from one entry, depth first on a stack of its own.
//!
//! A caller waits at a call until the callee is known to return. A callee is settled when it runs out of work, which
//! resumes or refuses its callers. In a recursion that gives a settled function more work, so it is settled again,
//! until nothing changes.

use super::Refusal;
use super::arch::Reader;
use super::function::{Call, Caller, Exit, Flow, Function, Progress};
use super::hash::AddressMap;
use super::linkage::{Callee, Linkage};

/// How many instructions one exploration may look at.
const BUDGET: usize = 40_000;

/// The functions explored so far.
#[derive(Default)]
pub(super) struct Graph {
    pub functions: Vec<Function>,
    by_entry: AddressMap<usize>,
}

/// An exploration ran out of budget, and left the graph as it was.
pub(super) struct Exhausted {
    /// The outermost function being explored that a gate could cut off.
    pub behind_slot: Option<usize>,
}

impl Graph {
    /// Explores all that `entry` reaches and returns its index.
    pub fn explore(&mut self, entry: usize, linkage: &mut Linkage, reader: &mut Reader) -> Result<usize, Exhausted> {
        let first = self.functions.len();
        let mut search =
            Search { graph: self, linkage, reader, first, progress: Vec::new(), stack: Vec::new(), spent: 0 };
        let root = search.function(entry, false);
        let Err(exhausted) = search.run() else { return Ok(root) };
        self.functions.truncate(first);
        self.by_entry.retain(|_, index| *index < first);
        Err(exhausted)
    }

    /// Records a function that is not in the graph as too large, and returns its index.
    pub fn give_up(&mut self, entry: usize) -> usize {
        self.by_entry.insert(entry, self.functions.len());
        self.functions.push(Function { refusal: Some(Refusal::TooLarge), ..Function::default() });
        self.functions.len() - 1
    }
}

struct Search<'a> {
    graph: &'a mut Graph,
    linkage: &'a mut Linkage,
    reader: &'a mut Reader,
    /// Functions below this index are final. The others have an element in `progress`.
    first: usize,
    progress: Vec<Progress>,
    stack: Vec<usize>,
    spent: usize,
}

impl Search<'_> {
    fn run(&mut self) -> Result<(), Exhausted> {
        while let Some(&index) = self.stack.last() {
            let flow = &self.progress[index - self.first].flow;
            let has_work = !flow.pending.is_empty() || (flow.grown && !flow.tables.is_empty());
            if !has_work || self.graph.functions[index].refusal.is_some() {
                self.settle(index);
                continue;
            }
            let outcome = self.advance(index);
            if self.spent > BUDGET {
                let mut open = self.stack.iter().map(|index| &self.progress[index - self.first]);
                return Err(Exhausted { behind_slot: open.find(|open| open.behind_slot).map(|open| open.flow.entry) });
            }
            self.graph.functions[index].refusal = self.graph.functions[index].refusal.take().or(outcome.err());
        }
        Ok(())
    }

    /// Decodes one run or, when none is left, works out the jump tables from the flow as it now stands.
    fn advance(&mut self, index: usize) -> Result<(), Refusal> {
        let flow = &mut self.progress[index - self.first].flow;
        let Some(start) = flow.pending.pop() else {
            flow.grown = false;
            return self.reader.resolve_tables(flow, self.linkage, &mut self.spent);
        };
        flow.grown = true;
        let function = &mut self.graph.functions[index];
        let before = function.tally.mix.instructions;
        let exit = self.reader.run(start, flow, &mut function.tally, self.linkage, BUDGET + 1 - self.spent);
        self.spent += (function.tally.mix.instructions - before) as usize;
        match exit? {
            Exit::End => {}
            Exit::Return => function.returns = true,
            Exit::Call { entry, next } => self.call(index, entry, Some(next), None),
            Exit::Slot { slot, next } => self.call_slot(index, slot, next)?,
        }
        Ok(())
    }

    fn call_slot(&mut self, index: usize, slot: usize, next: Option<usize>) -> Result<(), Refusal> {
        let indirect = if next.is_some() { Refusal::IndirectCall } else { Refusal::IndirectJump };
        let function = &mut self.graph.functions[index];
        match self.linkage.callee(slot).ok_or(indirect)?? {
            Callee::EntryPoint => {
                function.entry_points.push(slot);
                self.resume(index, next);
            }
            Callee::Trusted { touches_x87 } => {
                function.tally.touches_x87 |= touches_x87;
                self.resume(index, next);
            }
            Callee::Aborts => {}
            Callee::Gate => function.gates.push(slot),
            Callee::Code { entry, can_gate } => self.call(index, entry, next, can_gate.then_some(slot)),
        }
        Ok(())
    }

    fn call(&mut self, index: usize, entry: usize, next: Option<usize>, gate: Option<usize>) {
        let callee = self.function(entry, gate.is_some());
        self.graph.functions[index].calls.push(Call { callee, gate });
        let mut caller = Caller { function: index, next, can_gate: gate.is_some(), resumed: false };
        let open = callee.checked_sub(self.first);
        if !open.is_some_and(|open| self.progress[open].on_stack) {
            self.inform(&mut caller, callee);
        }
        if let Some(open) = open {
            self.progress[open].callers.push(caller);
        }
    }

    /// The index of the function at `entry`. A new one is explored next.
    fn function(&mut self, entry: usize, behind_slot: bool) -> usize {
        *self.graph.by_entry.entry(entry).or_insert_with(|| {
            let index = self.graph.functions.len();
            self.graph.functions.push(Function::default());
            self.progress.push(Progress { flow: Flow::new(entry), callers: Vec::new(), on_stack: true, behind_slot });
            self.stack.push(index);
            index
        })
    }

    fn settle(&mut self, index: usize) {
        self.stack.pop();
        let progress = &mut self.progress[index - self.first];
        progress.on_stack = false;
        let mut callers = std::mem::take(&mut progress.callers);
        callers.iter_mut().for_each(|caller| self.inform(caller, index));
        self.progress[index - self.first].callers = callers;
    }

    /// Passes on to a caller what is new about its callee.
    fn inform(&mut self, caller: &mut Caller, callee: usize) {
        let functions = &mut self.graph.functions;
        if functions[caller.function].refusal.is_some() {
            return;
        }
        match &functions[callee].refusal {
            Some(_) if caller.can_gate => return,
            Some(refusal) => functions[caller.function].refusal = Some(refusal.clone()),
            None if caller.resumed || !functions[callee].returns => return,
            None => {
                caller.resumed = true;
                self.resume(caller.function, caller.next);
            }
        }
        if !std::mem::replace(&mut self.progress[caller.function - self.first].on_stack, true) {
            self.stack.push(caller.function);
        }
    }

    fn resume(&mut self, index: usize, next: Option<usize>) {
        let flow = &mut self.progress[index - self.first].flow;
        match next {
            Some(next) => {
                flow.resumed.push(next);
                flow.pending.push(next);
            }
            None => self.graph.functions[index].returns = true,
        }
    }
}
