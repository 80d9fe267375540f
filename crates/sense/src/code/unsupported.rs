//! Architectures whose code we cannot read: every function is refused.

use super::Refusal;
use super::function::{Exit, Flow, Tally};
use super::linkage::Linkage;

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
