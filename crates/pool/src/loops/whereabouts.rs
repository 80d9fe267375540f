//! Which CPU a worker is on. Beside other programs, the kernel's choice can cost a launch a whole time slice.

use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use trimtab_sense::machine::{self, ThreadId};

use crate::clock::now_ns;
pub use crate::placement::cpu_tag;
use crate::placement::{Confinement, MOVE_INTERVAL_NS};

const NAP: Duration = Duration::from_micros(50);
const NAPS: u32 = 16;

/// Lets a new worker run, and move away, if the kernel has put it on this CPU.
pub fn make_way() {
    std::thread::sleep(NAP / 5);
}

/// Only the worker uses the atomics. They are apart from its desk, which other threads watch.
#[repr(align(128))]
pub struct Whereabouts {
    pub id: ThreadId,
    /// The CPU of the launcher that it last helped.
    avoided: AtomicU32,
    /// Since when it has been working there too, or zero.
    crowded_since: AtomicU64,
    moved_at: AtomicU64,
}

impl Whereabouts {
    /// A worker serves the whole process, so it also takes the CPUs of the main thread, whoever started it.
    pub fn of_this_thread(hirer_tag: u32) -> Whereabouts {
        if let (Ok(own), Ok(main)) = (machine::affinity(0), machine::affinity(std::process::id() as ThreadId)) {
            let _ = machine::set_affinity(0, &own.union(&main));
        }
        let (crowded_since, moved_at) = Default::default();
        Whereabouts { id: machine::thread_id(), avoided: hirer_tag.into(), crowded_since, moved_at }
    }

    /// The worker, between chunks, hears where its launcher is. A move may keep it waiting for a while, so it makes
    /// one with work in hand only if that work is long.
    #[inline]
    pub fn avoid(&self, tag: u32) {
        self.avoided.store(tag, Relaxed);
        match self.crowded_since.load(Relaxed) {
            _ if tag == 0 || tag != cpu_tag() => self.crowded_since.store(0, Relaxed),
            0 => self.crowded_since.store(now_ns(), Relaxed),
            since if now_ns() - since >= MOVE_INTERVAL_NS => self.step_aside(),
            _ => {}
        }
    }

    /// The worker leaves its launcher's CPU. On another program's it gets half a core more.
    #[inline]
    pub fn step_aside(&self) {
        let tag = self.avoided.load(Relaxed);
        self.crowded_since.store(0, Relaxed);
        if tag == cpu_tag() && now_ns() - self.moved_at.load(Relaxed) >= MOVE_INTERVAL_NS {
            self.moved_at.store(now_ns(), Relaxed);
            drop(Confinement::to(|cpu| cpu + 1 != tag));
        }
    }

    /// The worker is about to sleep. A virtual machine's idle CPUs look unavailable to the kernel, which would wake it
    /// on the launcher's, to wait there for the next tick. It must drop the result before it runs a body.
    pub fn keep_away(&self) -> Option<Confinement> {
        let tag = self.avoided.load(Relaxed);
        (tag != 0).then(|| Confinement::to(|cpu| cpu + 1 != tag))?
    }

    /// Another thread, which must wait for the worker, offers it its CPU if it has none. The kernel looks for a thread
    /// to bring over each time that a CPU falls idle, but not while one has only just run, so it takes a few naps.
    ///
    /// Setting the worker's affinity would be quicker, but whatever its loop body started then would inherit that.
    #[cold]
    pub fn draw_if_stalled(&self, is_done: &dyn Fn() -> bool) {
        let ran_ns = machine::cpu_time_ns(self.id);
        for _ in (0..NAPS).take_while(|_| machine::cpu_time_ns(self.id) == ran_ns && !is_done()) {
            std::thread::sleep(NAP);
        }
    }
}
