//! Teams of members and the threads that carry them. The pool takes orders and makes no choice.
//!
//! `README.md` beside this crate's manifest explains the protocol and why it cannot deadlock.

mod arch;
mod crew;
mod fiber;
pub mod gate;
mod phase;
mod placement;
mod protocol;
mod shield;
mod sync;
mod threadless;
mod wait;
mod worker;

pub use arch::{set_word, word};
pub use crew::{Crew, Incidents, Launch, Work};
pub use fiber::go_home;
pub use gate::in_signal_handler;
pub use protocol::deal::{Deal, Hand, Schedule};
pub use protocol::event::Key;
pub use protocol::lock::{Guarded, Lock};
pub use shield::{keeping_errno, undisturbed};
pub use wait::{Patience, now_ns};
pub use worker::spawn_thread;
