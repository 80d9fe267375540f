//! How many cores other work leaves us.
//!
//! The machine's count of runnable threads is instant, but includes cores that we may not use and work that gives way
//! to ours. Busy time on our own cores less our own has neither fault, but comes in steps of 10 ms, and shows only
//! half of a thread that we compete with. So the count is believed as far as the busy time bears it out.

use trimtab_space::Context;

/// Others may use this much of a core before it counts as taken.
const TOLERANCE: f64 = 0.3;
/// The least time between two readings of [`Usage`].
const WINDOW_NS: u64 = 18_000_000;
/// Work that gives way to ours, such as a `nice` job, looks like any other until we compete with it. So we do, for
/// one window, after rests that double from the first of these to the second.
const PROBE_REST_NS: (u64, u64) = (1_000_000_000, 4_000_000_000);
/// A rival that wants every core may be a twin. We keep half for this long, in which a twin gives up the other half.
const STAND_NS: u64 = 20_000_000;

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
    /// The fewest other runnable threads during the open window.
    steady: u32,
    /// How many of them gave way to ours in the last window.
    meek: u32,
    /// Whether the last window's busy time accounted for all of them, so that none was on other cores.
    all_here: bool,
    others: f64,
    stand_until: u64,
    probe_at: u64,
    probe_rest_ns: u64,
    probing: bool,
}

impl Load {
    /// Takes one tick's readings. `usage` is called only while someone else is running.
    ///
    /// Where a quota is the only limit, the context counts no more cores than the quota can keep busy.
    pub fn update(&mut self, now: u64, demand: Demand, usage: impl FnOnce() -> Option<Usage>) -> Context {
        let is_first = self.recent.is_none();
        let recent = self.recent.get_or_insert([demand.other_runnable; 3]);
        *recent = [recent[1], recent[2], demand.other_runnable];
        let mut sorted = *recent;
        sorted.sort_unstable();
        let [least, typical, most] = sorted;
        self.steady = self.steady.min(demand.other_runnable);
        let was_probing = self.probing;
        if most == 0 {
            (self.window, self.measured, self.probing, self.meek) = (None, None, false, 0);
        } else {
            self.measure(now, demand, usage);
        }
        let cores = f64::from(demand.cores);
        // Unless a window says otherwise, only threads that cannot be elsewhere count.
        let elsewhere = if self.all_here { 0 } else { demand.online.saturating_sub(demand.cores) };
        let certain = f64::from(least.saturating_sub(elsewhere).saturating_sub(self.meek));
        let ceiling = match self.others {
            others if others <= TOLERANCE => typical,
            // With one core at stake a pause in the neighbour's work is ridden out. With more, so would every blip be.
            _ => most.min(typical.max(1)),
        };
        let others = certain.max(self.measured.unwrap_or(0.0).min(f64::from(ceiling)));
        let half = (cores / 2.0).ceil();
        if !is_first && others > half && (self.others <= half || was_probing) {
            self.stand_until = now.saturating_add(STAND_NS);
        }
        self.others = others;
        self.plan_probe(now);

        let taken = match () {
            _ if self.probing => 0.0,
            _ if now < self.stand_until => others.min(half),
            _ => others,
        };
        let allowed = cores.min(demand.quota.unwrap_or(cores));
        let room = ((cores - taken).min(allowed) + TOLERANCE) as u32;
        let free = room.min(demand.cores) / demand.openers.max(1);
        // Beyond a quota there are no cores to take turns on, and no neighbour that a yield would give way to.
        let usable = if taken <= TOLERANCE { allowed.ceil() as u32 } else { demand.cores };
        let starved = free == 0 || allowed < cores;
        Context { cores: usable.max(1), free: free.max(1), contended: free < demand.cores, starved }
    }

    fn measure(&mut self, now: u64, demand: Demand, usage: impl FnOnce() -> Option<Usage>) {
        if self.window.is_some_and(|(began, _, _)| now.saturating_sub(began) < WINDOW_NS) {
            return;
        }
        let Some(after) = usage() else { return };
        if let Some((began, _, before)) =
            self.window.filter(|&(_, then, before)| then == demand.cores && before.own_ns <= after.own_ns)
        {
            let (cores, idle_ns) = (f64::from(demand.cores), after.idle_ns.saturating_sub(before.idle_ns));
            let accounted = idle_ns as f64 + (after.own_ns - before.own_ns) as f64;
            let measured = (cores - accounted / (now - began) as f64).max(0.0);
            // Each idle core's time is rounded, which on a large machine can hide a few threads.
            let blur = if idle_ns > 0 { 0.6 * (cores - 2.0).max(0.0).sqrt() } else { 0.0 };
            let steady = f64::from(self.steady);
            let gave_way = measured + blur <= TOLERANCE * steady.min(cores).max(1.0);
            self.meek = if gave_way || self.meek > 0 && measured <= blur { self.steady } else { 0 };
            self.all_here = self.steady > 0 && (self.all_here || measured > blur) && steady <= 2.2 * measured + blur;
            // The crumbs that many meek threads get add up to cores.
            let here = self.steady.saturating_sub(demand.online.saturating_sub(demand.cores));
            let is_trifling = gave_way && measured <= 0.05 * f64::from(here);
            (self.measured, self.probing) = (Some(if is_trifling { 0.0 } else { measured }), false);
        }
        (self.window, self.steady) = (Some((now, demand.cores, after)), demand.other_runnable);
    }

    fn plan_probe(&mut self, now: u64) {
        if self.others <= TOLERANCE {
            (self.probe_at, self.probe_rest_ns) = (0, 0);
        } else if self.probe_at == 0 || now >= self.probe_at && self.window.is_some_and(|(began, _, _)| began == now) {
            self.probing = self.probe_at != 0;
            self.probe_rest_ns = (2 * self.probe_rest_ns).clamp(PROBE_REST_NS.0, PROBE_REST_NS.1);
            self.probe_at = now.saturating_add(self.probe_rest_ns);
        }
    }
}
