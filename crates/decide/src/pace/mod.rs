//! The choice for one loop at one size: start from the model, watch the launches, and now and then try a neighbour.
//!
//! Unlike a team's members, a loop's iterations can be cut anywhere, so the work decides the threads, the schedule
//! and the chunk. Costs are kept for one item, since the launches of a size class differ in length.

mod model;
mod trial;

use trimtab_space::Context;
pub use trimtab_space::Grain;
use trimtab_space::model::{Features, Setting};

use crate::budget::Budget;
use crate::guide::Guide;
use crate::jitter::Jitter;
use crate::samples::Samples;
pub use model::{BURST_NS, Form, Pace, Plan, Variants};
use model::{Model, NEIGHBOURS, TINY_NS};
use trial::Trial;

/// Reading the clock costs little when it is done this far apart.
const SAMPLE_INTERVAL_NS: f64 = 25_000.0;
const MOST_UNOBSERVED: f64 = 127.0;
/// A full window of samples, or fewer where that would take longer than `WINDOW_NS`.
const WINDOW: u32 = 16;
const WINDOW_NS: f64 = 2e6;
/// On shared cores, a window or a trial must span a few time slices to be fair.
const SHARED_WINDOW_NS: f64 = 24e6;
/// The model is asked again when the cost has changed by this factor.
const DRIFT: f64 = 2.0;
/// A pace that is slower by this factor is clearly worse.
const CLEARLY: f64 = 1.2;
const SHUNNED_TURNS: u8 = 3;
/// What a parallel launch costs outside the time that is measured, and a serial one does not.
const PLANNING_NS: f64 = 60.0;
/// The rests between trials that changed nothing double from the first of these to the second.
const REST_NS: (u64, u64) = (125_000, 250_000_000);

/// What is known of the machine and the pool before a launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Surroundings {
    /// The cores, and the load on them.
    pub context: Context,
    /// Whether helpers are awake.
    pub is_warm: bool,
}

/// One timed launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Timing {
    /// How many items it had.
    pub len: usize,
    /// When it began, in nanoseconds on any steady clock.
    pub began: u64,
    /// When it ended.
    pub ended: u64,
    /// Whether another thread took part.
    pub was_helped: bool,
}

impl Timing {
    fn ns(&self) -> f64 {
        self.ended.saturating_sub(self.began).max(1) as f64 + if self.was_helped { PLANNING_NS } else { 0.0 }
    }

    fn cost(&self) -> f64 {
        self.ns() / self.len.max(1) as f64
    }
}

/// See the module's summary.
pub struct Pacer {
    model: Model,
    pace: Pace,
    /// The pace's cost in the last window, and when it was chosen. Zero until they are measured.
    cost: f64,
    chosen_at_cost: f64,
    /// The pace that this one beat, and its cost then.
    beaten: Option<(Pace, f64)>,
    /// The context before this one, and what had been settled on there.
    before: Option<(Context, Pace)>,
    window: Samples,
    window_size: u32,
    /// The last window would have changed the pace.
    was_slow: bool,
    /// Measurements have had their say on the number of threads, so the models are not asked again.
    is_corrected: bool,
    trial: Option<Box<Trial>>,
    next_trial: u64,
    rest_ns: u64,
    /// Rises through the neighbours, round after round.
    turn: usize,
    /// For each neighbour, how many of its turns it is to miss after losing badly.
    shunned: [u8; NEIGHBOURS],
    /// When the last observed launch ended, and how many launches were then let go unobserved.
    observed: (u64, u32),
    jitter: Jitter,
}

impl Pacer {
    /// For a loop of about `len` items that seems to take one thread `work_ns`.
    pub fn new(len: usize, work_ns: f64, variants: Variants) -> Pacer {
        Pacer {
            model: Model::new(len, work_ns, variants),
            pace: Pace::serial(variants.first_form()),
            cost: 0.0,
            chosen_at_cost: 0.0,
            beaten: None,
            before: None,
            window: Samples::default(),
            window_size: 1,
            was_slow: false,
            is_corrected: false,
            trial: None,
            next_trial: 0,
            rest_ns: REST_NS.0,
            turn: 0,
            shunned: [0; NEIGHBOURS],
            observed: (0, 0),
            jitter: Jitter::new(),
        }
    }

    /// Gives it a guide, unless it has one.
    pub fn guide_by(&mut self, guide: impl FnOnce() -> Guide) {
        self.model.guide.get_or_insert_with(|| Box::new(guide()));
    }

    /// What its guide knows of the coming launch, but for the work.
    pub fn features(&mut self) -> Option<Features> {
        self.model.features()
    }

    /// Runs the coming launch as a recording wants it.
    pub fn follow(&mut self, setting: Setting) {
        let pace = self.model.pace_of(setting, self.pace.tile);
        if pace != self.pace {
            self.switch_to(pace);
        }
    }

    fn is_frozen(&self) -> bool {
        self.model.guide.as_ref().is_some_and(|guide| guide.is_frozen())
    }

    /// Whether the loop is too short for the surroundings to matter.
    pub fn is_tiny(&self) -> bool {
        self.model.work_ns() < TINY_NS && self.plan().threads == 1
    }

    /// Takes in the surroundings. The next plan already suits them.
    pub fn adapt(&mut self, surroundings: Surroundings, budget: &mut Budget) {
        self.model.is_warm = surroundings.is_warm;
        let old = std::mem::replace(&mut self.model.context, surroundings.context);
        if old == surroundings.context {
            return;
        }
        if let Some(trial) = self.trial.take() {
            trial.settle(budget);
        }
        let is_settled = self.window_size > 2;
        let recalled = self.before.filter(|&(context, _)| context == surroundings.context && is_settled);
        self.before = is_settled.then_some((old, self.pace));
        let pace = match recalled {
            _ if self.is_frozen() => self.model.surest(self.pace.tile),
            Some((_, pace)) => pace,
            None if self.is_corrected => self.model.refitted(self.pace),
            None => self.model.advice(self.pace.tile).unwrap_or_else(|| self.model.refitted(self.pace)),
        };
        let beaten = self.beaten.filter(|_| pace == self.pace);
        self.adopt(pace);
        self.beaten = beaten.or(self.beaten);
        if recalled.is_none() {
            (self.rest_ns, self.next_trial, self.turn) = (REST_NS.0, 0, 0);
        } else {
            self.rest_ns = self.rest_ns.min(REST_NS.1 / 16);
        }
    }

    /// How the coming launches are to run.
    pub fn plan(&self) -> Plan {
        self.model.plan(self.coming())
    }

    /// The pace outside trials.
    pub fn pace(&self) -> Pace {
        self.pace
    }

    /// The pace of the coming launches.
    pub fn coming(&self) -> Pace {
        self.trial.as_ref().map_or(self.pace, |trial| trial.pace)
    }

    /// Takes in what the latest plan cost, and says how many launches may go unobserved.
    pub fn observe(&mut self, timing: Timing, budget: &mut Budget) -> u32 {
        let (then, unobserved) = self.observed;
        self.model.period_ns = timing.began.saturating_sub(then) as f64 / f64::from(unobserved + 1);
        self.model.len = timing.len.max(1) as f64;
        self.model.spent_ns += timing.ns() * f64::from(unobserved + 1);
        match self.trial.as_mut().map(|trial| trial.observe(timing)) {
            Some(Some(has_won)) => self.end_trial(has_won, timing.ended, budget),
            Some(None) => {}
            None => self.fill_window(timing, budget),
        }
        let is_watched = self.trial.is_some() || self.window_size < WINDOW || self.model.shares(self.pace);
        let launch_ns = if self.cost > 0.0 { self.cost * self.model.len } else { timing.ns() };
        let gap = if is_watched { 0 } else { (SAMPLE_INTERVAL_NS / launch_ns).min(MOST_UNOBSERVED) as u32 };
        self.observed = (timing.ended, gap / 2 + self.jitter.up_to(gap));
        self.observed.1
    }

    fn switch_to(&mut self, pace: Pace) {
        (self.pace, self.beaten, self.window) = (pace, None, Samples::default());
        if pace == Pace::serial(pace.form) {
            self.model.form = pace.form;
        }
        (self.cost, self.chosen_at_cost, self.shunned) = (0.0, 0.0, [0; NEIGHBOURS]);
    }

    /// Switches with no trial. Threads that turn out slower than the plain loop was are dropped again.
    fn adopt(&mut self, pace: Pace) {
        let (old, cost) = (self.pace, self.cost);
        self.switch_to(pace);
        if old.threads == 1 && pace.threads > 1 && cost > 0.0 && self.model.guide.is_some() && !self.is_frozen() {
            self.beaten = Some((old, cost)).filter(|_| !self.model.shares(pace));
            // A trial of one thread is to have the same code, or threads could take the credit for its wider vectors.
            self.model.form = Form::Apart;
        }
    }

    fn fill_window(&mut self, timing: Timing, budget: &mut Budget) {
        self.window.add(timing.cost());
        let spent_ns = self.window.total * self.model.len;
        let shares = self.model.shares(self.pace);
        let is_full = match shares && self.window_size > 2 {
            true => spent_ns >= SHARED_WINDOW_NS,
            false => self.window.count >= self.window_size || spent_ns >= WINDOW_NS,
        };
        if is_full {
            let window = std::mem::take(&mut self.window);
            // On shared cores the long launches are the price of sharing, and no accident.
            self.close_window(if shares { window } else { window.trimmed() }, timing.ended, budget);
        }
    }

    fn close_window(&mut self, window: Samples, now: u64, budget: &mut Budget) {
        let is_ramping = self.window_size <= 2;
        self.window_size = (2 * self.window_size).min(WINDOW);
        let cost = window.mean();
        if self.chosen_at_cost == 0.0 {
            self.chosen_at_cost = cost;
        }
        let has_drifted = !(1.0 / DRIFT..DRIFT).contains(&(cost / self.chosen_at_cost));
        let overtaken_by = self.beaten.filter(|&(_, beaten)| cost > 1.03 * beaten && !is_ramping);
        // One slow window is often the machine's hiccup.
        let is_slow = !is_ramping && (overtaken_by.is_some() || has_drifted && cost > self.chosen_at_cost);
        if !std::mem::replace(&mut self.was_slow, is_slow) && is_slow {
            return;
        }
        self.cost = cost;
        if let Some((pace, _)) = overtaken_by {
            // The trial was lucky, the machine has changed or the work has grown. Another trial will tell.
            self.switch_to(pace);
            self.is_corrected = true;
            return self.rest(now);
        }
        if is_ramping || has_drifted || self.pace.threads == 1 || self.is_frozen() {
            self.model.learn(self.pace, self.cost);
        }
        if is_ramping || has_drifted {
            let surest = self.model.surest(self.pace.tile);
            self.beaten = self.beaten.filter(|_| is_ramping);
            if surest != self.pace {
                self.adopt(surest);
            }
            (self.chosen_at_cost, self.before, self.shunned) = (self.cost, None, [0; NEIGHBOURS]);
            self.is_corrected = false;
            (self.rest_ns, self.turn) = ((self.rest_ns / 4).max(REST_NS.0), 0);
            self.next_trial = self.next_trial.min(now.saturating_add(self.rest_ns));
        } else if let Some(pace) = self.fresh_advice() {
            self.adopt(pace);
        } else if now >= self.next_trial && !self.is_frozen() {
            self.begin_trial(window, now, budget);
        }
    }

    /// Another number of threads, if the models advise one and no measurement stands against it.
    fn fresh_advice(&mut self) -> Option<Pace> {
        let Pace { threads, tile, .. } = self.pace;
        let advice = if self.is_frozen() { Some(self.model.surest(tile)) } else { None };
        advice.or_else(|| self.model.advice(tile).filter(|_| !self.is_corrected)).filter(|pace| pace.threads != threads)
    }

    fn begin_trial(&mut self, incumbent: Samples, now: u64, budget: &mut Budget) {
        let neighbours = self.model.neighbours(self.pace);
        let mut turns = self.turn..self.turn + NEIGHBOURS;
        let Some((turn, pace)) = turns.find_map(|turn| Some((turn, neighbours[turn % NEIGHBOURS]?))) else {
            return self.rest(now);
        };
        self.turn = turn;
        if let Some(left) = self.shunned[turn % NEIGHBOURS].checked_sub(1) {
            (self.shunned[turn % NEIGHBOURS], self.turn) = (left, turn + 1);
            return self.rest(now);
        }
        let shares = self.model.shares(pace);
        let mut trial =
            Trial::new(pace, incumbent, self.cost * self.model.len, shares, pace.threads > self.pace.threads);
        if self.model.shares(self.pace) {
            trial.doubt();
        }
        let worse = self.model.cost(pace) / self.model.cost(self.pace) - 1.0;
        // What the model expects to gain is not kept waiting by the losses of other loops.
        let is_promising = worse < -0.15 && self.turn < NEIGHBOURS;
        if is_promising || trial.reserve(worse, now, budget) {
            self.trial = Some(Box::new(trial));
        } else {
            // A dear trial must not stand in the way of a cheap one.
            self.turn += 1;
            self.rest(now);
        }
    }

    fn end_trial(&mut self, has_won: bool, now: u64, budget: &mut Budget) {
        let Some(trial) = self.trial.take() else { return };
        trial.settle(budget);
        self.is_corrected |= trial.pace.threads != self.pace.threads;
        if has_won {
            // A step to another number of threads may be worth repeating.
            self.turn += usize::from(trial.pace.threads == self.pace.threads);
            let beaten = (self.pace, self.cost);
            self.switch_to(trial.pace);
            (self.beaten, self.cost, self.chosen_at_cost) = (Some(beaten), trial.cost(), trial.cost());
            self.rest_ns = (self.rest_ns / 4).max(REST_NS.0);
            let is_outclassed = |pace: Option<Pace>| pace == Some(beaten.0) && beaten.1 > CLEARLY * trial.cost();
            self.shunned =
                self.model.neighbours(self.pace).map(|pace| if is_outclassed(pace) { SHUNNED_TURNS } else { 0 });
        } else {
            // More threads may have lost to a slow moment, and have the most to gain.
            let is_outclassed = trial.cost() > CLEARLY * self.cost && trial.pace.threads <= self.pace.threads;
            self.shunned[self.turn % NEIGHBOURS] = if is_outclassed { SHUNNED_TURNS } else { 0 };
            self.turn += 1;
        }
        self.rest(now);
    }

    fn rest(&mut self, now: u64) {
        self.next_trial = now.saturating_add(self.rest_ns);
        self.rest_ns = (2 * self.rest_ns).min(REST_NS.1);
    }
}
