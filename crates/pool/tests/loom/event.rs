//! No wake-up is lost.

use std::sync::Arc;

use crate::explore::{Plain, explore, spawn};
use crate::protocol::event::{Event, Key};
use crate::sync::{AtomicU32, Ordering::*};

#[derive(Default)]
struct Shared {
    event: Event,
    turn: AtomicU32,
    data: Plain,
}

impl Shared {
    fn await_turn(&self, turn: u32, key: Key) {
        while !self.event.sleep_unless(key, || self.turn.load(Acquire) >= turn) {}
    }
}

#[test]
fn wake_all_reaches_every_sleeper() {
    explore(2, || {
        let shared = Arc::new(Shared::default());
        let sleepers = [Key::BARRIER, Key::of(3).or_barrier()].map(|key| {
            spawn(&shared, move |shared| {
                shared.await_turn(1, key);
                shared.data.get()
            })
        });
        shared.data.bump();
        shared.turn.store(1, SeqCst);
        shared.event.wake_all(Key::BARRIER);
        assert_eq!(sleepers.map(|sleeper| sleeper.join().unwrap()), [1, 1]);
        assert_eq!(shared.event.sleepers(), 0);
    });
}

#[test]
fn a_sleeper_woken_too_soon_is_woken_again() {
    explore(5, || {
        let shared = Arc::new(Shared::default());
        let sleeper = spawn(&shared, |shared| {
            shared.await_turn(2, Key::of(0));
            shared.data.get()
        });
        for turn in 1..=2 {
            shared.data.bump();
            shared.turn.store(turn, SeqCst);
            shared.event.wake_one(Key::ANY);
        }
        assert_eq!(sleeper.join().unwrap(), 2);
    });
}

#[test]
fn wake_one_is_not_spent_on_another_key() {
    explore(2, || {
        let shared = Arc::new(Shared::default());
        let take_turn = |shared: &Shared, turn: u32| {
            shared.await_turn(turn, Key::of(turn.into()));
            assert_eq!(shared.data.bump(), turn);
            shared.turn.store(turn + 1, SeqCst);
            shared.event.wake_one(Key::of(u64::from(turn) + 1));
        };
        let later = [2, 1].map(|turn| spawn(&shared, move |shared| take_turn(shared, turn)));
        take_turn(&shared, 0);
        later.into_iter().for_each(|thread| thread.join().unwrap());
    });
}
