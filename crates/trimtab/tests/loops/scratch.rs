//! Working space is reused, and never shared.

use std::panic::{AssertUnwindSafe, catch_unwind};

use trimtab::*;

use crate::meeting::Meeting;
use crate::policies::under_every_policy;

#[test]
fn each_thread_makes_one_value_and_keeps_it_between_loops() {
    under_every_policy(|policy| {
        let (scratch, meeting) = (Scratch::new(Vec::new), Meeting::default());
        for range in [0..100, 100..200] {
            forall(range, |i| {
                meeting.attend(std::time::Duration::ZERO);
                scratch.with(|seen| seen.push(i));
            });
        }
        let values: Vec<Vec<i32>> = scratch.into_values().collect();
        assert_eq!(values.len(), meeting.threads(), "{policy:?}");
        let mut seen = values.concat();
        seen.sort_unstable();
        assert!(seen.into_iter().eq(0..200), "{policy:?}");
    });
}

#[test]
fn a_nested_loop_does_not_get_the_value_that_is_in_use() {
    let scratch = Scratch::new(|| 0);
    under_every_policy(|policy| {
        let kept = collect(1..9, |i| {
            scratch.with(|outer| {
                *outer = i;
                forall(0..5, |_| scratch.with(|inner| *inner = -1));
                *outer
            })
        });
        assert!(kept.into_iter().eq(1..9), "{policy:?}");
    });
}

#[test]
fn a_value_that_a_panic_interrupted_is_not_used_again() {
    let scratch = Scratch::new(|| 0);
    scratch.with(|value| *value = 1);
    assert!(catch_unwind(AssertUnwindSafe(|| scratch.with(|_| panic!()))).is_err());
    assert_eq!(scratch.with(|value| *value), 0);
}
