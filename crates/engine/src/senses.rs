//! Reads what the load estimate needs, each thing no more often than it is worth.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use trimtab_decide::{Demand, Load, Usage};
use trimtab_pool::now_ns;
use trimtab_sense::machine::{self, CpuSet, Quota, ThreadId};
use trimtab_space::Context;

/// How often affinity and quota are read, and how often the process's cgroup is looked up.
const LIMITS_NS: u64 = 25_000_000;
const CGROUP_NS: u64 = 1_000_000_000;

/// The bits of what [`pressure`] gives.
static PRESSURE: [AtomicU32; 3] = [const { AtomicU32::new(f32::NAN.to_bits()) }; 3];

/// The runnable threads of other programs, and the load averages over one and five minutes. Unlike the context they
/// change all the time, so a change leads to no new plan.
pub fn pressure() -> [f32; 3] {
    [0, 1, 2].map(|at| f32::from_bits(PRESSURE[at].load(Relaxed)))
}

fn publish_pressure(at: usize, value: f32) {
    if PRESSURE[at].load(Relaxed) != value.to_bits() {
        PRESSURE[at].store(value.to_bits(), Relaxed);
    }
}

/// Our own threads, which are no load.
pub trait Ours {
    /// The threads that launch work. The CPUs that any of them may use are ours.
    fn launchers(&self) -> Vec<ThreadId>;
    /// Those and their helpers.
    fn threads(&self) -> Vec<ThreadId>;
    /// How many of them are using a core or waiting for one.
    fn running(&self) -> u32;
    /// How many launchers share the free cores.
    fn rivals(&self, now: u64) -> u32;
}

pub struct Senses {
    load: Load,
    /// Bound members never leave these, whatever the opener's affinity says.
    bound_to: Option<CpuSet>,
    cpus: CpuSet,
    online: u32,
    cgroup: Option<Quota>,
    quota: Option<f64>,
    next_limits: u64,
    next_cgroup: u64,
    next_usage: u64,
}

impl Senses {
    pub fn new(bound_to: Option<CpuSet>) -> Senses {
        Senses {
            load: Load::default(),
            bound_to,
            cpus: CpuSet::default(),
            online: machine::online_cpus(),
            cgroup: None,
            quota: None,
            next_limits: 0,
            next_cgroup: 0,
            next_usage: 0,
        }
    }

    /// Forgets the load, after a time in which nobody looked.
    pub fn start_afresh(&mut self) {
        self.load = Load::default();
    }

    /// `onlookers` are running threads that are neither ours nor load.
    pub fn sense(&mut self, now: u64, ours: &(impl Ours + ?Sized), onlookers: u32) -> Context {
        let is_first = self.next_limits == 0;
        if now >= self.next_limits {
            self.read_limits(now, ours.launchers());
        }
        let running = ours.running() + onlookers;
        let other_runnable = machine::runnable_threads().unwrap_or(0).saturating_sub(running);
        publish_pressure(0, other_runnable as f32);
        let cores = (self.cpus.len() as u32).max(1);
        let demand =
            Demand { cores, online: self.online, quota: self.quota, other_runnable, openers: ours.rivals(now) };
        self.load.update(now, demand, || {
            // The kernel takes long to write `/proc/stat` on a large machine.
            if is_first || now < self.next_usage {
                return None;
            }
            let mut threads = ours.threads();
            threads.sort_unstable();
            threads.dedup();
            let before = machine::cpu_time_ns(0)?;
            let own_ns = threads.into_iter().filter(|&thread| thread != 0).filter_map(machine::cpu_time_ns).sum();
            let idle_ns = machine::idle_ticks(&self.cpus)?.as_nanos() as u64;
            self.next_usage = now_ns() + 100 * (machine::cpu_time_ns(0)? - before);
            Some(Usage { idle_ns, own_ns })
        })
    }

    fn read_limits(&mut self, now: u64, launchers: Vec<ThreadId>) {
        let allowed = || {
            launchers
                .into_iter()
                .filter_map(|thread| machine::affinity(thread).ok())
                .reduce(|all, more| all.union(&more))
        };
        if let Some(cpus) = self.bound_to.clone().or_else(allowed) {
            self.cpus = cpus;
        }
        if now >= self.next_cgroup {
            (self.cgroup, self.next_cgroup) = (Some(Quota::locate()), now + CGROUP_NS);
            (1..).zip(machine::load_averages().into_iter().flatten()).for_each(|(at, mean)| publish_pressure(at, mean));
        }
        self.quota = self.cgroup.as_ref().and_then(Quota::cpus);
        self.next_limits = now + LIMITS_NS;
    }
}
