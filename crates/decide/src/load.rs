//! How many cores other work leaves us.
//!
//! Two readings each overstate the others' use, so the smaller is believed. The machine's count of runnable threads
//! is instant, but includes cores that we may not use. Busy time on our own cores less our own is exact, but comes in
//! steps of 10 ms.

use trimtab_space::Context;

/// Others may use this much of a core before it counts as taken.
const TOLERANCE: f64 = 0.3;
/// The least time between two readings of [`Usage`].
const WINDOW_NS: u64 = 18_000_000;
/// Work that gives way to ours, such as a `nice` job, looks like any other until we compete with it. So we do, for
/// one window, after rests that double from the first of these to the second.
const PROBE_REST_NS: (u64, u64) = (1_000_000_000, 4_000_000_000);

/// What is read on every tick.
#[derive(Clone, Copy, Debug)]
pub struct Demand {
    /// The cores that the process may run on.
    pub cores: u32,
    /// The cores that the machine has.
    pub online: u32,
    /// How many CPUs' worth of time a quota allows.
    pub quota: Option<f64>,
    /// The runnable threads of the whole machine, less ours.
    pub other_runnable: u32,
    /// How many of our threads are opening regions, and so share what is free.
    pub openers: u32,
}

/// Running totals, which are dearer to read.
#[derive(Clone, Copy, Debug)]
pub struct Usage {
    /// The time that our cores have been idle.
    pub idle_ns: u64,
    /// The time that our threads have run.
    pub own_ns: u64,
}

/// The estimate and its history.
#[derive(Default)]
pub struct Load {
    /// The latest counts of other runnable threads.
    recent: Option<[u32; 3]>,
    /// When the open window began, and for how many cores.
    window: Option<(u64, u32, Usage)>,
    /// Cores' worth of time that others used in the last window.
    measured: Option<f64>,
    others: f64,
    probe_at: u64,
    probe_rest_ns: u64,
    probing: bool,
}

impl Load {
    /// Takes one tick's readings. `usage` is called only while someone else is running.
    pub fn update(&mut self, now: u64, demand: Demand, usage: impl FnOnce() -> Option<Usage>) -> Context {
        let is_first = self.recent.is_none();
        let recent = self.recent.get_or_insert([demand.other_runnable; 3]);
        *recent = [recent[1], recent[2], demand.other_runnable];
        let (most, least) = (recent.iter().copied().max().unwrap_or(0), recent.iter().copied().min().unwrap_or(0));
        let typical = recent.iter().sum::<u32>() - most - least;
        if most == 0 {
            (self.window, self.measured, self.probing) = (None, None, false);
        } else {
            self.measure(now, demand.cores, usage);
        }
        // Before a window has closed, only threads that cannot be elsewhere count. At the start there is no more to go on.
        let certain = if is_first || self.others > 0.0 { typical } else { least };
        let unavoidable = f64::from(certain.saturating_sub(demand.online.saturating_sub(demand.cores)));
        let ceiling = if self.others > TOLERANCE { most } else { typical };
        self.others = self.measured.map_or(unavoidable, |measured| measured.min(f64::from(ceiling)));
        self.plan_probe(now);

        let cores = f64::from(demand.cores);
        let left = if self.probing { cores } else { cores - self.others };
        let room = (left.min(demand.quota.unwrap_or(cores)) + TOLERANCE) as u32;
        let free = room.min(demand.cores) / demand.openers.max(1);
        Context { cores: demand.cores, free: free.max(1), contended: free < demand.cores }
    }

    fn measure(&mut self, now: u64, cores: u32, usage: impl FnOnce() -> Option<Usage>) {
        if self.window.is_some_and(|(began, _, _)| now - began < WINDOW_NS) {
            return;
        }
        let Some(after) = usage() else { return };
        if let Some((began, _, before)) =
            self.window.filter(|&(_, then, before)| then == cores && before.own_ns <= after.own_ns)
        {
            let accounted = after.idle_ns.saturating_sub(before.idle_ns) + after.own_ns - before.own_ns;
            self.measured = Some((f64::from(cores) - accounted as f64 / (now - began) as f64).max(0.0));
            self.probing = false;
        }
        self.window = Some((now, cores, after));
    }

    fn plan_probe(&mut self, now: u64) {
        if self.others <= TOLERANCE {
            (self.probe_at, self.probe_rest_ns) = (0, 0);
        } else if self.probe_at == 0 || now >= self.probe_at && self.window.is_some_and(|(began, _, _)| began == now) {
            self.probing = self.probe_at != 0;
            self.probe_rest_ns = (2 * self.probe_rest_ns).clamp(PROBE_REST_NS.0, PROBE_REST_NS.1);
            self.probe_at = now + self.probe_rest_ns;
        }
    }
}
