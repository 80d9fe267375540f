//! How far a policy or a feature reaches.

use std::panic::catch_unwind;
use std::sync::Mutex;

use trimtab::*;

use crate::alone::{alone, alone_with};
use crate::meeting::{Meeting, on_two_threads};

/// Runs a loop at one site, and says whether this thread has a new tuned site for it. Pinned loops leave none.
fn makes_a_site() -> bool {
    let before = report().len();
    forall(0..100, |_| ());
    report().len() > before
}

#[test]
fn a_scope_reaches_loops_on_helpers_and_a_pinned_source_does_not() {
    alone(|| {
        Policy::serial().scope(|| on_two_threads(|_| assert!(!makes_a_site())));
        // The same threads, which must also have let go of the scope.
        on_two_threads(|_| assert!(makes_a_site()));
    });
}

#[test]
fn a_scope_is_undone_by_a_tuned_one_and_ended_by_a_panic() {
    Policy::serial().scope(|| {
        assert!(with_feature("case", 1, || Policy::tuned().scope(makes_a_site)));
        assert!(!makes_a_site());
    });
    assert!(catch_unwind(|| Policy::serial().scope(|| panic!())).is_err());
    assert!(makes_a_site());
}

#[test]
fn features_reach_loops_on_helpers() {
    // With one rayon thread, the helper is the same each time.
    alone_with(&[("RAYON_NUM_THREADS", "1")], || {
        for (material, is_new) in [("gas", true), ("rock", true), ("gas", false)] {
            with_feature("material", material, || on_two_threads(|_| assert_eq!(makes_a_site(), is_new)));
        }
    });
}

#[test]
fn the_order_of_features_does_not_matter_but_their_names_do() {
    assert!(with_feature("a", 1, || with_feature("b", 2, makes_a_site)));
    assert!(!with_feature("b", 2, || with_feature("a", 1, makes_a_site)));
    assert!(with_feature("a", 2, || with_feature("b", 1, makes_a_site)));
}

#[test]
fn a_pinned_thread_count_is_never_exceeded() {
    alone(|| {
        // A large pool of idle workers, to be tempted by.
        forall(Policy::threads(16).on(0..64), |_| Meeting::default().linger());
        let counts: &[usize] = if cfg!(feature = "rayon") { &[1] } else { &[1, 2, 3, 7] };
        for &threads in counts {
            for policy in [Policy::threads(threads), Policy::threads(threads).chunk(1)] {
                let meeting = Meeting::default();
                // Uneven items make threads run out of work and be given more.
                forall(policy.on(0..60), |i| (0..1 + 4 * usize::from(i < 15)).for_each(|_| meeting.linger()));
                assert!(meeting.threads() <= threads, "{} threads under {policy:?}", meeting.threads());
            }
        }
    });
}

#[test]
fn a_pinned_tile_sets_the_order_of_a_serial_loop() {
    let seen = Mutex::new(vec![]);
    forall(Policy::serial().tile([2, 2]).on([0..3, 0..3]), |[i, j]| seen.lock().unwrap().push(10 * i + j));
    assert_eq!(seen.into_inner().unwrap(), [0, 1, 10, 11, 2, 12, 20, 21, 22]);
}
