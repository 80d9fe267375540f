//! The sentinel's view of one opener: whether it is active, and whether its carried team has stalled.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use trimtab_sense::machine;

use super::opener::Post;
use super::stats::Stats;
use crate::senses::Ours;

/// A phase may take this long, and four times what is usual, before its members get their own threads.
const STALL_NS: u64 = 4_000_000;
/// After this long they get them even if the opener has had no core to run on.
const LONGEST_STALL_NS: u64 = 500_000_000;

/// An open launch: its region's stats, and their count of launches.
#[derive(Clone, Copy)]
pub struct Open(pub &'static Stats, pub u64);

impl PartialEq for Open {
    fn eq(&self, other: &Open) -> bool {
        std::ptr::eq(self.0, other.0) && self.1 == other.1
    }
}

pub struct Watch {
    pub post: Arc<Post>,
    phase: u64,
    /// When `phase` was first seen, and the opener's CPU time then.
    since: (u64, u64),
    /// What was open at the last look.
    pub launch: Option<Open>,
    looked: (u64, u64),
    /// The opener ran for much of the last tick.
    pub is_running: bool,
}

impl Ours for [Watch] {
    fn launchers(&self) -> Vec<i32> {
        self.iter().map(|watch| watch.post.thread).collect()
    }

    fn threads(&self) -> Vec<i32> {
        self.iter().flat_map(|watch| watch.post.crew.worker_ids().into_iter().chain([watch.post.thread])).collect()
    }

    fn running(&self) -> u32 {
        self.iter().map(|watch| watch.post.crew.awake_workers() + u32::from(watch.is_running)).sum()
    }

    fn rivals(&self, now: u64) -> u32 {
        let active = self.iter().filter(|watch| watch.is_active(now)).map(|watch| watch.post.thread);
        active.collect::<std::collections::BTreeSet<_>>().len() as u32
    }
}

impl Watch {
    pub fn new(post: Arc<Post>, now: u64) -> Watch {
        let looked = (now, machine::cpu_time_ns(post.thread).unwrap_or(0));
        Watch { phase: post.crew.phase(), post, since: looked, launch: None, looked, is_running: true }
    }

    pub fn is_open(&self) -> bool {
        self.launch.is_some()
    }

    /// How long the crew has needed nothing of the sentinel.
    pub fn quiet_ns(&self, now: u64) -> u64 {
        let may_stall = self.post.crew.carried_phase().is_some() && now - self.since.0 < 2 * LONGEST_STALL_NS;
        if may_stall { 0 } else { now - self.since.0 }
    }

    /// Whether it is using cores, or is about to again.
    pub fn is_active(&self, now: u64) -> bool {
        self.is_open() || now - self.since.0 < 30_000_000
    }

    pub fn look(&mut self, now: u64) {
        let (post, (then, ran_then)) = (&*self.post, self.looked);
        let ran = machine::cpu_time_ns(post.thread).unwrap_or(ran_then);
        self.is_running = 4 * ran.saturating_sub(ran_then) > now - then;
        self.looked = (now, ran);

        // SAFETY: stats are never freed.
        let open = unsafe { post.open.load(Relaxed).as_ref() };
        let launch = open.map(|stats| Open(stats, stats.launches.get()));
        if let Some(stats) = open.filter(|_| launch == self.launch) {
            stats.witnessed_ns.add(now - then);
        }
        self.launch = launch;

        let phase = post.crew.phase();
        if phase != self.phase {
            (self.phase, self.since) = (phase, (now, ran));
        } else if post.crew.carried_phase() == Some(phase) && self.has_stalled(now, ran) {
            post.crew.rescue();
        }
    }

    /// An opener that the kernel has merely set aside would be no better off with more threads.
    fn has_stalled(&self, now: u64, ran: u64) -> bool {
        let allowed = STALL_NS + self.post.expected_ns.load(Relaxed).saturating_mul(4);
        let waited = now - self.since.0;
        waited >= LONGEST_STALL_NS
            || waited >= allowed
                && (ran.saturating_sub(self.since.1) >= allowed
                    || machine::is_blocked(self.post.thread).unwrap_or(true))
    }
}
