//! The child of a `fork` has none of its parent's workers. This test has a binary to itself, so that no other holds a
//! lock at that moment.
#![cfg(unix)]

#[allow(dead_code, reason = "the other loop tests use the rest")]
#[path = "loops/meeting.rs"]
mod meeting;

use std::panic::catch_unwind;

use trimtab::{Policy, Sum, reduce};

fn run_loops() {
    for policy in [Policy::threads(3)].into_iter().chain([Policy::tuned(); 20]) {
        assert_eq!(reduce(policy.on(0..50_000u64), Sum, |i| i), 1_249_975_000);
    }
}

#[test]
fn a_forked_child_runs_loops_on_workers_of_its_own() {
    run_loops();
    meeting::on_two_threads(|_| ());
    // SAFETY: the child only runs loops, and leaves without returning to the test harness.
    let status = unsafe {
        let (child, mut status) = (libc::fork(), -1);
        if child == 0 {
            libc::alarm(120);
            let outcome = catch_unwind(|| {
                run_loops();
                // Rayon never replaces its threads.
                if cfg!(not(feature = "rayon")) {
                    meeting::on_two_threads(|_| ());
                }
            });
            libc::_exit(outcome.is_err().into());
        }
        assert_eq!(libc::waitpid(child, &mut status, 0), child);
        status
    };
    assert_eq!(status, 0);
    meeting::on_two_threads(|_| ());
}
