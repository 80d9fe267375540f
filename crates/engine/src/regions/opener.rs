//! The engine's side of one thread that opens regions.

use std::sync::Arc;
use std::sync::atomic::{AtomicPtr, AtomicU64};

use trimtab_decide::Budget;
use trimtab_pool::{Crew, Patience, Work, now_ns};

use super::shared::{Engine, Policy};
use super::stats::Stats;
use super::{Rules, SiteInfo, Size, Tuner};

/// What the sentinel needs of a crew, whatever its work.
pub trait Watched: Send + Sync {
    fn phase(&self) -> u64;
    fn carried_phase(&self) -> Option<u64>;
    fn rescue(&self);
    fn stop_spinning(&self);
    fn awake_workers(&self) -> u32;
    fn worker_ids(&self) -> Vec<i32>;
}

impl<W: Work> Watched for Crew<W> {
    fn phase(&self) -> u64 {
        Crew::phase(self)
    }

    fn carried_phase(&self) -> Option<u64> {
        Crew::carried_phase(self)
    }

    fn rescue(&self) {
        Crew::rescue(self);
    }

    fn stop_spinning(&self) {
        self.set_patience(Patience::default());
    }

    fn awake_workers(&self) -> u32 {
        Crew::awake_workers(self)
    }

    fn worker_ids(&self) -> Vec<i32> {
        (1..self.staffed()).map(|index| self.thread_id(index)).collect()
    }
}

/// What an opener shows the sentinel.
#[repr(align(128))]
pub struct Post {
    pub crew: Arc<dyn Watched>,
    pub thread: i32,
    /// The stats of the open region, or null. Stats are never freed.
    pub open: AtomicPtr<Stats>,
    /// How long a phase of the open region usually takes.
    pub expected_ns: AtomicU64,
}

/// See the module's summary.
pub struct Opener {
    pub(crate) engine: &'static Engine,
    pub(crate) policy: &'static Policy,
    pub(crate) post: Arc<Post>,
    pub(crate) budget: Budget,
    /// The sentinel knows of this opener.
    pub(crate) watched: bool,
    /// Until then more threads may be awake than there are cores, so none may spin without yielding.
    pub(crate) crowded_until: u64,
    /// Rises when `crowded_until` is set anew, so that every tuner thinks again.
    pub(crate) crowdings: u32,
}

impl Opener {
    /// For the calling thread. `rules` is asked once in a process.
    pub fn new<W: Work>(crew: &Arc<Crew<W>>, rules: fn() -> Rules) -> Opener {
        let engine = Engine::get();
        let thread = trimtab_sense::machine::thread_id();
        let post =
            Post { crew: Arc::clone(crew) as _, thread, open: AtomicPtr::default(), expected_ns: AtomicU64::new(0) };
        Opener {
            engine,
            policy: engine.policy(rules),
            post: Arc::new(post),
            budget: Budget::new(now_ns()),
            watched: false,
            crowded_until: 0,
            crowdings: 0,
        }
    }

    /// Call this before the crew gets workers: they would disturb the first look at the load.
    pub fn will_hire(&mut self) {
        if !self.watched {
            self.engine.sentinel.add(self.engine, self.policy, Arc::clone(&self.post));
            self.watched = true;
        }
    }

    /// Call this once the crew has workers, which have first claim on a limited number of threads.
    pub fn hired(&mut self) {
        self.engine.sentinel.start(self.engine, self.policy);
    }

    /// A tuner for one site, team size and size class. `foreseen_ns` is the work that the site's other sizes imply.
    pub fn tuner(&mut self, info: &Arc<SiteInfo>, members: u32, size: Size, foreseen_ns: Option<u64>) -> Tuner {
        Tuner::new(self, info, members, size, foreseen_ns)
    }
}

impl Drop for Opener {
    fn drop(&mut self) {
        // In the child of a `fork` the engine is a new one, and the old one's sentinel is gone.
        if self.watched && self.engine.is_current() {
            self.engine.sentinel.remove(&self.post);
        }
    }
}
