//! Every way to run a loop.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use trimtab::{Policy, with_feature};

/// Enough for a first launch, the windows that follow it, a trial, and launches after that.
const TUNED_LAUNCHES: usize = 40;

pub fn pinned() -> Vec<Policy> {
    let shared = [2, 3, 7, 64].map(Policy::threads).map(|any| [any, any.blocks(), any.chunk(1), any.chunk(37)]);
    let tiled = [
        Policy::serial().tile([2, 3]),
        Policy::threads(2).tile([1]),
        Policy::threads(3).chunk(1).tile([2, 3, 5]),
        Policy::threads(7).blocks().tile([3, usize::MAX]),
    ];
    [Policy::serial()].into_iter().chain(shared.into_iter().flatten()).chain(tiled).collect()
}

/// Calls `test` under each pinned policy, and then again and again at a tuned site that starts out new.
pub fn under_every_policy(test: impl FnMut(Policy)) {
    with_launches(TUNED_LAUNCHES, test);
}

/// For long loops, whose windows and trials take few launches.
pub fn with_launches(tuned: usize, mut test: impl FnMut(Policy)) {
    static SITES: AtomicUsize = AtomicUsize::new(0);
    with_feature("site", &SITES.fetch_add(1, Relaxed).to_string(), || {
        for policy in pinned().into_iter().chain(vec![Policy::tuned(); tuned]) {
            policy.scope(|| test(policy));
        }
    });
}
