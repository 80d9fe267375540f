//! Runs a model, and gives it threads and plain data.

use std::sync::Arc;

use loom::cell::Cell;
use loom::thread::{self, JoinHandle};

/// Checks every execution with at most this many preemptions. A thread that is never woken fails as a deadlock.
pub fn explore(preemptions: usize, model: impl Fn() + Send + Sync + 'static) {
    let mut builder = loom::model::Builder::new();
    builder.preemption_bound = Some(preemptions);
    builder.check(move || {
        crate::sync::start_kernel();
        model();
    });
}

/// The standard `Arc` is hidden from loom, so it orders nothing that the protocol should.
pub fn spawn<S: 'static, T: 'static>(shared: &Arc<S>, work: impl FnOnce(&S) -> T + 'static) -> JoinHandle<T> {
    let shared = Arc::clone(shared);
    thread::spawn(move || work(&shared))
}

/// Data that only a protocol guards. Loom fails the test if two uses are not ordered.
#[derive(Default)]
pub struct Plain(Cell<u32>);

// SAFETY: loom runs one thread at a time, and panics on an access that would race.
unsafe impl Sync for Plain {}

impl Plain {
    pub fn get(&self) -> u32 {
        self.0.get()
    }

    /// Adds one, and returns the value before.
    pub fn bump(&self) -> u32 {
        self.0.replace(self.get() + 1)
    }
}
