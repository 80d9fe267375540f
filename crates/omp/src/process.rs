//! State that the whole process shares, and what `fork` and `exit` do to it.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering::*};

use trimtab_engine::Rules;
use trimtab_omp_env::{Complaint, Settings, WaitPolicy};
use trimtab_sense::machine::{self, CpuSet};

use crate::{loader, proof};

/// The environment and the CPUs, as they were when the first OpenMP runtime was loaded.
pub struct Startup {
    pub settings: Settings,
    pub complaints: Vec<Complaint>,
    pub cpus: CpuSet,
}

/// Rises whenever cached sites or crews may be stale: on `dlclose`, and in the child of a `fork`.
pub static EPOCH: AtomicU32 = AtomicU32::new(0);
/// How many forks lie between the first process and this one.
pub static FORKS: AtomicU32 = AtomicU32::new(0);

#[inline]
pub fn startup() -> &'static Startup {
    static STARTUP: OnceLock<Startup> = OnceLock::new();
    STARTUP.get_or_init(|| trimtab_pool::undisturbed(start))
}

#[inline]
pub fn settings() -> &'static Settings {
    &startup().settings
}

fn start() -> Startup {
    let cpus = machine::affinity(0).unwrap_or_else(|_| (0..machine::online_cpus()).collect());
    let lookup = |name: &str| std::env::var_os(name).map(|value| value.to_string_lossy().into_owned());
    let (settings, complaints) = Settings::parse(lookup, &cpus);
    // SAFETY: the handlers are plain functions, and this library is never unloaded.
    unsafe { libc::pthread_atfork(Some(before_fork), Some(after_fork), Some(in_child)) };
    Startup { settings, complaints, cpus }
}

/// What the user's settings leave to the engine.
pub fn rules() -> Rules {
    /// About what one round of libgomp's spin loop takes.
    const SPIN_NS: u64 = 20;
    let Startup { settings, cpus, .. } = startup();
    let by_policy = settings.wait_policy.map(|policy| match policy {
        WaitPolicy::Active => ("OMP_WAIT_POLICY", u64::MAX),
        WaitPolicy::Passive => ("OMP_WAIT_POLICY", 0),
    });
    let by_count = settings.spin_count.map(|count| ("GOMP_SPINCOUNT", count.saturating_mul(SPIN_NS)));
    Rules { awake_ns: by_count.or(by_policy), bound_to: (!settings.places.is_empty()).then(|| cpus.clone()) }
}

// Holding these locks across `fork` means that the child finds them free, and what they guard whole.
extern "C" fn before_fork() {
    trimtab_pool::keeping_errno(proof::hold_for_fork);
    loader::REGISTRY.hold();
}

extern "C" fn after_fork() {
    // SAFETY: `before_fork` took them on this thread.
    unsafe {
        loader::REGISTRY.let_go();
        proof::PROOFS.let_go();
    }
}

extern "C" fn in_child() {
    after_fork();
    FORKS.fetch_add(1, Relaxed);
    EPOCH.fetch_add(1, Relaxed);
    trimtab_engine::forget_parent();
}

#[used]
#[unsafe(link_section = ".fini_array")]
static AT_EXIT: extern "C" fn() = {
    extern "C" fn finish() {
        trimtab_engine::finish();
    }
    finish
};
