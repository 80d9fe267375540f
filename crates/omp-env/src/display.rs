//! The text of `omp_display_env`, in libgomp's layout, which scripts may read.

use trimtab_sense::machine::CpuSet;

use crate::settings::ALLOCATORS;
use crate::{Bind, Settings, WaitPolicy};

impl Settings {
    /// What `omp_display_env` writes to standard error. `verbose` adds the `GOMP_*` variables.
    pub fn display(&self, verbose: bool) -> String {
        let mut rows = self.standard_rows();
        if verbose {
            rows.extend(self.gnu_rows());
        }
        let lines: String = rows.iter().map(|(name, value)| format!("  {name} = '{value}'\n")).collect();
        format!("\nOPENMP DISPLAY ENVIRONMENT BEGIN\n{lines}OPENMP DISPLAY ENVIRONMENT END\n")
    }

    fn standard_rows(&self) -> Vec<(&'static str, String)> {
        let sizes = if self.num_threads.is_empty() { &[self.available_cpus][..] } else { &self.num_threads };
        let policies = if self.bind.is_empty() { &[Bind::False][..] } else { &self.bind };
        let allocator = ALLOCATORS.iter().find(|(_, handle)| *handle == self.allocator).map_or("", |(name, _)| name);
        let offload = match (self.target_offload_mandatory, self.target_offload_disabled) {
            (true, _) => "MANDATORY",
            (false, true) => "DISABLED",
            (false, false) => "DEFAULT",
        };
        vec![
            ("_OPENMP", "201511".into()),
            ("OMP_DYNAMIC", flag(self.dynamic)),
            ("OMP_NESTED", flag(self.max_active_levels > 1)),
            ("OMP_NUM_THREADS", joined(sizes.iter().map(u32::to_string))),
            ("OMP_SCHEDULE", self.schedule.unwrap_or_default().to_string()),
            ("OMP_PROC_BIND", joined(policies.iter().map(|&bind| policy(bind).into()))),
            ("OMP_PLACES", joined(self.places.iter().map(place))),
            ("OMP_STACKSIZE", self.stack_size.unwrap_or(0).to_string()),
            ("OMP_WAIT_POLICY", if self.wait_policy == Some(WaitPolicy::Active) { "ACTIVE" } else { "PASSIVE" }.into()),
            ("OMP_THREAD_LIMIT", self.thread_limit.unwrap_or(u32::MAX).to_string()),
            ("OMP_MAX_ACTIVE_LEVELS", self.max_active_levels.to_string()),
            ("OMP_NUM_TEAMS", self.num_teams.to_string()),
            ("OMP_TEAMS_THREAD_LIMIT", self.teams_thread_limit.to_string()),
            ("OMP_CANCELLATION", flag(self.cancellation)),
            ("OMP_DEFAULT_DEVICE", self.default_device.to_string()),
            ("OMP_MAX_TASK_PRIORITY", self.max_task_priority.to_string()),
            ("OMP_DISPLAY_AFFINITY", flag(self.display_affinity)),
            ("OMP_AFFINITY_FORMAT", self.affinity_format.clone()),
            ("OMP_ALLOCATOR", allocator.into()),
            ("OMP_TARGET_OFFLOAD", offload.into()),
        ]
    }

    fn gnu_rows(&self) -> [(&'static str, String); 3] {
        let implied_spins = match self.wait_policy {
            Some(WaitPolicy::Active) => 30_000_000_000,
            Some(WaitPolicy::Passive) => 0,
            None => 300_000,
        };
        [
            // Its CPUs are shown as places.
            ("GOMP_CPU_AFFINITY", String::new()),
            ("GOMP_STACKSIZE", self.stack_size.unwrap_or(0).to_string()),
            ("GOMP_SPINCOUNT", self.spin_count.unwrap_or(implied_spins).to_string()),
        ]
    }
}

fn flag(value: bool) -> String {
    if value { "TRUE" } else { "FALSE" }.into()
}

fn policy(bind: Bind) -> &'static str {
    match bind {
        Bind::False => "FALSE",
        Bind::True => "TRUE",
        Bind::Primary => "MASTER",
        Bind::Close => "CLOSE",
        Bind::Spread => "SPREAD",
    }
}

fn place(cpus: &CpuSet) -> String {
    let run = |(first, last)| if first == last { format!("{first}") } else { format!("{first}:{}", last - first + 1) };
    format!("{{{}}}", joined(cpus.runs().map(run)))
}

fn joined(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(",")
}
