//! Operations that do not commute see their values in order, and each value is computed once.

use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use trimtab::*;

use crate::bits::EDGES;
use crate::policies::with_launches;

/// The map `x -> ax + b`. Composing them is exactly associative, and does not commute.
type Affine = (u64, u64);

fn then(first: Affine, second: Affine) -> Affine {
    (first.0.wrapping_mul(second.0), first.1.wrapping_mul(second.0).wrapping_add(second.1))
}

fn append(first: &mut Affine, second: Affine) {
    *first = then(*first, second);
}

fn map_at(at: usize) -> Affine {
    (2 * at as u64 + 3, at as u64 ^ 5)
}

fn counted(calls: &AtomicU8, at: usize) -> (Affine, usize) {
    calls.fetch_add(1, Relaxed);
    (map_at(at), at)
}

fn assert_once_each(calls: &[AtomicU8], policy: Policy) {
    assert!(calls.iter().all(|calls| calls.swap(0, Relaxed) == 1), "{} items, {policy:?}", calls.len());
}

#[test]
fn reductions_match_the_serial_fold() {
    for len in EDGES {
        let calls: Vec<AtomicU8> = (0..len).map(|_| AtomicU8::new(0)).collect();
        let expected = ((0..len).map(map_at).fold((1, 0), then), (0..len).sum());
        with_launches(5, |policy| {
            let cheap = (Combine::new((1, 0), then), Sum);
            assert_eq!(reduce(indexed(&calls), cheap, |(at, calls)| counted(calls, at)), expected, "{policy:?}");
            assert_once_each(&calls, policy);
            let dear = (Fold::new(|| (1, 0), append, append), Sum);
            assert_eq!(reduce(indexed(&calls), dear, |(at, calls)| counted(calls, at)), expected, "{policy:?}");
            assert_once_each(&calls, policy);
        });
    }
}

#[test]
fn scans_match_the_serial_running_total() {
    // The last is more than a stripe of two or three threads.
    for len in EDGES.into_iter().chain([30_721]) {
        let calls: Vec<AtomicU8> = (0..len).map(|_| AtomicU8::new(0)).collect();
        let mut expected = vec![((1, 0), 0)];
        (0..len).for_each(|at| expected.push((then(expected[at].0, map_at(at)), expected[at].1 + at)));
        with_launches(5, |policy| {
            let (mut out, how) = (vec![((0, 0), 0); len], (Combine::new((1, 0), then), Sum));
            let total = scan(indexed(&calls), &mut out, how, |(at, calls)| counted(calls, at));
            assert!(out == expected[1..] && total == expected[len], "{len} items, {policy:?}");
            assert_once_each(&calls, policy);
        });
    }
}
