//! Who may run a member. One word holds the last phase the member was given and who has it now.

use crate::sync::{AtomicU64, Ordering::*};

/// The member has arrived in its phase; any thread may take it for a later one.
const RESTING: u64 = 0;
/// A thread runs the member, or waits on its stack.
const RUNNING: u64 = 1;
/// The member has not arrived in its phase, and only its own thread may go on with it.
const SENT_HOME: u64 = 2;
/// The member has arrived, and its own thread is doing spare work on its stack.
const LENT: u64 = 3;

/// The right to a member's stack and saved state. Taking it acquires what the last holder wrote.
#[derive(Default)]
pub struct Claim(AtomicU64);

/// What came of trying to take a member as a guest.
#[derive(Debug, PartialEq, Eq)]
pub enum Taken {
    Yes,
    /// Another thread has it or had it in this phase.
    No,
    /// Its own thread is using its stack, and must be told to run it.
    AskOwner,
}

fn state(phase: u64, holder: u64) -> u64 {
    phase << 2 | holder
}

impl Claim {
    /// Takes the member for `phase`, on a thread that is not its own.
    #[inline]
    pub fn take_as_guest(&self, phase: u64) -> Taken {
        let mut seen = self.0.load(Relaxed);
        while seen >> 2 < phase && seen & 3 == RESTING {
            match self.0.compare_exchange(seen, state(phase, RUNNING), Acquire, Relaxed) {
                Ok(_) => return Taken::Yes,
                Err(now) => seen = now,
            }
        }
        if seen >> 2 < phase && seen & 3 == LENT { Taken::AskOwner } else { Taken::No }
    }

    /// Takes the member for `phase` on its own thread.
    #[inline]
    pub fn take_at_home(&self, phase: u64) -> bool {
        let free = |seen| seen >> 2 < phase && seen & 3 == RESTING || seen == state(phase, SENT_HOME);
        self.0.fetch_update(Acquire, Relaxed, |seen| free(seen).then_some(state(phase, RUNNING))).is_ok()
    }

    /// Whether the member may still need a thread for `phase`.
    pub fn is_unclaimed(&self, phase: u64) -> bool {
        let seen = self.0.load(Relaxed);
        seen >> 2 < phase && seen & 3 != RUNNING
    }

    /// Whether [`Claim::borrow`] would succeed now.
    pub fn rests_in(&self, phase: u64) -> bool {
        self.0.load(Relaxed) == state(phase, RESTING)
    }

    /// Takes a member that has arrived in `phase`, for spare work on its own thread.
    pub fn borrow(&self, phase: u64) -> bool {
        self.0.compare_exchange(state(phase, RESTING), state(phase, LENT), Acquire, Relaxed).is_ok()
    }

    /// Gives the member up as having arrived in `phase`.
    #[inline]
    pub fn rest(&self, phase: u64) {
        self.0.store(state(phase, RESTING), Release);
    }

    /// Gives the member up to its own thread.
    pub fn send_home(&self, phase: u64) {
        self.0.store(state(phase, SENT_HOME), Release);
    }
}
