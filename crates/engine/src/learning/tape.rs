//! One site's part in a recording: which setting it tries next, and the sums of what each has cost.

use std::sync::{Arc, Mutex};

use trimtab_space::Context;
use trimtab_space::model::{Door, Feature, Features, Setting};
use trimtab_space::recording::Sample;

use super::Extras;
use super::recorder::Recorder;
use super::turns::{Turn, turns};

/// After a change of setting, launches wake threads and move data for about this long, and are not counted.
const WARM_UP_NS: u64 = 300_000;
/// A launch that takes this long hardly feels its neighbours, so it need not keep to the slices.
const LONG_NS: u64 = 2_000_000;
/// A launch counts as stalled beyond this many times what is usual, and this much more.
const STALL: (u64, u64) = (4, 50_000);
/// Of many contexts, as on a large machine under a changing load, the first are kept.
const MOST_CELLS: usize = 256;
/// What varies within a cell.
const AVERAGED: [Feature; 5] =
    [Feature::Iterations, Feature::Phases, Feature::Runnable, Feature::Load1, Feature::Load5];

/// A count as models have it: for each microsecond.
pub fn rate(count: u64, ns: u64) -> f32 {
    1e3 * count as f32 / ns as f32
}

/// What decides which settings there are, and which launches may be compared.
#[derive(Clone, Copy, PartialEq)]
struct Situation {
    context: Context,
    members: u32,
    carriable: bool,
    is_warm: bool,
}

impl Situation {
    fn of(features: &Features) -> Situation {
        let (carriable, is_warm) = (features[Feature::Carriable] > 0.0, features[Feature::Warm] > 0.0);
        Situation { context: features.context(), members: features[Feature::Members] as u32, carriable, is_warm }
    }
}

struct Cell {
    situation: Situation,
    sample: Sample,
    sums: [f64; AVERAGED.len()],
}

/// What a tape has taken down. Whoever saves the recording reads it.
pub struct Reel {
    door: Door,
    site: String,
    module: String,
    extras: Extras,
    /// For each counter, its count and the nanoseconds in which it was counted.
    counts: Vec<(String, u64, u64)>,
    cells: Vec<Cell>,
}

impl Reel {
    pub fn new(door: Door, site: String, module: String, extras: Extras) -> Reel {
        Reel { door, site, module, extras, counts: Vec::new(), cells: Vec::new() }
    }

    pub fn samples(&self) -> Vec<Sample> {
        let rates = self.counts.iter().map(|(name, count, ns)| (name.clone(), rate(*count, *ns)));
        let extras: Extras = self.extras.iter().cloned().chain(rates).collect();
        let finish = |cell: &Cell| {
            let (site, module, extras) = (self.site.clone(), self.module.clone(), extras.clone());
            let mut sample = Sample { site, module, extras, ..cell.sample.clone() };
            for (feature, sum) in AVERAGED.into_iter().zip(cell.sums) {
                sample.features[feature] = (sum / sample.launches as f64) as f32;
            }
            sample.features.set_size(sample.features[Feature::Iterations], f32::NAN);
            sample
        };
        self.cells.iter().map(finish).collect()
    }

    fn position(&self, situation: Situation, setting: Setting, is_cold: bool) -> Option<usize> {
        let key = |cell: &Cell| (cell.situation, cell.sample.setting, cell.sample.is_cold);
        self.cells.iter().position(|cell| key(cell) == (situation, setting, is_cold))
    }

    fn add(&mut self, features: Features, setting: Setting, ns: u64, is_cold: bool) {
        let situation = Situation::of(&features);
        let at = self.position(situation, setting, is_cold).unwrap_or(self.cells.len());
        if at == self.cells.len() && at < MOST_CELLS {
            let (site, module, extras, launches, total_ns, calm_ns) = Default::default();
            let door = self.door;
            let sample = Sample { door, site, module, setting, is_cold, launches, total_ns, calm_ns, features, extras };
            self.cells.push(Cell { situation, sample, sums: Default::default() });
        }
        let Some(Cell { sample, sums, .. }) = self.cells.get_mut(at) else { return };
        let most_ns = sample.calm_ns.checked_div(sample.launches).map_or(ns, |usual| STALL.0 * usual + STALL.1);
        sample.launches += 1;
        sample.total_ns += ns;
        sample.calm_ns += ns.min(most_ns);
        sums.iter_mut().zip(AVERAGED).for_each(|(sum, feature)| *sum += f64::from(features[feature]));
    }
}

/// See the module's summary. It belongs to the thread that launches the site.
pub struct Tape {
    recorder: &'static Recorder,
    reel: Arc<Mutex<Reel>>,
    /// The turns in the latest situation, and whether any site then had an open schedule.
    turns: Option<((Situation, bool), Vec<Turn>)>,
    /// That of the turn that was last taken.
    is_misleading: bool,
    /// The shortest launch so far.
    least_ns: Option<u64>,
    /// What the open launch was planned with.
    planned: Option<(Features, Setting)>,
    /// The process that it is enrolled in.
    pid: u32,
}

impl Tape {
    pub(super) fn new(recorder: &'static Recorder, reel: Arc<Mutex<Reel>>) -> Tape {
        Tape {
            recorder,
            reel,
            turns: None,
            is_misleading: false,
            least_ns: None,
            planned: None,
            pid: std::process::id(),
        }
    }

    /// The setting to try now, if the recording explores.
    pub fn explore(&mut self, door: Door, features: &Features, now: u64) -> Option<Setting> {
        let recorder = Some(self.recorder).filter(|recorder| recorder.explores())?;
        let Some(least_ns) = self.least_ns else { return Some(recorder.first_setting(door, features)) };
        let (situation, is_open) = (Situation::of(features), recorder.has_open_schedules(features));
        self.turns.take_if(|(known, _)| *known != (situation, is_open));
        let (_, turns) = self.turns.get_or_insert_with(|| ((situation, is_open), turns(door, features, is_open)));
        let from = |turn: u64| turns.iter().copied().cycle().skip((turn % turns.len() as u64) as usize);
        if least_ns < LONG_NS {
            let turn = from(recorder.slice(now).index).next()?;
            self.is_misleading = turn.is_misleading;
            return Some(turn.setting);
        }
        let reel = self.reel.try_lock().ok()?;
        let launches =
            |setting: &Setting| reel.position(situation, *setting, false).map(|at| reel.cells[at].sample.launches);
        from(recorder.turn).take(turns.len()).map(|turn| turn.setting).min_by_key(launches)
    }

    /// The coming launch runs so.
    pub fn plan(&mut self, features: Features, setting: Setting) {
        self.planned = (!std::mem::take(&mut self.is_misleading)).then_some((features, setting));
    }

    /// Takes down the launch that was planned.
    pub fn note(&mut self, began: u64, ended: u64, phases: u64) {
        let Some((mut features, setting)) = self.planned.take() else { return };
        if self.pid != std::process::id() {
            self.enrol_in_child();
        }
        features[Feature::Phases] = phases.max(1) as f32;
        let (ns, is_cold) = (ended - began, self.least_ns.is_none());
        self.least_ns = Some(ns.min(self.least_ns.unwrap_or(ns)));
        let is_early = || began < self.recorder.slice(began).began + WARM_UP_NS;
        let is_warming_up = self.recorder.explores() && !is_cold && self.least_ns < Some(WARM_UP_NS) && is_early();
        if let Some(mut reel) = self.reel.try_lock().ok().filter(|_| !is_warming_up) {
            reel.add(features, setting, ns, is_cold);
        }
    }

    fn enrol_in_child(&mut self) {
        self.pid = std::process::id();
        let copy =
            |reel: &Reel| self.recorder.tape(reel.door, reel.site.clone(), reel.module.clone(), reel.extras.clone());
        if let Some(tape) = self.reel.try_lock().ok().and_then(|reel| copy(&reel)) {
            *self = tape;
        }
    }

    /// Takes down that a counter rose by `count` in `ns`.
    #[cfg(feature = "regions")]
    pub fn count(&mut self, name: String, count: u64, ns: u64) {
        let Ok(mut reel) = self.reel.try_lock() else { return };
        match reel.counts.iter_mut().find(|counter| counter.0 == name) {
            Some(counter) => (counter.1, counter.2) = (counter.1 + count, counter.2 + ns),
            None => reel.counts.push((name, count, ns.max(1))),
        }
    }
}
