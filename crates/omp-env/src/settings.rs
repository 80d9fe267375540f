//! All the variables, read together and resolved against each other.

use trimtab_sense::machine::{CpuSet, Level};

use crate::values::{self, boolean, keyword, list, natural, number, positive};
use crate::{AffinityFields, Bind, Complaint, Schedule, binding, format_affinity, places};

/// What `omp_get_supported_active_levels` reports.
pub const SUPPORTED_ACTIVE_LEVELS: u32 = 255;

/// The predefined allocators and their handles.
pub(crate) const ALLOCATORS: [(&str, usize); 8] = [
    ("omp_default_mem_alloc", 1),
    ("omp_large_cap_mem_alloc", 2),
    ("omp_const_mem_alloc", 3),
    ("omp_high_bw_mem_alloc", 4),
    ("omp_low_lat_mem_alloc", 5),
    ("omp_cgroup_mem_alloc", 6),
    ("omp_pteam_mem_alloc", 7),
    ("omp_thread_mem_alloc", 8),
];

/// How the user wants threads to wait.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum WaitPolicy {
    /// Mostly by spinning.
    Active,
    /// Mostly by sleeping.
    Passive,
}

/// Whether the settings are to be shown at start-up.
#[derive(Clone, Copy, Default, PartialEq, Eq, Debug)]
pub enum DisplayEnv {
    /// They are not.
    #[default]
    False,
    /// The standard ones are.
    True,
    /// All are.
    Verbose,
}

/// What the environment asks of an OpenMP runtime. `None` and empty lists mean that the user said nothing.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Settings {
    /// `OMP_NUM_THREADS`: the team size at each level of nesting.
    pub num_threads: Vec<u32>,
    /// How many CPUs were available, and so the team size if `num_threads` is empty. At least 1.
    pub available_cpus: u32,
    /// `OMP_SCHEDULE`.
    pub schedule: Option<Schedule>,
    /// `OMP_DYNAMIC`.
    pub dynamic: bool,
    /// `OMP_MAX_ACTIVE_LEVELS`, or else what `OMP_NESTED` or a list of sizes or policies implies.
    pub max_active_levels: u32,
    /// `OMP_THREAD_LIMIT`.
    pub thread_limit: Option<u32>,
    /// `OMP_PROC_BIND`: the policy at each level of nesting. Places alone imply `[True]`.
    pub bind: Vec<Bind>,
    /// `OMP_PLACES`, or else `GOMP_CPU_AFFINITY`, or else one place per CPU. Empty if members are not bound.
    pub places: Vec<CpuSet>,
    /// `OMP_STACKSIZE`, or else `GOMP_STACKSIZE`, in bytes.
    pub stack_size: Option<usize>,
    /// `OMP_WAIT_POLICY`.
    pub wait_policy: Option<WaitPolicy>,
    /// `GOMP_SPINCOUNT`. `u64::MAX` is for ever.
    pub spin_count: Option<u64>,
    /// `OMP_CANCELLATION`.
    pub cancellation: bool,
    /// `OMP_DEFAULT_DEVICE`.
    pub default_device: i32,
    /// `OMP_MAX_TASK_PRIORITY`.
    pub max_task_priority: i32,
    /// `OMP_NUM_TEAMS`, or 0.
    pub num_teams: u32,
    /// `OMP_TEAMS_THREAD_LIMIT`, or 0.
    pub teams_thread_limit: u32,
    /// `OMP_ALLOCATOR`, as a predefined `omp_allocator_handle_t`.
    pub allocator: usize,
    /// `OMP_DISPLAY_AFFINITY`.
    pub display_affinity: bool,
    /// `OMP_AFFINITY_FORMAT`.
    pub affinity_format: String,
    /// `OMP_DISPLAY_ENV`.
    pub display_env: DisplayEnv,
    /// Whether `OMP_TARGET_OFFLOAD` is `mandatory`.
    pub target_offload_mandatory: bool,
    /// Whether `OMP_TARGET_OFFLOAD` is `disabled`.
    pub target_offload_disabled: bool,
}

impl Settings {
    /// Reads every variable through `lookup`. A bad value gets one complaint and is treated as unset.
    ///
    /// `available` is the CPUs that the process may use. The machine's topology is read only if places need it.
    pub fn parse(lookup: impl Fn(&str) -> Option<String>, available: &CpuSet) -> (Settings, Vec<Complaint>) {
        const NATURAL: &str = "a whole number";
        const POSITIVE: &str = "a positive whole number";
        let mut env = Reader { lookup, complaints: Vec::new() };

        let sizes = "a positive whole number, or a list such as 4,2";
        let num_threads = env.read("OMP_NUM_THREADS", sizes, |text| list(text, positive)).unwrap_or_default();
        let (bind, places) = env.binding(available);
        let offload = env.read("OMP_TARGET_OFFLOAD", "mandatory, disabled or default", |text| {
            keyword(text, &[("mandatory", Some(true)), ("disabled", Some(false)), ("default", None)])
        });
        let settings = Settings {
            max_active_levels: env.max_active_levels(num_threads.len() > 1 || bind.len() > 1),
            num_threads,
            available_cpus: available.len().max(1) as u32,
            schedule: env.read(
                "OMP_SCHEDULE",
                "static, dynamic, guided or auto, as in guided or monotonic:dynamic,4",
                Schedule::parse,
            ),
            dynamic: env.flag("OMP_DYNAMIC").unwrap_or(false),
            // A limit too large to report is no limit.
            thread_limit: env
                .read("OMP_THREAD_LIMIT", POSITIVE, |text| number(text).filter(|&n| n > 0).map(|_| positive(text)))
                .flatten(),
            bind,
            places,
            stack_size: env.stack_size("OMP_STACKSIZE").or_else(|| env.stack_size("GOMP_STACKSIZE")),
            wait_policy: env.read("OMP_WAIT_POLICY", "active or passive", |text| {
                keyword(text, &[("active", WaitPolicy::Active), ("passive", WaitPolicy::Passive)])
            }),
            spin_count: env.read("GOMP_SPINCOUNT", "a count such as 5000 or 10k, or infinite", values::spin_count),
            cancellation: env.flag("OMP_CANCELLATION").unwrap_or(false),
            default_device: env.read("OMP_DEFAULT_DEVICE", NATURAL, natural).unwrap_or(0),
            max_task_priority: env.read("OMP_MAX_TASK_PRIORITY", NATURAL, natural).unwrap_or(0),
            num_teams: env.read("OMP_NUM_TEAMS", POSITIVE, positive).unwrap_or(0),
            teams_thread_limit: env.read("OMP_TEAMS_THREAD_LIMIT", POSITIVE, positive).unwrap_or(0),
            allocator: env.allocator(),
            display_affinity: env.flag("OMP_DISPLAY_AFFINITY").unwrap_or(false),
            affinity_format: env.affinity_format(),
            display_env: env.display_env(),
            target_offload_mandatory: offload.flatten() == Some(true),
            target_offload_disabled: offload.flatten() == Some(false),
        };
        (settings, env.complaints)
    }
}

struct Reader<F> {
    lookup: F,
    complaints: Vec<Complaint>,
}

impl<F: Fn(&str) -> Option<String>> Reader<F> {
    fn read<T>(
        &mut self,
        variable: &'static str,
        expected: &'static str,
        parse: impl Fn(&str) -> Option<T>,
    ) -> Option<T> {
        let value = (self.lookup)(variable)?;
        let parsed = parse(&value);
        if parsed.is_none() {
            self.complaints.push(Complaint { variable, value, expected });
        }
        parsed
    }

    fn flag(&mut self, variable: &'static str) -> Option<bool> {
        self.read(variable, "true or false", boolean)
    }

    fn stack_size(&mut self, variable: &'static str) -> Option<usize> {
        self.read(variable, "a size from 16K to 1024G, such as 64M", values::stack_size)
    }

    fn max_active_levels(&mut self, has_list: bool) -> u32 {
        let nested = self.flag("OMP_NESTED").unwrap_or(has_list);
        match self.read("OMP_MAX_ACTIVE_LEVELS", "a whole number", number) {
            Some(levels) => levels.min(SUPPORTED_ACTIVE_LEVELS.into()) as u32,
            None if nested => SUPPORTED_ACTIVE_LEVELS,
            None => 1,
        }
    }

    fn binding(&mut self, available: &CpuSet) -> (Vec<Bind>, Vec<CpuSet>) {
        let policies = "true, false, or a list of primary, close and spread";
        let bind = self.read("OMP_PROC_BIND", policies, binding::parse_policies);
        if bind.as_deref() == Some(&[Bind::False]) {
            return (vec![Bind::False], Vec::new());
        }
        let expected = "threads, cores, ll_caches, numa_domains, sockets, or usable CPUs listed as in {0,1},{2,3}";
        let places = self
            .read("OMP_PLACES", expected, |text| places::parse(text, available))
            .or_else(|| self.read("GOMP_CPU_AFFINITY", "CPUs listed as in 0 3 4-15:2", places::parse_cpu_affinity))
            .or_else(|| bind.is_some().then(|| places::at_level(Level::Thread, available)))
            .filter(|places| !places.is_empty());
        places.map(|places| (bind.unwrap_or_else(|| vec![Bind::True]), places)).unwrap_or_default()
    }

    fn allocator(&mut self) -> usize {
        let expected = "a predefined allocator, such as omp_default_mem_alloc";
        self.read("OMP_ALLOCATOR", expected, |text| keyword(text, &ALLOCATORS)).unwrap_or(ALLOCATORS[0].1)
    }

    fn affinity_format(&mut self) -> String {
        let checked =
            |text: &str| format_affinity(text.as_bytes(), &AffinityFields::default()).ok().map(|_| text.into());
        self.read("OMP_AFFINITY_FORMAT", "text with fields such as %n, %0.4L or %{host}", checked)
            .unwrap_or_else(|| "level %L thread %i affinity %A".into())
    }

    fn display_env(&mut self) -> DisplayEnv {
        let words = [("true", DisplayEnv::True), ("false", DisplayEnv::False), ("verbose", DisplayEnv::Verbose)];
        self.read("OMP_DISPLAY_ENV", "true, false or verbose", |text| keyword(text, &words)).unwrap_or_default()
    }
}
