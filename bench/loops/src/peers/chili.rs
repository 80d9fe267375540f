//! Loops on chili, which has only `join`: halve until a part is small enough.

use std::ops::Range;

use chili::Scope;

use super::{Grain, Splitter, all_threads};
use crate::kernels::Answer;

/// Starts the pool. Making a scope takes a lock and allocates, so one serves a whole batch.
pub fn chili_scope() -> Scope<'static> {
    Scope::global()
}

pub struct Chili {
    scope: Scope<'static>,
    grain: Grain,
    threads: usize,
}

impl Chili {
    pub fn start(grain: Grain) -> Chili {
        Chili { scope: chili_scope(), grain, threads: all_threads() }
    }
}

impl Splitter for Chili {
    fn for_parts<T: Send>(&mut self, out: &mut [T], item_len: usize, body: impl Fn(usize, &mut [T]) + Sync) {
        let items = out.len().div_ceil(item_len);
        let leaf = self.grain.items_per_part(items, self.threads);
        for_halves(&mut self.scope, 0..items, out, item_len, leaf, &body);
    }

    fn reduce(
        &mut self,
        len: usize,
        _identity: Answer,
        body: impl Fn(Range<usize>) -> Answer + Sync,
        combine: impl Fn(Answer, Answer) -> Answer + Sync,
    ) -> Answer {
        reduce_halves(&mut self.scope, 0..len, self.grain.items_per_part(len, self.threads), &body, &combine)
    }
}

// chili runs its second closure first, so both functions pass the lower half second and walk memory upwards.

fn for_halves<T: Send>(
    scope: &mut Scope<'_>,
    items: Range<usize>,
    out: &mut [T],
    item_len: usize,
    leaf: usize,
    body: &(impl Fn(usize, &mut [T]) + Sync),
) {
    let half = items.len() / 2;
    if half < leaf {
        return body(items.start, out);
    }
    let (lower, upper) = out.split_at_mut(half * item_len);
    scope.join(
        |scope| for_halves(scope, items.start + half..items.end, upper, item_len, leaf, body),
        |scope| for_halves(scope, items.start..items.start + half, lower, item_len, leaf, body),
    );
}

fn reduce_halves(
    scope: &mut Scope<'_>,
    items: Range<usize>,
    leaf: usize,
    body: &(impl Fn(Range<usize>) -> Answer + Sync),
    combine: &(impl Fn(Answer, Answer) -> Answer + Sync),
) -> Answer {
    let half = items.len() / 2;
    if half < leaf {
        return body(items);
    }
    let (upper, lower) = scope.join(
        |scope| reduce_halves(scope, items.start + half..items.end, leaf, body, combine),
        |scope| reduce_halves(scope, items.start..items.start + half, leaf, body, combine),
    );
    combine(lower, upper)
}
