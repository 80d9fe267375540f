//! The one thread that runs no member. On each tick it rescues stalled teams, senses the load, samples the timeline and
//! saves records.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::Duration;

use trimtab_pool::{now_ns, spawn_thread, undisturbed};

use super::opener::Post;
use super::shared::{Engine, Policy, lock};
use super::watch::Watch;
use crate::conditions::Reading;
use crate::senses::Senses;

const TICK: Duration = Duration::from_millis(5);
/// After this long without a launch it stops ticking, and only looks once in a `DOZE`.
const QUIET_NS: u64 = 250_000_000;
const DOZE: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Sentinel {
    state: Mutex<State>,
    bell: Condvar,
    /// Held while the thread is started or ended.
    thread: Mutex<Option<libc::pthread_t>>,
    running: AtomicBool,
}

#[derive(Default)]
struct State {
    watches: Vec<Watch>,
    senses: Option<Senses>,
    quit: bool,
    /// The sentinel set the dozing flag, so if it is clear a launch has cleared it.
    was_dozing: bool,
}

impl Sentinel {
    #[inline]
    pub fn is_running(&self) -> bool {
        self.running.load(Relaxed)
    }

    /// Watches an opener, and if it is the first takes a look at the load.
    pub fn add(&self, engine: &Engine, policy: &Policy, post: Arc<Post>) {
        let now = now_ns();
        let mut state = lock(&self.state);
        state.watches.push(Watch::new(post, now));
        let State { watches, senses, .. } = &mut *state;
        if senses.is_none() {
            engine.conditions.publish(senses.insert(Senses::new(policy.rules.bound_to.clone())).sense(
                now,
                &watches[..],
                0,
            ));
        }
    }

    pub fn start(&'static self, engine: &'static Engine, policy: &'static Policy) {
        let mut thread = lock(&self.thread);
        if thread.is_none() {
            lock(&self.state).quit = false;
            *thread = without_signals(|| spawn_thread(None, 0, || undisturbed(|| self.run(engine, policy))).ok());
            self.running.store(thread.is_some(), Relaxed);
            engine.defer_first_save(now_ns());
        }
    }

    /// The last opener to go ends the thread and waits for it. Were the sentinel a process's last thread, it would
    /// run `exit` without the process's descriptors.
    pub fn remove(&self, post: &Arc<Post>) {
        let mut thread = lock(&self.thread);
        let mut state = lock(&self.state);
        state.watches.retain(|watch| !Arc::ptr_eq(&watch.post, post));
        if state.watches.is_empty()
            && let Some(thread) = thread.take()
        {
            state.quit = true;
            drop(state);
            self.running.store(false, Relaxed);
            self.bell.notify_one();
            // SAFETY: the thread is joinable, and is joined once.
            undisturbed(|| unsafe { libc::pthread_join(thread, std::ptr::null_mut()) });
        }
    }

    /// Ends the sentinel's rest, if it is resting. This takes no lock.
    pub fn ring(&self) {
        self.bell.notify_one();
    }

    pub fn wake(&self, engine: &Engine) -> Reading {
        let _state = lock(&self.state);
        engine.conditions.set_dozing(false);
        self.bell.notify_one();
        engine.conditions.read()
    }

    fn run(&self, engine: &Engine, policy: &Policy) {
        // SAFETY: the name is a C string. The thread gives up its view of the program's descriptors for an empty
        // table of its own, so that a program that closes and reopens descriptors never meets one of ours.
        unsafe {
            libc::prctl(libc::PR_SET_NAME, c"trimtab".as_ptr());
            if libc::syscall(libc::SYS_close_range, 0, u32::MAX, libc::CLOSE_RANGE_UNSHARE) != 0
                && libc::unshare(libc::CLONE_FILES) == 0
            {
                let open: Vec<i32> = std::fs::read_dir("/proc/thread-self/fd")
                    .into_iter()
                    .flatten()
                    .filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok())
                    .collect();
                open.into_iter().for_each(|descriptor| _ = libc::close(descriptor));
            }
        }
        // Under binding it would inherit one member's place, and interrupt that member alone.
        policy.rules.bound_to.iter().for_each(|cpus| _ = trimtab_sense::machine::set_affinity(0, cpus));
        let (mut rest, sampler) = (TICK / 4, Arc::clone(&engine.journal().sampler));
        loop {
            let mut state = lock(&self.state);
            if !state.quit && (rest != DOZE || engine.conditions.read().is_dozing()) {
                state = self.bell.wait_timeout(state, rest).unwrap_or_else(PoisonError::into_inner).0;
            }
            if state.quit {
                return lock(&sampler).look(now_ns(), &[], None);
            }
            let now = now_ns();
            let has_news;
            (rest, has_news) = tick(&mut state, engine, policy, now);
            let load = (!state.was_dozing).then(|| engine.conditions.read().context());
            lock(&sampler).look(now, &state.watches, load);
            drop(state);
            engine.save_last_if_wanted();
            if has_news {
                engine.save_if_due(now);
            }
        }
    }
}

/// Returns how long to rest, and whether the record may have changed.
fn tick(state: &mut State, engine: &Engine, policy: &Policy, now: u64) -> (Duration, bool) {
    let State { watches, senses, .. } = state;
    watches.iter_mut().for_each(|watch| watch.look(now));
    let quiet_ns = watches.iter().map(|watch| watch.quiet_ns(now)).min().unwrap_or(0);
    let before = engine.conditions.read();
    let was_woken = std::mem::take(&mut state.was_dozing) && !before.is_dozing();
    if quiet_ns >= QUIET_NS && !was_woken {
        // A launch may have just missed the flag, so the first rest after setting it is a short one.
        engine.conditions.set_dozing(true);
        state.was_dozing = true;
        let has_news = quiet_ns < 3 * DOZE.as_nanos() as u64 || watches.iter().any(Watch::is_open);
        return (if before.is_dozing() { DOZE } else { TICK }, has_news);
    }
    if let Some(senses) = senses {
        let context = senses.sense(now, &watches[..], 1);
        engine.conditions.publish(context);
        // A region without barriers is never reviewed, and would go on spinning.
        if context.free < before.context().free
            && context.free == 1
            && policy.rules.awake_ns.is_none()
            && policy.force.is_none()
        {
            watches.iter().for_each(|watch| watch.post.crew.stop_spinning());
        }
    }
    // Where many processes share few cores, their sentinels' ticks add up.
    (if engine.conditions.read().context().starved { 2 * TICK } else { TICK }, true)
}

/// A thread that is started inside `action` gets no signal.
fn without_signals<R>(action: impl FnOnce() -> R) -> R {
    // SAFETY: the sets are initialised by the calls that write them, and the mask is put back.
    unsafe {
        let (mut all, mut before) = (std::mem::zeroed(), std::mem::zeroed());
        libc::sigfillset(&mut all);
        libc::pthread_sigmask(libc::SIG_SETMASK, &all, &mut before);
        let result = action();
        libc::pthread_sigmask(libc::SIG_SETMASK, &before, std::ptr::null_mut());
        result
    }
}
