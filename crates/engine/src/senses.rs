//! Reads what the load estimate needs, each thing no more often than it is worth.

use trimtab_decide::{Demand, Load, Usage};
use trimtab_pool::now_ns;
use trimtab_sense::machine::{self, CpuSet, Quota};
use trimtab_space::Context;

use crate::shared::Policy;
use crate::watch::Watch;

/// How often affinity and quota are read, and how often the process's cgroup is looked up.
const LIMITS_NS: u64 = 25_000_000;
const CGROUP_NS: u64 = 1_000_000_000;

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
    pub fn new(policy: &Policy) -> Senses {
        Senses {
            load: Load::default(),
            bound_to: policy.rules.bound_to.clone(),
            cpus: CpuSet::default(),
            online: machine::online_cpus(),
            cgroup: None,
            quota: None,
            next_limits: 0,
            next_cgroup: 0,
            next_usage: 0,
        }
    }

    pub fn sense(&mut self, now: u64, watches: &[Watch]) -> Context {
        let is_first = self.next_limits == 0;
        if now >= self.next_limits {
            self.read_limits(now, watches);
        }
        let active = || watches.iter().filter(|watch| watch.is_active(now));
        let mut openers: Vec<i32> = active().map(|watch| watch.post.thread).collect();
        openers.sort_unstable();
        openers.dedup();
        // The first reading is taken by the opener, and the rest by the sentinel, which counts itself.
        let awake: u32 =
            watches.iter().map(|watch| watch.post.crew.awake_workers() + u32::from(watch.is_running)).sum();
        let other_runnable = machine::runnable_threads().unwrap_or(0).saturating_sub(awake + u32::from(!is_first));
        let cores = (self.cpus.len() as u32).max(1);
        let demand =
            Demand { cores, online: self.online, quota: self.quota, other_runnable, openers: openers.len() as u32 };
        self.load.update(now, demand, || {
            // The kernel takes long to write `/proc/stat` on a large machine.
            if is_first || now < self.next_usage {
                return None;
            }
            let mut threads: Vec<i32> = watches
                .iter()
                .flat_map(|watch| watch.post.crew.worker_ids().into_iter().chain([watch.post.thread]))
                .collect();
            threads.sort_unstable();
            threads.dedup();
            let before = machine::cpu_time_ns(0)?;
            let own_ns = threads.into_iter().filter(|&thread| thread != 0).filter_map(machine::cpu_time_ns).sum();
            let idle_ns = machine::idle_ticks(&self.cpus)?.as_nanos() as u64;
            self.next_usage = now_ns() + 100 * (machine::cpu_time_ns(0)? - before);
            Some(Usage { idle_ns, own_ns })
        })
    }

    fn read_limits(&mut self, now: u64, watches: &[Watch]) {
        let allowed = || {
            watches
                .iter()
                .filter_map(|watch| machine::affinity(watch.post.thread).ok())
                .reduce(|all, more| all.union(&more))
        };
        if let Some(cpus) = self.bound_to.clone().or_else(allowed) {
            self.cpus = cpus;
        }
        if now >= self.next_cgroup {
            (self.cgroup, self.next_cgroup) = (Some(Quota::locate()), now + CGROUP_NS);
        }
        self.quota = self.cgroup.as_ref().and_then(Quota::cpus);
        self.next_limits = now + LIMITS_NS;
    }
}
