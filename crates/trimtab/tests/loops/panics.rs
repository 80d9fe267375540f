//! A panic reaches the caller with its payload, and leaves the pool as it was.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use trimtab::*;

use crate::alone::alone;
use crate::meeting::on_two_threads;
use crate::policies::under_every_policy;

/// It skips the panic hook, which would print.
fn throw(payload: usize) -> ! {
    resume_unwind(Box::new(payload))
}

fn payload_of<R>(action: impl FnOnce() -> R) -> usize {
    *catch_unwind(AssertUnwindSafe(action)).err().expect("no panic came").downcast().expect("another panic came")
}

#[test]
fn a_panic_on_either_thread_or_both_leaves_two_threads_usable() {
    alone(|| {
        for throwers in [&[true][..], &[false], &[true, false]] {
            let body = |is_caller| _ = throwers.contains(&is_caller).then(|| throw(is_caller.into()));
            assert!(throwers.contains(&(payload_of(|| on_two_threads(body)) == 1)));
            on_two_threads(|_| ());
        }
    });
}

#[test]
fn a_panic_waits_for_the_helper_that_still_borrows_the_stack() {
    alone(|| {
        let has_finished = AtomicBool::new(false);
        payload_of(|| {
            on_two_threads(|is_caller| {
                if is_caller {
                    throw(0);
                }
                std::thread::sleep(Duration::from_millis(30));
                has_finished.store(true, Relaxed);
            })
        });
        assert!(has_finished.into_inner());
    });
}

#[test]
fn a_panic_passes_through_every_pattern_and_through_nested_loops() {
    alone(|| {
        let body = |i: usize| if i == 8000 { throw(i) } else { i };
        under_every_policy(|policy| {
            let payloads = [
                payload_of(|| forall(7900..8100, |i| _ = body(i))),
                payload_of(|| reduce(0..8200, Sum, body)),
                payload_of(|| scan(0..8200, &mut [0; 8200], Sum, body)),
                payload_of(|| join(|| body(0), || body(8000))),
                payload_of(|| join(|| body(8000), || body(0))),
                payload_of(|| forall(795..805, |i| forall(0..10, |j| _ = body(10 * i + j)))),
            ];
            assert_eq!(payloads, [8000; 6], "{policy:?}");
        });
        on_two_threads(|_| ());
    });
}

#[test]
fn an_outer_loop_goes_on_after_its_body_catches_an_inner_panic() {
    under_every_policy(|policy| {
        let caught = collect(0..6, |i| payload_of(|| forall(0..9, |j| _ = (j == i).then(|| throw(j)))));
        assert_eq!(caught, [0, 1, 2, 3, 4, 5], "{policy:?}");
    });
}
