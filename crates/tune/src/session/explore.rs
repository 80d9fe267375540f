//! Tries what the search asks for, with the baseline in between, until the budget or the space is used up.

use std::collections::HashSet;

use trimtab_search::{Ask, Past, Search, Setup};
use trimtab_space::params::{Config, Outcome};

use super::bench::{Bench, Halt};
use super::confirm;
use super::findings::Stop;
use super::record::Stage;

/// How many trials lie between controls: the fewest, and the most where trials are much quicker than the baseline.
const CONTROL_EVERY: usize = 4;
const CONTROL_AT_LEAST_EVERY: usize = 16;
/// The most of a budget in time that is set aside for confirming.
const MOST_RESERVE: f64 = 0.5;

struct Explorer<'b, 'a> {
    bench: &'b mut Bench<'a>,
    search: Box<dyn Search>,
    /// Ordered, and not yet told to the search.
    pending: HashSet<Config>,
    since_control: usize,
    rejections_at_recheck: usize,
}

pub fn explore(bench: &mut Bench, history: Vec<Past>) -> Result<Stop, Halt> {
    let plan = bench.plan;
    if bench.ledger.baseline(0).is_none() {
        bench.get_ready()?;
    }
    let start = plan.baseline_is_candidate.then(|| plan.baseline.clone());
    let setup = Setup { space: plan.space.clone(), seed: plan.seed, objectives: plan.aims.len(), start, history };
    let search = plan.method.start(setup);
    let mut explorer = Explorer { bench, search, pending: HashSet::new(), since_control: 0, rejections_at_recheck: 0 };
    explorer.run()
}

impl Explorer<'_, '_> {
    fn run(&mut self) -> Result<Stop, Halt> {
        let is_closed = self.was_closed();
        let begun: Vec<_> = self.bench.ledger.trials().map(|trial| (trial.place, trial.is_complete())).collect();
        for (place, is_complete) in begun {
            if !is_complete && !is_closed {
                self.bench.get_ready()?;
            }
            if is_complete || !is_closed {
                self.take_up(place);
            }
        }
        let mut stop = is_closed.then_some(Stop::Budget);
        loop {
            while stop.is_none() && self.bench.has_room() {
                if self.is_spent() {
                    stop = Some(Stop::Budget);
                    break;
                }
                match self.search.ask() {
                    Ask::Try(config) => self.try_config(config)?,
                    Ask::Wait if !self.bench.is_idle() => break,
                    Ask::Wait | Ask::Done => stop = Some(Stop::NothingLeft),
                }
            }
            if let Some(stop) = stop.filter(|_| self.bench.is_idle()) {
                if self.bench.unverified == 0 {
                    return Ok(stop);
                }
                self.bench.order_recheck();
            }
            for place in self.bench.step()? {
                let evaluation = &self.bench.ledger.evaluations[place];
                let is_on_its_way = !evaluation.is_complete() && self.pending.contains(&evaluation.config);
                if evaluation.stage == Stage::Search && !is_on_its_way {
                    self.take_up(place);
                }
            }
        }
    }

    /// Whether an earlier sitting, with as much time, had already turned to confirming.
    fn was_closed(&self) -> bool {
        let (ledger, time) = (&self.bench.ledger, self.bench.plan.time.map(|time| time.as_secs_f64()));
        let confirming = ledger.evaluations.iter().filter(|again| again.stage.after() == Some(ledger.trials().len()));
        let mut runs = confirming.flat_map(|again| again.runs.iter().flatten());
        time.is_some() && self.bench.plan.trials.is_none() && runs.any(|run| run.details.budget >= time)
    }

    /// Tells the search of a trial, or orders the rest of it.
    fn take_up(&mut self, place: usize) {
        let ledger = &self.bench.ledger;
        let (trial, config) = (&ledger.evaluations[place], ledger.evaluations[place].config.clone());
        if !trial.is_complete() {
            self.bench.order(trial.stage, &config);
            self.pending.insert(config);
            return;
        }
        let outcome = ledger.outcome(trial);
        self.search.tell(&config, &outcome);
        self.pending.remove(&config);
        if let Outcome::Costs(costs) = outcome
            && self.bench.leader.is_none_or(|(_, best)| costs[0] < best)
        {
            self.bench.leader = Some((place, costs[0]));
        }
    }

    fn is_spent(&self) -> bool {
        let (bench, ledger) = (&*self.bench, &self.bench.ledger);
        let unseen = self.pending.iter().filter(|config| ledger.find(Stage::Search, config).is_none()).count();
        let trials = ledger.trials().len() + unseen;
        if bench.plan.trials.is_some_and(|most| trials as u64 >= most) {
            return true;
        }
        bench.plan.time.is_some_and(|time| {
            let reserve = confirm::expected_seconds(bench).min(MOST_RESERVE * time.as_secs_f64());
            bench.time_left() < reserve + self.recent_seconds(CONTROL_EVERY) / CONTROL_EVERY as f64
        })
    }

    fn recent_seconds(&self, trials: usize) -> f64 {
        self.bench.ledger.trials().rev().take(trials).map(|trial| trial.took()).sum()
    }

    fn try_config(&mut self, config: Config) -> Result<(), Halt> {
        self.bench.get_ready()?;
        if self.is_control_due() {
            self.bench.order_control();
            self.since_control = 0;
        } else if self.bench.unverified > 0 && self.bench.rejections > 2 * self.rejections_at_recheck {
            // Ever more rarely, since most rejections are right.
            self.bench.order_recheck();
            self.rejections_at_recheck = self.bench.rejections;
        }
        self.bench.order(Stage::Search, &config);
        self.pending.insert(config);
        self.since_control += 1;
        Ok(())
    }

    fn is_control_due(&self) -> bool {
        let ledger = &self.bench.ledger;
        let control_seconds = ledger.controls().last().map_or(0.0, |control| control.took());
        let is_affordable = || self.recent_seconds(self.since_control) >= 2.0 * control_seconds;
        self.since_control >= CONTROL_EVERY
            && (self.since_control >= CONTROL_AT_LEAST_EVERY || is_affordable())
            && !ledger.all_repeat()
    }
}
