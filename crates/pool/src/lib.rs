//! The threads that run loops, and with the `teams` feature OpenMP's teams. The pool takes orders and makes no choice.
//!
//! `README.md` beside this crate's manifest explains the protocols and why they cannot deadlock.

mod clock;
pub mod loops;
#[cfg(all(target_os = "linux", any(feature = "teams", not(feature = "rayon"))))]
mod placement;
mod protocol;
mod sync;
mod wait;

pub use clock::now_ns;
pub use wait::Patience;

#[cfg(feature = "teams")]
mod arch;
#[cfg(feature = "teams")]
mod crew;
#[cfg(feature = "teams")]
mod fiber;
#[cfg(feature = "teams")]
pub mod gate;
#[cfg(feature = "teams")]
mod phase;
#[cfg(feature = "teams")]
mod shield;
#[cfg(feature = "teams")]
mod threadless;
#[cfg(feature = "teams")]
mod worker;

#[cfg(feature = "teams")]
pub use {
    arch::{set_word, word},
    crew::{Crew, Incidents, Launch, Work},
    fiber::go_home,
    gate::in_signal_handler,
    protocol::deal::{Deal, Hand, Schedule},
    protocol::event::Key,
    protocol::lock::{Guarded, Lock},
    shield::{keeping_errno, undisturbed},
    worker::spawn_thread,
};
