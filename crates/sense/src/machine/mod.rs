//! The machine and its load: CPUs, topology, quota, run queue and thread times.
//!
//! All of this runs inside users' processes, so nothing here panics, prints or keeps a descriptor open.

mod affinity;
mod caches;
mod cpu_set;
mod files;
mod identity;
mod load;
mod quota;
mod threads;
mod topology;

pub use affinity::{affinity, online_cpus, set_affinity};
pub use caches::cache_bytes;
pub use cpu_set::CpuSet;
pub use identity::{host_name, machine_kind};
pub use load::{idle_ticks, load_averages, runnable_threads};
pub use quota::Quota;
pub use threads::{ThreadId, cpu_time_ns, is_blocked, thread_id};
pub use topology::{Level, groups};
