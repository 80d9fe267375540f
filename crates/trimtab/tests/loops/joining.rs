//! Recursion through `join`.

use std::time::Duration;

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use trimtab::*;

use crate::alone::alone;
use crate::meeting::Meeting;
use crate::policies::under_every_policy;

/// Numbers the elements, and gives them back in order. The left side gets one part in `parts`.
fn number(slots: &mut [usize], first: usize, parts: usize) -> Vec<usize> {
    if let [only] = slots {
        *only += first;
        return vec![first];
    }
    let cut = (slots.len() / parts).max(1);
    let (left, right) = slots.split_at_mut(cut);
    let (left, right) = join(|| number(left, first, parts), || number(right, first + cut, parts));
    [left, right].concat()
}

#[test]
fn even_and_lopsided_recursions_run_each_leaf_once() {
    // The last is deeper than joins are told apart.
    for (len, parts) in [(300, 2), (300, 9), (80, 80)] {
        under_every_policy(|policy| {
            let mut slots = vec![1; len];
            assert!(number(&mut slots, 0, parts).into_iter().eq(0..len), "{policy:?}");
            assert!(slots.into_iter().eq(1..=len), "{policy:?}");
        });
    }
}

#[test]
fn the_sides_get_two_threads_or_one_as_pinned() {
    alone(|| {
        for (threads, patience) in [(2, Duration::from_secs(30)), (1, Duration::from_millis(20))] {
            let meeting = Meeting::default();
            Policy::threads(threads).scope(|| join(|| meeting.attend(patience), || meeting.attend(patience)));
            assert_eq!(meeting.threads(), threads);
        }
    });
}

#[test]
fn a_recursion_that_was_tiny_gets_threads_when_it_is_huge() {
    fn leaves(depth: u32, leaf: &(impl Fn() + Sync)) {
        match depth {
            0 => leaf(),
            _ => _ = join(|| leaves(depth - 1, leaf), || leaves(depth - 1, leaf)),
        }
    }
    crate::alone::alone(|| {
        let (caller, is_huge, was_helped) =
            (std::thread::current().id(), AtomicBool::new(false), AtomicBool::new(false));
        let leaf = || {
            if is_huge.load(Relaxed) && !was_helped.fetch_or(std::thread::current().id() != caller, Relaxed) {
                std::thread::sleep(std::time::Duration::from_micros(20));
            }
        };
        (0..1000).for_each(|_| leaves(1, &leaf));
        is_huge.store(true, Relaxed);
        leaves(16, &leaf);
        assert_eq!(was_helped.into_inner(), max_threads() > 1);
    });
}

#[test]
fn a_chain_of_joins_needs_little_stack_beyond_its_first_levels() {
    fn chain(links: u32) -> u32 {
        if links == 0 { 0 } else { join(|| chain(links - 1), || 1).0 + 1 }
    }
    let thread = std::thread::Builder::new().stack_size(6 << 20).spawn(|| Policy::threads(2).scope(|| chain(10_000)));
    assert_eq!(thread.unwrap().join().unwrap(), 10_000);
}
