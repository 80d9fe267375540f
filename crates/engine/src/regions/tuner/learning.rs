//! What a tuner tells its guide, the report and a recording, and how a recording overrules it.

use trimtab_decide::{Choice, permitted};
use trimtab_space::model::{Door, Feature, Setting};
use trimtab_space::{Context, Space, Why};

use super::{Cold, Tuner};
use crate::regions::stats::Timed;
use crate::regions::{Opener, study};

/// A recording has to see one thread finish a long phase, and is not to take that for a stall.
const EXPLORED_PHASE_NS: u64 = 50_000_000;

impl Tuner {
    /// Tells the report and the recording what an undisturbed launch, or stretch of one, has cost.
    pub(super) fn note_cost(&mut self, phase: u64, now: u64) {
        let (began @ 1.., first_phase) = self.began else { return };
        let Cold { timed, tape, .. } = &mut *self.cold;
        timed.add(Timed { launches: 1, iterations: self.size.0.unwrap_or(0), ns: now - began, ..*timed });
        tape.iter_mut().for_each(|tape| tape.note(began, now, phase - first_phase));
    }

    pub(super) fn note_counts(&mut self, ns: u64) {
        let Cold { counter, tape, chooser, .. } = &mut *self.cold;
        let Some(counts) = counter.as_mut().and_then(|counter| counter.stop(ns)) else { return };
        chooser.guide().into_iter().for_each(|guide| study::learning().fill(&mut guide.features, &counts.rates()));
        if let Some(tape) = tape {
            counts.rises.into_iter().for_each(|(name, rise)| tape.count(name, rise, counts.ns));
        }
    }

    pub(super) fn brief_guide(&mut self) {
        if let Some(guide) = self.cold.chooser.guide() {
            guide.features[Feature::Iterations] = self.size.feature();
        }
    }

    /// The chooser's choice, unless `TRIMTAB_FORCE` or a recording overrules it.
    pub(super) fn choose(&mut self, opener: &Opener, space: Space, context: Context, now: u64) -> Choice {
        let mut choice = self.cold.chooser.choose();
        if let Some(force) = opener.policy.force {
            (choice.config, choice.why) = (force.apply(choice.config, space, context.free), Why::Forced);
        }
        if self.is_recorded() {
            self.brief_guide();
        }
        if let Cold { chooser, tape: Some(tape), .. } = &mut *self.cold
            && let Some(guide) = chooser.guide()
        {
            let features = guide.describe(space, context, f64::NAN);
            let explored = tape.explore(Door::Region, &features, now).filter(|_| choice.why != Why::Forced);
            if let Some((config, grain)) =
                explored.and_then(|it| Some((permitted(it.config, space, context)?, it.grain)))
            {
                choice = Choice { config, grain, why: Why::Explored, ..choice };
                self.expected_ns = self.expected_ns.max(EXPLORED_PHASE_NS);
            }
            let is_open = features[Feature::OpenSchedule] > 0.0;
            tape.plan(features, Setting::new(choice.config, choice.grain, is_open));
            choice.unobserved = 0;
        }
        choice
    }
}
