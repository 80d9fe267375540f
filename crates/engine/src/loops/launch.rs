//! One launch of a loop that is not simply serial: its plan, its running, and what is learned from it.

use std::mem::ManuallyDrop;
use std::ops::Range;
use std::panic::Location;

use trimtab_decide::Budget;
use trimtab_decide::pace::{Form, Pacer, Plan, Timing, Variants};
use trimtab_pool::loops::{self, Body, Split};
use trimtab_pool::now_ns;

use super::lookout::{earn, is_worth_a_look, look_once, surroundings};
use super::sites::{Site, Tuning, key, size_class, with_sites};
use super::study;
use crate::learning::Tape;

/// A launch that takes less than this, with the reading of the clock, is too short to tell its forms apart.
const UNTIMEABLE_NS: f64 = 80.0;
/// A first launch runs alone for this long before it calls for help.
const PROBE_NS: u64 = 25_000;
/// The time of a shorter piece of it is mostly that of reading the clock.
const TELLING_PIECE_NS: u64 = 1_500;
/// No cold start makes one piece of it take this long.
const SURELY_SLOW_NS: u64 = 500_000;
/// What chunks are sized by where no item has been timed.
const ASSUMED_ITEM_NS: f64 = 5.0;
/// A first launch of fewer items than this, and than four for each core, does not wait to see how long one takes.
const FEW: usize = 32;

/// What is known of a loop before it runs.
#[derive(Clone, Copy)]
pub struct Loop {
    /// Tells its code and features from those of others.
    pub site: u64,
    /// Tells its features alone.
    pub scope: u64,
    /// Where it is called from.
    pub place: &'static Location<'static>,
    /// How many items it has.
    pub len: usize,
    /// What its code offers.
    pub variants: Variants,
}

/// See the module's summary.
pub struct Launch {
    of: Loop,
    plan: Plan,
    /// When it began, if it is observed.
    began: Option<u64>,
    /// The site is new, so the plan is made once the first items have been timed.
    is_probing: bool,
    was_helped: bool,
    /// A new site's part in a recording. A launch has no destructor, which every serial loop would have to look at.
    first: ManuallyDrop<Option<Box<Tape>>>,
}

impl Launch {
    /// A launch that follows `plan` and teaches nothing.
    pub fn pinned(of: Loop, plan: Plan) -> Launch {
        if plan.threads > 1 {
            // That sets how workers wait.
            look_once();
        }
        Launch { of, plan, began: None, is_probing: false, was_helped: false, first: Default::default() }
    }

    /// A launch that is planned from what its site has learned.
    pub fn tuned(of: Loop) -> Launch {
        let plan = Plan::serial(of.variants.first_form());
        let mut launch =
            Launch { of, plan, began: None, is_probing: false, was_helped: false, first: Default::default() };
        let is_observed = with_sites(|sites| {
            let Some((site, budget)) = sites.get(key(of.site, of.len)) else {
                (launch.is_probing, launch.plan) = (true, Plan::serial(Form::Apart));
                return true;
            };
            let is_observed = site.credit == 0;
            site.credit = site.credit.saturating_sub(1);
            if let Some(tuning) = &mut site.tuning {
                // A loop that pays for a look by itself has had one in its first launch.
                if is_observed && (!tuning.pacer.is_tiny() && is_worth_a_look(0) || tuning.tape.is_some()) {
                    tuning.replan(&of, now_ns(), budget);
                }
                launch.plan = tuning.plan;
            }
            is_observed
        });
        if launch.is_probing && study::recorder().is_some_and(|recorder| recorder.explores()) {
            // It may be the only launch, and is to run wholly in one setting.
            launch.plan_for(ASSUMED_ITEM_NS, now_ns());
            launch.is_probing = false;
        } else if launch.is_probing && of.len < FEW {
            let cores = surroundings(now_ns()).context.cores;
            if of.len < 4 * cores as usize {
                launch.plan = Plan::shared(cores.min(of.len as u32), 1);
                launch.is_probing = false;
            }
        }
        launch.began = is_observed.filter(|&is_observed| is_observed).map(|_| now_ns());
        launch
    }

    /// How it is to run. While it probes, that is serially.
    pub fn plan(&self) -> Plan {
        self.plan
    }

    /// Whether its plan may yet become a parallel one.
    pub fn is_probing(&self) -> bool {
        self.is_probing
    }

    /// Calls `body` on disjoint ranges that cover `0..units`, as [`loops::run`] does. A unit is `weight` items.
    pub fn run(&mut self, units: usize, weight: usize, body: &Body<'_>) {
        let Some(rest) = self.probe(units, weight, body).filter(|rest| !rest.is_empty()) else { return };
        let Plan { threads, chunk, least, lead, .. } = self.plan;
        if threads == 1 {
            body(rest);
            return;
        }
        let split = match weight {
            1 => Split { threads, chunk, least, lead },
            _ => Split { threads, chunk: chunk.div_ceil(weight), least: least.div_ceil(weight), lead: lead / weight },
        };
        self.was_helped |= loops::run(rest, split, body);
    }

    /// Runs longer and longer pieces until the loop has shown that it is worth planning. Returns the rest.
    fn probe(&mut self, units: usize, weight: usize, body: &Body<'_>) -> Option<Range<usize>> {
        let (mut done, mut step) = (0, 1usize);
        let Some(began) = self.began.filter(|_| self.is_probing) else { return Some(0..units) };
        let (mut before, mut earlier_item_ns) = (now_ns(), 0.0);
        while self.is_probing && done < units {
            let piece = step.min(units - done);
            body(done..done + piece).then_some(())?;
            let now = now_ns();
            let item_ns = (now - before) as f64 / (piece as f64 * weight as f64);
            // One slow piece may only have been cold, or interrupted.
            let believed_ns = if now - before >= SURELY_SLOW_NS { item_ns } else { item_ns.min(earlier_item_ns) };
            let left_ns = believed_ns * (units - done - piece) as f64 * weight as f64;
            let is_telling = now - began >= PROBE_NS && now - before >= TELLING_PIECE_NS;
            if is_telling && left_ns >= PROBE_NS as f64 && is_worth_a_look((now - began).min(left_ns as u64)) {
                self.plan_for(believed_ns, now);
            }
            if now - before < PROBE_NS || done > 0 {
                step = step.saturating_mul(4).min(units.div_ceil(16));
            }
            (done, before, earlier_item_ns) = (done + piece, now, item_ns);
        }
        Some(done..units)
    }

    /// The first items may be no guide to the rest, so a serial plan stays open to doubt, and chunks stay short.
    fn plan_for(&mut self, item_ns: f64, now: u64) {
        let tape = self.first.take().or_else(|| study::tape(&self.of));
        let mut tuning = Tuning::new(&self.of, item_ns * self.of.len as f64, tape);
        tuning.replan(&self.of, now, &mut Budget::new(now));
        let plan = tuning.plan;
        *self.first = tuning.tape;
        if plan.threads > 1 {
            let most = (self.of.len / (8 * plan.threads as usize)).max(1);
            self.plan = Plan { chunk: plan.chunk.min(most), least: plan.least.min(most), ..plan };
            self.is_probing = false;
        }
    }

    /// The loop is over. One that stopped at an error counts too, since for a search that is the usual end.
    pub fn end(&mut self) {
        let Some(began) = self.began else { return };
        let Loop { site, place, len, variants, .. } = self.of;
        let timing = Timing { len, began, ended: now_ns(), was_helped: self.was_helped };
        let ns = (timing.ended - began) as f64;
        with_sites(|sites| {
            let key = key(site, len);
            let Some((site, budget)) = sites.get(key) else {
                let work_ns = ns * if self.was_helped { f64::from(self.plan.threads) } else { 1.0 };
                let mut tape = self.first.take().or_else(|| study::tape(&self.of));
                tape.iter_mut().for_each(|tape| study::note(tape, timing));
                // A first launch is cold and cut in pieces, so only a long one is a guide.
                let long_ns = if self.is_probing { SURELY_SLOW_NS } else { 4 * PROBE_NS };
                let is_guide = ns > long_ns as f64 || tape.is_some();
                let tuning = is_guide.then(|| Tuning::new(&self.of, work_ns, tape));
                let plain = Some(variants.first_form());
                return sites.insert(key, Site { credit: 0, plain, size_class: size_class(len), place, tuning });
            };
            if site.tuning.is_none() && ns < UNTIMEABLE_NS {
                // With few items, one is likelier to stand for work of any size.
                site.credit = if len < FEW { 31 } else { 127 };
                return;
            }
            let tuning = site.tuning.get_or_insert_with(|| Tuning::new(&self.of, ns, None));
            site.credit = tuning.pacer.observe(timing, budget);
            if let Some(tape) = &mut tuning.tape {
                study::note(tape, timing);
                site.credit = 0;
            }
            earn((timing.ended - began) * u64::from(site.credit + 1));
            tuning.plan = tuning.pacer.plan();
            site.plain = tuning.plan.plain_form();
        });
    }
}

impl Tuning {
    fn new(of: &Loop, work_ns: f64, tape: Option<Box<Tape>>) -> Box<Tuning> {
        let pacer = Pacer::new(of.len, work_ns, of.variants);
        Box::new(Tuning { plan: Plan::serial(of.variants.first_form()), pacer, tape })
    }

    fn replan(&mut self, of: &Loop, now: u64, budget: &mut Budget) {
        self.pacer.guide_by(|| study::guide(of));
        self.pacer.adapt(surroundings(now), budget);
        self.tape.iter_mut().for_each(|tape| study::plan(tape, &mut self.pacer, of.len, now));
        self.plan = self.pacer.plan();
    }
}
