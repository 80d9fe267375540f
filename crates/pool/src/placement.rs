//! Where workers sit. A worker moves itself between members and keeps its affinity, so neither a member nor anything
//! that it starts can tell. The kernel tends to leave a thread where it last ran.
//!
//! Holding a sleeping worker to one CPU would be surer, but the system calls cost more than the wake that they speed up.

use trimtab_sense::machine::{self, CpuSet, ThreadId};
use trimtab_space::Placement;

use crate::clock::now_ns;

/// A worker moves at most this often, in case the kernel keeps moving it back.
const MOVE_INTERVAL_NS: u64 = 2_000_000;

/// One more than the caller's CPU, or zero if that is unknown.
#[inline]
pub fn cpu_tag() -> u32 {
    // SAFETY: no arguments.
    (unsafe { libc::sched_getcpu() } + 1) as u32
}

#[derive(Default)]
pub struct Mover {
    moved_at: u64,
}

impl Mover {
    /// Moves this thread on to, or off, the CPU with `tag`. Zero is no CPU's.
    #[inline]
    pub fn take_place(&mut self, placement: Placement, tag: u32) {
        let join = placement == Placement::Gathered;
        if tag != 0 && (cpu_tag() == tag) != join && now_ns() - self.moved_at >= MOVE_INTERVAL_NS {
            self.moved_at = now_ns();
            move_among(0, |cpu| (cpu + 1 == tag) == join);
        }
    }
}

/// Brings `thread` to the caller's CPU if it is ready to run and has none. The kernel would leave it waiting out
/// another program's time slice, however idle this CPU is about to be.
#[cold]
pub fn pull_if_stalled(thread: ThreadId) {
    let (tag, ran_ns) = (cpu_tag(), machine::cpu_time_ns(thread));
    if thread != 0 && machine::cpu_time_ns(thread) == ran_ns {
        move_among(thread, |cpu| cpu + 1 == tag);
    }
}

#[cold]
fn move_among(thread: ThreadId, is_wanted: impl Fn(u32) -> bool) {
    let Ok(allowed) = machine::affinity(thread) else { return };
    let wanted: CpuSet = allowed.iter().filter(|&cpu| is_wanted(cpu)).collect();
    // Someone may set its affinity meanwhile, and that stands.
    if machine::set_affinity(thread, &wanted).is_ok() && machine::affinity(thread).is_ok_and(|now| now == wanted) {
        let _ = machine::set_affinity(thread, &allowed);
    }
}
