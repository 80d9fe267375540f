//! Shows which threads run a loop, without timing it.

use std::collections::HashSet;
use std::sync::{Condvar, Mutex};
use std::thread::{self, ThreadId};
use std::time::Duration;

use trimtab::{Policy, forall};

#[derive(Default)]
pub struct Meeting {
    present: Mutex<HashSet<ThreadId>>,
    arrivals: Condvar,
}

impl Meeting {
    /// Counts this thread, and waits a while for a second one.
    pub fn attend(&self, patience: Duration) {
        let mut present = self.present.lock().unwrap();
        present.insert(thread::current().id());
        self.arrivals.notify_all();
        drop(self.arrivals.wait_timeout_while(present, patience, |present| present.len() < 2).unwrap());
    }

    /// Counts this thread, and sleeps so that any other that could join in does, even on one core.
    pub fn linger(&self) {
        self.attend(Duration::ZERO);
        thread::sleep(Duration::from_micros(300));
    }

    pub fn threads(&self) -> usize {
        self.present.lock().unwrap().len()
    }
}

/// Runs `body(is_caller)` on the caller and on a helper at once. The pool must have nothing else to do.
pub fn on_two_threads(body: impl Fn(bool) + Sync) {
    // Tasks of earlier loops that rayon has yet to run count against this thread. This one queues behind them.
    #[cfg(feature = "rayon")]
    rayon::scope(|_| ());
    let (meeting, caller) = (Meeting::default(), thread::current().id());
    forall(Policy::threads(2).on(0..2), |_| {
        meeting.attend(Duration::from_secs(30));
        assert_eq!(meeting.threads(), 2, "no helper came");
        body(thread::current().id() == caller);
    });
}

/// How many threads a loop of sleeping items gets in the present scope.
pub fn threads_of_a_slow_loop(len: usize) -> usize {
    let meeting = Meeting::default();
    forall(0..len, |_| meeting.attend(Duration::from_millis(200)));
    meeting.threads()
}
