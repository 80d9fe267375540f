//! Finds the trip count of a region's first worksharing loop.
//!
//! Interpreting a prologue takes too long for every launch. So it is traced once with formulas in place of numbers, and
//! only those that matter are kept, as a plan. Each way through its branches is traced when a launch first takes it.
//!
//! A plan cannot fault where the program would not, whatever other threads write meanwhile, because it does what member
//! 0 would do if it ran ahead of the team. It makes each load at most once, in the program's order, and after all the
//! branches that precede it. It leaves out only loads that nothing depends on. And it makes none that follows a write
//! to memory, a barrier or an unknown call.

mod callees;
mod effects;
mod formula;
mod path;
mod plan;
mod terms;
mod tracer;

use std::sync::Arc;

use self::callees::Callees;
use self::path::Path;
use self::plan::{Edge, Plan, Tip};
use self::tracer::{End, Tracer};
use super::program::Program;
use crate::code::Query;
use crate::modules::Snapshot;

/// A function is taken to have no loop if none is found on this many ways.
const MOST_WAYS_SEARCHED: usize = 96;
/// Bounds the memory spent on a function with many branches.
const MOST_WAYS: usize = 512;

pub(in crate::code) struct Trips {
    plan: Plan,
    /// Kept while any way is open.
    growth: Option<Box<Growth>>,
}

struct Growth {
    tracer: Tracer,
    /// By number; `None` once traced.
    ways: Vec<Option<Box<(Path, Tip)>>>,
    found_loop: bool,
}

impl Trips {
    pub fn new(entry: usize, loaded: Arc<Snapshot>, query: fn(usize) -> Option<Query>) -> Option<Self> {
        let callees = Callees::new(loaded.containing(entry)?.clone(), query);
        let tracer = Tracer::new(Program::new(entry, loaded)?, callees);
        let growth = Growth { tracer, ways: vec![Some(Box::new((Path::entry(), Tip::root())))], found_loop: false };
        Some(Self { plan: Plan::new(Edge::Open(0)), growth: Some(Box::new(growth)) })
    }

    /// # Safety
    /// As for [`DryRun::iterations`](crate::code::DryRun::iterations).
    #[inline]
    pub unsafe fn count(&mut self, argument: usize, members: u32) -> Option<u64> {
        // SAFETY: by the caller's promise.
        if self.plan.is_lost() { None } else { unsafe { self.follow_plan(argument, members) } }
    }

    #[inline(never)]
    unsafe fn follow_plan(&mut self, argument: usize, members: u32) -> Option<u64> {
        loop {
            // SAFETY: by the caller's promise.
            unsafe {
                match self.plan.run(argument, members) {
                    Ok(count) => return count,
                    Err(way) => self.grow(way.into())?,
                }
            }
        }
    }

    /// # Safety
    /// The function's module must still be loaded.
    #[cold]
    unsafe fn grow(&mut self, way: usize) -> Option<()> {
        let growth = self.growth.as_mut()?;
        // SAFETY: by the caller's promise.
        unsafe { growth.trace(way, &mut self.plan) };
        // The first call looks for any loop, nearest ways first, so that later ones need not try in vain.
        let mut next = 1;
        while !growth.found_loop && next < growth.ways.len().min(MOST_WAYS_SEARCHED) {
            // SAFETY: as above.
            unsafe { growth.trace(next, &mut self.plan) };
            next += 1;
        }
        if !growth.found_loop {
            self.plan = Plan::new(Edge::Lost);
        }
        self.growth.take_if(|growth| !growth.found_loop || growth.ways.iter().all(Option::is_none));
        Some(())
    }
}

impl Growth {
    /// Replaces an open edge of the plan.
    ///
    /// # Safety
    /// The function's module must still be loaded.
    unsafe fn trace(&mut self, way: usize, plan: &mut Plan) {
        let Some((path, tip)) = self.ways[way].take().map(|way| *way) else { return };
        // SAFETY: by the caller's promise.
        let end = unsafe { self.tracer.follow(path) };
        let terms = &self.tracer.terms;
        match end {
            End::Count(node) if plan.has_room(terms) => {
                plan.count(tip, terms, node);
                self.found_loop = true;
            }
            End::Fork(node, paths) if plan.has_room(terms) && self.ways.len() < MOST_WAYS => {
                let tips = plan.fork(tip, terms, node, paths[0].held());
                for (path, tip) in (*paths).into_iter().zip(tips) {
                    plan.close(&tip, Edge::Open(self.ways.len() as u16));
                    self.ways.push(Some(Box::new((path, tip))));
                }
            }
            End::Empty => plan.close(&tip, Edge::Empty),
            _ => plan.close(&tip, Edge::Lost),
        }
    }
}
