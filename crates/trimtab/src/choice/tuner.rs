//! The choosers of one choice, one for each context, shared between threads.

use super::context::{Likeness, key};
use super::pace::{self, EVERY_SCOPE, RAREST};
use super::slots::{CONTEXTS, Lookup, SHARED, Slots};
use crate::Feature;
use std::sync::{Mutex, MutexGuard, PoisonError, TryLockError};
use trimtab_decide::lattice::{Chooser, Point, Shape};

/// One in 2 to this power of the timed scopes of contexts without a slot wins its context one. Frequent contexts soon
/// get in, and a stream of ones that never return displaces few.
const ADMISSION_RARITY: u32 = 7;

pub struct Tuner {
    pub name: Box<str>,
    clock: fn() -> u64,
    slots: Slots,
    state: Box<Apart<Mutex<State>>>,
}

/// Keeps the lock off the cache lines that every scope reads.
#[repr(align(128))]
struct Apart<T>(T);

struct State {
    shape: Shape,
    /// By slot.
    contexts: Vec<Option<Box<Context>>>,
    /// Counts timed scopes, to order the contexts by use.
    ticks: u64,
    last_ended_ns: u64,
}

struct Context {
    likeness: Likeness,
    chooser: Chooser,
    born: u64,
    used: u64,
    /// How rarely its scopes are timed whenever the chooser only watches.
    rarity: pace::Rarity,
}

/// A scope that is being timed.
#[derive(Clone, Copy)]
pub struct Trial {
    slot: usize,
    born: u64,
    point: Point,
    began_ns: u64,
}

pub enum Outcome {
    Timed { work: f64 },
    Reported { cost: f64 },
    Abandoned,
}

impl Tuner {
    pub fn new(name: &str, shape: Shape, clock: fn() -> u64) -> Tuner {
        let contexts = (0..=CONTEXTS).map(|_| None).collect();
        let mut state = State { shape, contexts, ticks: 0, last_ended_ns: 0 };
        state.admit(SHARED, Likeness::default(), Point(0));
        Tuner { name: name.into(), clock, slots: Slots::new(), state: Box::new(Apart(Mutex::new(state))) }
    }

    #[inline]
    pub fn begin(&self, features: &[Feature]) -> (Point, Option<Trial>) {
        let key = key(features);
        let slot = match self.slots.find(key) {
            Lookup::Found(index) => self.slots.at(index),
            Lookup::Full => self.slots.at(SHARED),
            Lookup::Vacant(_) => return self.begin_trial(self.lock(), key, features),
        };
        if pace::is_drawn(slot.rarity()) { self.try_trial(key, features, slot.best()) } else { (slot.best(), None) }
    }

    /// Runs `best` untimed rather than wait for another thread.
    #[cold]
    fn try_trial(&self, key: u64, features: &[Feature], best: Point) -> (Point, Option<Trial>) {
        match self.state.0.try_lock() {
            Ok(state) => self.begin_trial(state, key, features),
            Err(TryLockError::Poisoned(state)) => self.begin_trial(state.into_inner(), key, features),
            Err(TryLockError::WouldBlock) => (best, None),
        }
    }

    #[cold]
    fn begin_trial(&self, mut state: MutexGuard<State>, key: u64, features: &[Feature]) -> (Point, Option<Trial>) {
        state.ticks += 1;
        let slot = match self.slots.find(key) {
            Lookup::Found(slot) => slot,
            Lookup::Vacant(slot) => self.assign(&mut state, slot, key, features),
            Lookup::Full if pace::is_drawn(ADMISSION_RARITY) => {
                let oldest = Slots::window(key).min_by_key(|&slot| state.context(slot).used);
                self.assign(&mut state, oldest.expect("a window is not empty"), key, features)
            }
            Lookup::Full => SHARED,
        };
        let ticks = state.ticks;
        let context = state.context(slot);
        context.used = ticks;
        let (point, born) = (context.chooser.ask(), context.born);
        drop(state);
        (point, Some(Trial { slot, born, point, began_ns: (self.clock)() }))
    }

    fn assign(&self, state: &mut State, slot: usize, key: u64, features: &[Feature]) -> usize {
        let likeness = Likeness::new(features);
        let start = state.best_of_nearest(&likeness);
        state.admit(slot, likeness, start);
        self.slots.at(slot).assign(key, start);
        slot
    }

    #[cold]
    pub fn end(&self, trial: Trial, outcome: Outcome) {
        let now = (self.clock)();
        let scope_ns = now.saturating_sub(trial.began_ns);
        let mut state = self.lock();
        let State { shape, contexts, last_ended_ns, .. } = &mut *state;
        // The context may have been displaced, or started anew by a pin.
        let Some(context) = contexts[trial.slot].as_mut().filter(|context| context.born == trial.born) else { return };
        let slot = self.slots.at(trial.slot);
        let has_clock = now > 0;
        match outcome {
            Outcome::Timed { .. } if !has_clock => return slot.publish(context.chooser.best(), RAREST),
            // No finished scope would ever interrupt a count of abandoned ones.
            Outcome::Abandoned if !has_clock && slot.rarity() == RAREST => return,
            // A coarse clock may show no time at all.
            Outcome::Timed { work } => context.chooser.tell(shape, trial.point, scope_ns.max(1) as f64 / work),
            Outcome::Reported { cost } => context.chooser.tell(shape, trial.point, cost),
            Outcome::Abandoned => context.chooser.abandon(shape, trial.point),
        }
        if has_clock && slot.rarity() == context.rarity && context.chooser.is_watching() {
            context.rarity = pace::adjust(context.rarity, scope_ns, now.saturating_sub(*last_ended_ns));
        }
        *last_ended_ns = now;
        let rarity = match context.chooser.is_watching() {
            true if shape.leaves_a_choice() => context.rarity,
            true => RAREST,
            false => EVERY_SCOPE,
        };
        slot.publish(context.chooser.best(), rarity);
    }

    pub fn best(&self, features: &[Feature]) -> Point {
        match self.slots.find(key(features)) {
            Lookup::Found(slot) => self.slots.at(slot).best(),
            Lookup::Full => self.slots.at(SHARED).best(),
            Lookup::Vacant(_) => self.lock().best_of_nearest(&Likeness::new(features)),
        }
    }

    /// Pins or frees axes. Every context then searches again from where it was.
    pub fn pin(&self, pins: impl IntoIterator<Item = (usize, Option<u64>)>) {
        let mut state = self.lock();
        pins.into_iter().for_each(|(axis, position)| state.shape.pin(axis, position));
        state.ticks += 1;
        for slot in 0..=CONTEXTS {
            if let Some(old) = state.contexts[slot].take() {
                let start = state.shape.conform(old.chooser.best());
                state.admit(slot, old.likeness, start);
                self.slots.at(slot).publish(start, EVERY_SCOPE);
            }
        }
    }

    /// No code of the program's runs under the lock, and a panic of ours must not spread to its other threads.
    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    fn context(&mut self, slot: usize) -> &mut Context {
        self.contexts[slot].as_mut().expect("a slot with a key has a context")
    }

    fn admit(&mut self, slot: usize, likeness: Likeness, start: Point) {
        let (chooser, now) = (Chooser::new(&self.shape, start), self.ticks);
        self.contexts[slot] = Some(Box::new(Context { likeness, chooser, born: now, used: now, rarity: EVERY_SCOPE }));
    }

    /// Prefers contexts that have learned something, then similar ones, then recent ones.
    fn best_of_nearest(&self, likeness: &Likeness) -> Point {
        let rank = |context: &&Context| {
            (!context.chooser.has_searched(), context.likeness.distance(likeness), std::cmp::Reverse(context.used))
        };
        let nearest = self.contexts.iter().filter_map(Option::as_deref).min_by_key(rank);
        nearest.expect("the shared context always exists").chooser.best()
    }
}
