//! Where workers sit. A worker moves itself between members and keeps its affinity, so neither a member nor anything
//! that it starts can tell. The kernel tends to leave a thread where it last ran.
//!
//! A team's workers may sleep after every region. Confining them meanwhile would be surer, but the system calls cost
//! more than the wake that they speed up.

use trimtab_sense::machine::{self, CpuSet};
#[cfg(feature = "teams")]
use {crate::clock::now_ns, trimtab_space::Placement};

/// A worker moves at most this often, in case the kernel keeps moving it back.
pub const MOVE_INTERVAL_NS: u64 = 2_000_000;

/// One more than the caller's CPU, or zero if that is unknown.
#[inline]
pub fn cpu_tag() -> u32 {
    // SAFETY: no arguments.
    (unsafe { libc::sched_getcpu() } + 1) as u32
}

#[cfg(feature = "teams")]
#[derive(Default)]
pub struct Mover {
    moved_at: u64,
}

#[cfg(feature = "teams")]
impl Mover {
    /// Moves this thread on to, or off, the CPU with `tag`. Zero is no CPU's.
    #[inline]
    pub fn take_place(&mut self, placement: Placement, tag: u32) {
        let join = placement == Placement::Gathered;
        if tag != 0 && (cpu_tag() == tag) != join && now_ns() - self.moved_at >= MOVE_INTERVAL_NS {
            self.moved_at = now_ns();
            drop(Confinement::to(|cpu| (cpu + 1 == tag) == join));
        }
    }
}

/// Holds this thread to some of its CPUs, until it is dropped.
pub struct Confinement {
    allowed: CpuSet,
    wanted: CpuSet,
}

impl Confinement {
    /// Moves the thread, if it is on none of the wanted CPUs. `None` if it may use none of them.
    #[cold]
    pub fn to(is_wanted: impl Fn(u32) -> bool) -> Option<Confinement> {
        let allowed = machine::affinity(0).ok()?;
        let wanted: CpuSet = allowed.iter().filter(|&cpu| is_wanted(cpu)).collect();
        machine::set_affinity(0, &wanted).ok().map(|()| Confinement { allowed, wanted })
    }
}

impl Drop for Confinement {
    fn drop(&mut self) {
        // Someone may have set our affinity meanwhile, and that stands.
        if machine::affinity(0).is_ok_and(|now| now == self.wanted) {
            let _ = machine::set_affinity(0, &self.allowed);
        }
    }
}
