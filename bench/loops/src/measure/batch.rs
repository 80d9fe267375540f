//! Timing a run of launches without reading the clock between them.

use std::ffi::c_int;
use std::hint::black_box;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use bytemuck::{Pod, Zeroable};
use nix::sys::signal::{SaFlags, SigAction, SigEvent, SigHandler, SigSet, SigevNotify, Signal, sigaction};
use nix::sys::timer::{Expiration, Timer, TimerSetTimeFlags};
use nix::time::ClockId;

static IS_PAST_DEADLINE: AtomicBool = AtomicBool::new(false);

/// A number of launches, cut short at a deadline. There is always at least one.
#[derive(Clone, Copy)]
pub struct Batch {
    pub launches: u64,
    pub deadline: Duration,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Timing {
    pub nanos_per_launch: f64,
    pub launches: u64,
}

impl Batch {
    pub fn lasting(deadline: Duration) -> Batch {
        Batch { launches: u64::MAX, deadline }
    }

    /// Returns the timing and what the last launch returned.
    #[inline(never)]
    pub fn time<R>(self, mut launch: impl FnMut() -> R) -> (Timing, R) {
        let _timer = raise_flag_after(self.deadline).expect("a timer can be set");
        let start = Instant::now();
        let mut launches = 0;
        loop {
            let result = black_box(launch());
            launches += 1;
            if launches >= self.launches || IS_PAST_DEADLINE.load(Relaxed) {
                let nanos_per_launch = start.elapsed().as_nanos() as f64 / launches as f64;
                return (Timing { nanos_per_launch, launches }, result);
            }
        }
    }
}

/// Uses a signal, because a watching thread would compete for the cores.
fn raise_flag_after(delay: Duration) -> nix::Result<Timer> {
    extern "C" fn raise_flag(_: c_int) {
        IS_PAST_DEADLINE.store(true, Relaxed);
    }
    IS_PAST_DEADLINE.store(false, Relaxed);
    let action = SigAction::new(SigHandler::Handler(raise_flag), SaFlags::SA_RESTART, SigSet::empty());
    // SAFETY: the handler only stores to an atomic, and nothing else in the process uses this signal.
    unsafe { sigaction(Signal::SIGUSR1, &action) }?;
    let event = SigEvent::new(SigevNotify::SigevSignal { signal: Signal::SIGUSR1, si_value: 0 });
    let mut timer = Timer::new(ClockId::CLOCK_MONOTONIC, event)?;
    // A delay of zero would disarm the timer.
    timer.set(Expiration::OneShot(delay.max(Duration::from_nanos(1)).into()), TimerSetTimeFlags::empty())?;
    Ok(timer)
}
