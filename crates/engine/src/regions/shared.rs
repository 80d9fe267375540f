//! The one engine of a process.

use std::ptr;
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU64, Ordering::*};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use trimtab_pool::{in_signal_handler, now_ns, undisturbed};
use trimtab_sense::machine::{self, Level};

use super::Rules;
use super::force::Force;
use super::journal::Journal;
use super::sentinel::Sentinel;
use crate::conditions::Conditions;
use crate::learning::{Learning, Recorder};

/// Saves are this far apart at first, and twice as far each time up to the second figure.
const SAVE_REST_NS: (u64, u64) = (100_000_000, 2_000_000_000);

/// What holds for every launch.
pub struct Policy {
    pub rules: Rules,
    pub force: Option<Force>,
    /// The team may span memory nodes, where first touch places pages.
    pub spans_nodes: bool,
}

pub struct Engine {
    pub conditions: Conditions,
    pub sentinel: Sentinel,
    policy: OnceLock<Policy>,
    journal: Mutex<Journal>,
    /// Held while files are written, so that a late save cannot replace the final one. It holds the last rest.
    saving: Mutex<u64>,
    next_save: AtomicU64,
    wants_last_save: AtomicBool,
    pid: u32,
}

static ENGINE: AtomicPtr<Engine> = AtomicPtr::new(ptr::null_mut());

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Engine {
    fn existing() -> Option<&'static Engine> {
        // SAFETY: an engine is never freed.
        unsafe { ENGINE.load(Acquire).as_ref() }
    }

    pub fn get() -> &'static Engine {
        Engine::existing().unwrap_or_else(|| {
            let new = Box::leak(Box::new(Engine {
                conditions: Conditions::new(),
                sentinel: Sentinel::default(),
                policy: OnceLock::new(),
                journal: Mutex::new(Journal::new()),
                saving: Mutex::new(0),
                next_save: AtomicU64::new(0),
                wants_last_save: AtomicBool::new(false),
                pid: std::process::id(),
            }));
            let _ = ENGINE.compare_exchange(ptr::null_mut(), new, AcqRel, Acquire);
            Engine::get()
        })
    }

    pub fn is_current(&self) -> bool {
        ptr::eq(self, ENGINE.load(Acquire))
    }

    pub fn journal(&self) -> MutexGuard<'_, Journal> {
        lock(&self.journal)
    }

    pub fn policy(&self, rules: fn() -> Rules) -> &Policy {
        self.policy.get_or_init(|| {
            let (rules, mut journal) = (rules(), self.journal());
            let cpus = rules.bound_to.clone().or_else(|| machine::affinity(0).ok()).unwrap_or_default();
            journal.set_cpus(&cpus);
            let force = Force::parse(&std::env::var("TRIMTAB_FORCE").unwrap_or_default()).unwrap_or_else(|expected| {
                use std::io::Write;
                let _ = writeln!(std::io::stderr(), "trimtab: TRIMTAB_FORCE is ignored: {expected}");
                None
            });
            let may_cross = std::env::var_os("TRIMTAB_ACROSS_NODES").is_some_and(|value| value == "1");
            let spans_nodes = !may_cross && machine::groups(Level::Node, &cpus).len() > 1;
            let limits = [
                rules.awake_ns.map(|(variable, _)| format!("{variable} fixes how threads wait.")),
                rules.bound_to.as_ref().map(|_| {
                    "Members are bound by OMP_PROC_BIND, OMP_PLACES or GOMP_CPU_AFFINITY, so they are carried only \
                     while their places are contended."
                        .into()
                }),
                spans_nodes.then(|| {
                    "The CPUs span memory nodes, so no member is carried. TRIMTAB_ACROSS_NODES=1 allows it.".into()
                }),
                force.map(|_| "TRIMTAB_FORCE fixes the choices.".into()),
            ];
            limits.into_iter().flatten().for_each(|limit| journal.limit(limit));
            Policy { rules, force, spans_nodes }
        })
    }

    /// Saves the record and the profile if it is time to.
    pub fn save_if_due(&self, now: u64) {
        if now < self.next_save.load(Relaxed) {
            return;
        }
        let Ok(mut rest) = self.saving.try_lock() else { return };
        Learning::recorder().into_iter().for_each(|recorder| recorder.save_if_due(now));
        let is_first = *rest == 0;
        *rest = (2 * *rest).clamp(SAVE_REST_NS.0, SAVE_REST_NS.1);
        let snapshot = self.journal().snapshot(false);
        snapshot.into_iter().for_each(|snapshot| snapshot.save(is_first));
        // A slow file system must not take more than a hundredth of the time.
        self.next_save.store(now + (*rest).max(100 * (now_ns() - now)), Relaxed);
    }

    fn save_last(&self) {
        let rest = lock(&self.saving);
        Learning::recorder().into_iter().for_each(Recorder::save);
        let snapshot = self.journal().snapshot(true);
        snapshot.into_iter().for_each(|snapshot| snapshot.save(*rest == 0));
    }

    /// The sentinel makes the last save for a thread that cannot.
    pub fn save_last_if_wanted(&self) {
        if self.wants_last_save.load(Acquire) {
            self.save_last();
            self.wants_last_save.store(false, Release);
        }
    }

    /// Puts the first save off, so that a short process writes only at its exit.
    pub fn defer_first_save(&self, now: u64) {
        let _ = self.next_save.compare_exchange(0, now + SAVE_REST_NS.0 / 4, Relaxed, Relaxed);
    }
}

/// Adds a sentence to the report.
pub fn note(sentence: String) {
    undisturbed(|| Engine::get().journal().note(sentence));
}

/// Called in the child of a `fork`, where the parent's threads are gone and its records are not ours.
pub fn forget_parent() {
    ENGINE.store(ptr::null_mut(), Release);
}

/// Saves the final record.
pub fn finish() {
    // A child of `vfork` or of a raw `clone` has not been told that it is one.
    let Some(engine) = Engine::existing().filter(|engine| engine.pid == std::process::id()) else { return };
    undisturbed(|| {
        // A handler that calls `exit` may have interrupted `malloc`, or the holder of one of our locks.
        if !in_signal_handler() {
            return engine.save_last();
        }
        engine.wants_last_save.store(true, Release);
        engine.sentinel.ring();
        for _ in (0..200).take_while(|_| engine.sentinel.is_running() && engine.wants_last_save.load(Acquire)) {
            std::thread::sleep(Duration::from_millis(1));
        }
    });
}
