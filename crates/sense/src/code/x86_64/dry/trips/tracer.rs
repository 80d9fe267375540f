//! Follows member 0 through a function's code, up to its first worksharing loop or a branch that may go either way.

use super::super::flags::Condition;
use super::super::op::{Kind, Op, RAX, RCX, RDI, RDX, RSI};
use super::super::program::Program;
use super::callees::{Callee, Callees};
use super::effects;
use super::formula::Operation;
use super::path::{Comparison, Path};
use super::terms::{Input, MEMBERS, Term, Terms, Value};
use crate::code::Query;

/// The longest prologue. Fortran copies every array's bounds first, which takes hundreds of instructions.
const MOST_STEPS: u32 = 1500;
/// Bounds the time spent on all the paths of a function.
const BUDGET: u32 = 12_000;

/// How a stretch of a path ends.
pub(super) enum End {
    /// The trip count is this node.
    Count(u16),
    /// Every member returns without meeting a loop.
    Empty,
    /// The node is 0 on the first path and 1 on the second.
    Fork(u16, Box<[Path; 2]>),
    Lost,
}

pub(super) struct Tracer {
    program: Program,
    callees: Callees,
    pub terms: Terms,
    spent: u32,
}

impl Tracer {
    pub fn new(program: Program, callees: Callees) -> Self {
        Self { program, callees, terms: Terms::new(), spent: 0 }
    }

    /// Reads only code and slots.
    ///
    /// # Safety
    /// The function's module must still be loaded.
    pub unsafe fn follow(&mut self, mut path: Path) -> End {
        // The path as it would be had it stepped over the callee that it is in.
        let mut outside = None;
        loop {
            // SAFETY: by the caller's promise.
            match unsafe { self.step(&mut path, &mut outside) } {
                Some(None) => {}
                Some(Some(end)) => return end,
                None => match outside.take() {
                    Some(other) => path = other,
                    None => return End::Lost,
                },
            }
        }
    }

    /// `None` if the path is lost, `Some(None)` if it goes on.
    ///
    /// # Safety
    /// As for [`Self::follow`].
    unsafe fn step(&mut self, path: &mut Path, outside: &mut Option<Path>) -> Option<Option<End>> {
        (path.steps, self.spent) = (path.steps + 1, self.spent + 1);
        (path.steps < MOST_STEPS && self.spent < BUDGET).then_some(())?;
        let index = path.at;
        let op = self.program.decoded(index.into());
        path.at = op.next;
        match op.kind {
            Kind::Branch(condition) => return self.branch(path, index, &op, condition),
            Kind::Return => return leave(path, outside),
            Kind::Enter => self.enter(path, op.constant, outside)?,
            Kind::CallPointer => skip_call(path)?,
            Kind::Call | Kind::Forward => {
                // SAFETY: by the caller's promise.
                match (unsafe { self.callees.through(op.address.displacement as usize) }, op.kind) {
                    (Callee::Code(entry), Kind::Call) => self.enter(path, entry as u64, outside)?,
                    (Callee::Code(entry), _) => {
                        path.at = self.program.index(entry as u64);
                        return Some(None);
                    }
                    (Callee::Unknown, _) => skip_call(path)?,
                    (Callee::Runtime(query), _) => match self.loop_arguments(path, query) {
                        Some(count) => return counted(count),
                        None => self.answer(path, query)?,
                    },
                }
                if matches!(op.kind, Kind::Forward) {
                    return leave(path, outside);
                }
            }
            _ => match self.static_count(path, &op) {
                Some(count) => return counted(count),
                None => effects::apply(&op, path, &mut self.terms)?,
            },
        }
        Some(None)
    }

    fn branch(&mut self, path: &mut Path, index: u16, op: &Op, condition: Condition) -> Option<Option<End>> {
        if let Some(count) = self.static_count(path, op) {
            return counted(count);
        }
        let holds = path.meets(&mut self.terms, condition);
        let term = holds.term(1)?;
        path.diverged |= term.by_member;
        match self.terms.known(holds, 1) {
            Some(0) => {}
            Some(_) => path.at = op.taken,
            // A loop of the program's own could lead anywhere.
            None if path.forks.contains(&index) => return None,
            None => {
                path.forks.push(index);
                let mut taken = path.clone();
                taken.at = op.taken;
                return Some(Some(End::Fork(term.node, Box::new([path.clone(), taken]))));
            }
        }
        Some(None)
    }

    /// The loop may be in a callee, as an orphaned one is.
    fn enter(&mut self, path: &mut Path, entry: u64, outside: &mut Option<Path>) -> Option<()> {
        if path.sealed {
            return skip_call(path);
        }
        if outside.is_none() {
            skip_call(outside.insert(path.clone()))?;
        }
        path.push(Value::ReturnAddress(Some(path.at)))?;
        path.at = self.program.index(entry);
        Some(())
    }

    fn answer(&mut self, path: &mut Path, query: Query) -> Option<()> {
        path.call()?;
        let answer = match query {
            Query::TeamSize => {
                path.asked_team_size = true;
                Term { by_team: true, ..Term::plain(MEMBERS) }
            }
            Query::MemberNumber => Term { by_member: true, ..self.terms.constant(0).term(4)? },
            // Member 0 sees past a barrier whatever the others wrote before it.
            _ => {
                path.sealed = true;
                return Some(());
            }
        };
        path.set(&mut self.terms, RAX, 8, Value::Number(answer).narrowed(4));
        Some(())
    }

    /// The trip count, if the call starts a loop.
    fn loop_arguments(&mut self, path: &Path, query: Query) -> Option<Value> {
        let terms = &mut self.terms;
        let [first, second, third, fourth] = [RDI, RSI, RDX, RCX].map(|register| path.get(register));
        let (is_signed, from, to, step) = match (query, terms.known(first, 1)) {
            (Query::TeamSize | Query::MemberNumber | Query::Barrier, _) => return None,
            (Query::LoopStart, _) => (true, first, second, third),
            (Query::UnsignedLoopStart, None) => return Some(Value::Unknown),
            (Query::UnsignedLoopStart, Some(0)) => {
                (false, third, second, terms.binary(Operation::Multiply, 8, fourth, u64::MAX))
            }
            (Query::UnsignedLoopStart, Some(_)) => (false, second, third, fourth),
            (Query::DoacrossStart, _) => {
                let zero = terms.constant(0);
                (true, zero, path.load(terms, second, zero, 8), terms.constant(1))
            }
        };
        Some(terms.apply(Operation::Trips { is_signed }, 8, [from, to, step].map(Input::from)))
    }

    /// The trip count, if this op is where the compiled code deals out a loop.
    ///
    /// Without a chunk size, the count is divided by the team size. With one, the end of the member's first chunk is
    /// cut down to the count, or for chunks of one its first iteration is checked against it. Programs that share out a
    /// loop by hand mostly do the same.
    fn static_count(&mut self, path: &Path, op: &Op) -> Option<Value> {
        let terms = &mut self.terms;
        let (is_signed, size, from, to) = match op.kind {
            Kind::Divide { is_signed } => {
                let divisor = path.read(terms, op, op.target, op.size).term(op.size)?;
                let dividend = path.get(RAX);
                let is_share = dividend.term(op.size).is_some_and(|term| term.by_member);
                (divisor.by_team && !divisor.by_member && !is_share).then_some(())?;
                (is_signed, op.size, 0.into(), dividend)
            }
            Kind::Branch(condition) | Kind::MoveIf(condition) => {
                let Comparison { a, b, size, .. } = path.flags.filter(|flags| !flags.is_sum)?;
                let (is_signed, parts_equal_from_less) = condition.order()?;
                let own_is_first = a.term(size)?.by_member;
                let (own, bound) = if own_is_first { (a, b) } else { (b, a) };
                let is_bound = bound.term(size).is_some_and(|term| !term.by_member && !term.by_team);
                (own.term(size)?.by_member && is_bound && terms.known(bound, size) != Some(0)).then_some(())?;
                match op.kind {
                    Kind::MoveIf(_) if terms.known(own, size) == Some(0) => return None,
                    Kind::MoveIf(_) => (is_signed, size, 0.into(), bound),
                    // A loop needs the team size to find its next chunk.
                    _ if !path.asked_team_size => return None,
                    _ if parts_equal_from_less == own_is_first => (is_signed, size, own.into(), bound),
                    _ => (is_signed, size, own.into(), terms.binary(Operation::Add, size, bound, 1)),
                }
            }
            _ => return None,
        };
        Some(terms.apply(Operation::Trips { is_signed }, size, [from, to.into(), 1.into()]))
    }
}

fn counted(count: Value) -> Option<Option<End>> {
    Some(Some(count.term(8).map_or(End::Lost, |term| End::Count(term.node))))
}

fn skip_call(path: &mut Path) -> Option<()> {
    (path.sealed, path.skipped_call) = (true, true);
    path.call()
}

fn leave(path: &mut Path, outside: &mut Option<Path>) -> Option<Option<End>> {
    let Value::ReturnAddress(address) = path.pop()? else { return None };
    let Some(address) = address else {
        return Some(Some(if path.diverged || path.skipped_call { End::Lost } else { End::Empty }));
    };
    path.at = address;
    outside.take_if(|outside| outside.at == address);
    Some(None)
}
