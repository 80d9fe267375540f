//! The first error wins, and every value and error is dropped once.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicI32, Ordering::Relaxed};

use trimtab::*;

use crate::alone::alone;
use crate::meeting::Meeting;
use crate::policies::under_every_policy;

const LEN: usize = 500;

/// Counts the live values of one item.
struct Token<'a>(usize, &'a AtomicI32);

impl<'a> Token<'a> {
    fn new((at, live): (usize, &'a AtomicI32)) -> Self {
        live.fetch_add(1, Relaxed);
        Token(at, live)
    }
}

impl Drop for Token<'_> {
    fn drop(&mut self) {
        self.1.fetch_sub(1, Relaxed);
    }
}

fn all_are(counts: &[AtomicI32], count: i32) -> bool {
    counts.iter().all(|each| each.load(Relaxed) == count)
}

#[test]
fn collected_values_live_until_their_vector_is_dropped() {
    let live = [const { AtomicI32::new(0) }; LEN];
    under_every_policy(|policy| {
        let tokens = collect(indexed(&live), Token::new);
        assert!(all_are(&live, 1) && tokens.iter().map(|token| token.0).eq(0..LEN), "{policy:?}");
        drop(tokens);
        assert!(all_are(&live, 0), "{policy:?}");
    });
}

#[test]
fn an_error_drops_every_value_and_every_later_error() {
    for first in [0, 1, 249, LEN - 1] {
        under_every_policy(|policy| {
            let (live, ran) = ([const { AtomicI32::new(0) }; LEN], [const { AtomicI32::new(0) }; LEN]);
            let result = try_collect(indexed(&live), |item @ (at, _)| {
                ran[at].fetch_add(1, Relaxed);
                if at >= first && (at - first) % 50 == 0 { Err(Token::new(item)) } else { Ok(Token::new(item)) }
            });
            assert_eq!(result.err().map(|token| token.0), Some(first), "{policy:?}");
            assert!(all_are(&live, 0) && all_are(&ran[..=first], 1), "{policy:?}");
        });
    }
}

#[test]
fn a_panic_drops_every_value() {
    for doomed in [0, 251, LEN - 1] {
        under_every_policy(|policy| {
            let live = [const { AtomicI32::new(0) }; LEN];
            let make = |item @ (at, _)| if at == doomed { resume_unwind(Box::new(())) } else { Token::new(item) };
            assert!(catch_unwind(AssertUnwindSafe(|| collect(indexed(&live), make))).is_err());
            let kept = Fold::new(Vec::new, Vec::push, Vec::extend);
            assert!(catch_unwind(AssertUnwindSafe(|| reduce(indexed(&live), kept, make))).is_err());
            assert!(all_are(&live, 0), "{policy:?}");
        });
    }
}

#[test]
fn the_first_items_error_wins_though_a_later_one_came_sooner() {
    alone(|| {
        let meeting = Meeting::default();
        let result = try_forall(Policy::threads(2).blocks().on(0..20), |i| {
            meeting.attend(std::time::Duration::from_secs(30));
            if i < 9 { Ok(()) } else { Err(i) }.inspect(|()| meeting.linger())
        });
        assert_eq!((result, meeting.threads()), (Err(9), 2));
    });
}
