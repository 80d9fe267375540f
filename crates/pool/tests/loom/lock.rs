//! One holder at a time, and no sleeper left behind.

use std::sync::Arc;

use crate::explore::{Plain, explore, spawn};
use crate::protocol::lock::Lock;

#[derive(Default)]
struct Shared {
    lock: Lock,
    entries: Plain,
}

impl Shared {
    fn enter(&self, attempt: fn(&Lock) -> bool) {
        if !attempt(&self.lock) {
            self.lock.acquire_asleep();
        }
        self.entries.bump();
        self.lock.release();
    }
}

#[test]
fn three_threads_enter_one_at_a_time() {
    explore(3, || {
        let shared = Arc::new(Shared::default());
        let attempts = [Lock::try_acquire, Lock::acquire_if_free];
        let others = attempts.map(|attempt| spawn(&shared, move |shared| shared.enter(attempt)));
        shared.enter(Lock::try_acquire);
        others.into_iter().for_each(|thread| thread.join().unwrap());
        assert_eq!(shared.entries.get(), 3);
        assert!(shared.lock.try_acquire());
    });
}

#[test]
fn a_holder_that_comes_straight_back_strands_no_sleeper() {
    explore(3, || {
        let shared = Arc::new(Shared::default());
        assert!(shared.lock.try_acquire());
        let others = [(); 2].map(|()| spawn(&shared, |shared| shared.enter(|_| false)));
        shared.entries.bump();
        shared.lock.release();
        shared.enter(Lock::try_acquire);
        others.into_iter().for_each(|thread| thread.join().unwrap());
        assert_eq!(shared.entries.get(), 4);
    });
}
