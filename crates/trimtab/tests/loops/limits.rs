//! The limit on threads for the whole process.

use trimtab::*;

use crate::alone::{alone, alone_with};
use crate::meeting::{Meeting, on_two_threads, threads_of_a_slow_loop};

fn assert_tuned_loops_are_serial() {
    assert_eq!(max_threads(), 1);
    let meeting = Meeting::default();
    for len in [3, 40] {
        (0..6).for_each(|_| forall(0..len, |_| meeting.linger()));
    }
    assert_eq!(meeting.threads(), 1);
}

#[test]
fn a_limit_holds_for_tuned_loops_until_it_is_lifted_and_not_for_pinned_ones() {
    alone(|| {
        let cores = max_threads();
        set_max_threads(1);
        assert_tuned_loops_are_serial();
        on_two_threads(|_| ());
        for limit in [0, usize::MAX] {
            set_max_threads(limit);
            assert_eq!(max_threads(), cores);
        }
        assert!(cores == 1 || threads_of_a_slow_loop(100) > 1);
    });
}

#[test]
fn a_limit_reaches_a_site_that_already_has_threads() {
    alone(|| {
        let threads = || {
            let meeting = Meeting::default();
            forall(0..16, |_| meeting.linger());
            meeting.threads()
        };
        (0..20).for_each(|_| _ = threads());
        set_max_threads(1);
        assert_eq!(threads(), 1);
    });
}

#[test]
fn the_variable_sets_the_limit() {
    alone_with(&[("TRIMTAB_THREADS", " 1 ")], assert_tuned_loops_are_serial);
}

fn assert_is_not_limited() {
    let found = max_threads();
    set_max_threads(usize::MAX);
    assert_eq!(found, max_threads());
}

#[test]
fn a_variable_of_zero_is_ignored() {
    alone_with(&[("TRIMTAB_THREADS", "0")], assert_is_not_limited);
}

#[test]
fn a_variable_that_is_no_count_is_ignored() {
    alone_with(&[("TRIMTAB_THREADS", "-1")], assert_is_not_limited);
}
