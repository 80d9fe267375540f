//! A loop's dealings with learning: its guide, its tape, and the features that the program has given it.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::Mutex;

use trimtab_decide::Guide;
use trimtab_decide::pace::{BURST_NS, Pacer, Timing};
use trimtab_space::model::{Door, Feature, Features};

use super::Loop;
use crate::learning::{Extras, Learning, Recorder, Tape};

/// Beyond this many combinations of features, further ones go unnamed.
const MOST_SCOPES: usize = 4096;

/// The features of each scope, by its salt. Nobody waits for this lock, whose holder a `fork` may have left behind.
static SCOPES: Mutex<BTreeMap<u64, Extras>> = Mutex::new(BTreeMap::new());

thread_local! {
    /// When this thread's last recorded launch ended.
    static LAST_END: Cell<u64> = const { Cell::new(0) };
}

/// A library reads no file unless a variable names it.
#[inline]
fn learning() -> &'static Learning {
    Learning::get(|| None)
}

#[inline]
pub fn recorder() -> Option<&'static Recorder> {
    learning().recorder.as_ref()
}

/// Says that the scope `salt` is the scope `outer` and one more feature, if a recording or a model wants to know.
#[inline]
pub fn name_feature(outer: u64, salt: u64, feature: impl FnOnce() -> (String, f32)) {
    if (recorder().is_some() || !learning().wanted_extras().is_empty())
        && let Ok(mut scopes) = SCOPES.try_lock()
        && !scopes.contains_key(&salt)
        && scopes.len() < MOST_SCOPES
    {
        let extras = scopes.get(&outer).into_iter().flatten().cloned().chain([feature()]).collect();
        scopes.insert(salt, extras);
    }
}

fn extras_of(of: &Loop) -> Extras {
    SCOPES.try_lock().ok().and_then(|scopes| scopes.get(&of.scope).cloned()).unwrap_or_default()
}

pub fn guide(of: &Loop) -> Guide {
    let mut features = Features::default();
    (features[Feature::OpenSchedule], features[Feature::Phases]) = (1.0, 1.0);
    let mut guide = learning().guide(Door::Loop, || of.place.to_string(), features);
    if !learning().wanted_extras().is_empty() {
        learning().fill(&mut guide.features, &extras_of(of));
    }
    guide
}

/// `None` unless the process is recorded.
pub fn tape(of: &Loop) -> Option<Box<Tape>> {
    let recorder = recorder()?;
    let extras = learning().extras.iter().cloned().chain(extras_of(of)).collect();
    recorder.tape(Door::Loop, of.place.to_string(), String::new(), extras).map(Box::new)
}

/// Gives a recording the last word on the launch that is about to begin.
pub fn plan(tape: &mut Tape, pacer: &mut Pacer, len: usize, now: u64) {
    let Some(mut features) = pacer.features() else { return };
    // Whether helpers are awake would depend on the setting that is being tried, so settings could not be compared.
    features[Feature::Warm] = ((now.saturating_sub(LAST_END.get()) as f64) < BURST_NS).into();
    features[Feature::Iterations] = len as f32;
    tape.explore(Door::Loop, &features, now).into_iter().for_each(|setting| pacer.follow(setting));
    tape.plan(features, pacer.coming().setting());
}

pub fn note(tape: &mut Tape, timing: Timing) {
    tape.note(timing.began, timing.ended, 1);
    recorder().into_iter().for_each(|recorder| recorder.save_if_due(timing.ended));
    LAST_END.set(timing.ended);
}
