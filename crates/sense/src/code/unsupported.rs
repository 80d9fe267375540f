//! Architectures whose code we cannot read: every function is refused.

use std::sync::Arc;

use super::function::{Exit, Flow, Tally};
use super::linkage::Linkage;
use super::{Query, Refusal};
use crate::modules::Snapshot;

#[derive(Default)]
pub(super) struct Reader {}

impl Reader {
    pub fn run(
        &mut self,
        start: usize,
        _: &mut Flow,
        _: &mut Tally,
        linkage: &mut Linkage,
        _: usize,
    ) -> Result<Exit, Refusal> {
        linkage.code(start).and(Err(Refusal::Unsupported))
    }

    pub fn resolve_tables(&mut self, _: &mut Flow, _: &mut Linkage, _: &mut usize) -> Result<(), Refusal> {
        Err(Refusal::Unsupported)
    }
}

pub(super) enum Interpreter {}

impl Interpreter {
    pub fn new(_: usize, _: Arc<Snapshot>, _: fn(usize) -> Option<Query>) -> Option<Self> {
        None
    }

    pub unsafe fn is_idle(&mut self, _: usize, _: u32, _: u32) -> bool {
        match *self {}
    }
}

pub(super) enum Trips {}

impl Trips {
    pub fn new(_: usize, _: Arc<Snapshot>, _: fn(usize) -> Option<Query>) -> Option<Self> {
        None
    }

    pub unsafe fn count(&mut self, _: usize, _: u32) -> Option<u64> {
        match *self {}
    }
}
