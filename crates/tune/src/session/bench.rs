//! Runs the evaluations that are wanted, judges each run and stores it.

use std::collections::{HashMap, VecDeque};
use std::time::Duration;

use anyhow::anyhow;
use trimtab_space::params::{Config, Outcome};
use trimtab_store::Trial;

use super::ledger::{Evaluation, Ledger};
use super::limit::Limit;
use super::plan::{Host, Plan, Subject};
use super::progress::Progress;
use super::record::{Cause, Coverage, Details, Phase, Stage};
use super::watch::Watch;
use crate::job::{End, Executor, Ran};

/// How soon an interruption is seen.
const PATIENCE: Duration = Duration::from_millis(100);
/// Something other than the configs is wrong when the baseline fails this often in a row.
const MOST_BASELINE_FAILURES: usize = 3;

/// Why a session cannot go on.
pub enum Halt {
    Interrupted,
    OutOfTime,
    Error(anyhow::Error),
}

impl From<anyhow::Error> for Halt {
    fn from(error: anyhow::Error) -> Halt {
        Halt::Error(error)
    }
}

struct Order {
    stage: Stage,
    config: Config,
    input: usize,
}

struct Running {
    order: Order,
    since: f64,
    limit: Limit,
}

pub struct Bench<'a> {
    pub plan: &'a Plan,
    pub ledger: Ledger<'a>,
    pub phase: Phase,
    /// The place and the steadied first cost of the best evaluation so far.
    pub leader: Option<(usize, f64)>,
    /// How many runs the output check has rejected, and how many of them since the baseline last ran.
    pub rejections: usize,
    pub unverified: usize,
    subject: &'a dyn Subject,
    executor: &'a mut dyn Executor,
    host: &'a mut dyn Host,
    watches: Vec<Watch>,
    queue: VecDeque<Order>,
    running: HashMap<u64, Running>,
    next_id: u64,
    next_control: usize,
    sitting: usize,
    spent_before: f64,
    is_ready: bool,
    baseline_failures: usize,
}

impl<'a> Bench<'a> {
    pub fn new(
        plan: &'a Plan,
        subject: &'a dyn Subject,
        executor: &'a mut dyn Executor,
        host: &'a mut dyn Host,
        done: Vec<Trial>,
    ) -> Bench<'a> {
        let mut ledger = Ledger::new(plan);
        let next_id = done.len() as u64;
        ledger.restore(done);
        let numbers = ledger.evaluations.iter().map(|evaluation| match evaluation.stage {
            Stage::Control { number } | Stage::Recheck { number } => number.saturating_add(1),
            _ => 0,
        });
        Bench {
            plan,
            phase: Phase::Search,
            leader: None,
            rejections: 0,
            unverified: 0,
            subject,
            executor,
            host,
            watches: plan.inputs.iter().filter_map(|_| plan.tolerance.map(Watch::new)).collect(),
            queue: VecDeque::new(),
            running: HashMap::new(),
            next_id,
            next_control: numbers.max().unwrap_or(0),
            sitting: ledger.sittings,
            spent_before: ledger.spent,
            is_ready: false,
            baseline_failures: 0,
            ledger,
        }
    }

    pub fn slots(&self) -> usize {
        self.executor.slots().max(1)
    }

    pub fn has_room(&self) -> bool {
        self.queue.len() + self.running.len() < self.slots()
    }

    pub fn is_idle(&self) -> bool {
        self.queue.is_empty() && self.running.is_empty()
    }

    pub fn spent(&self) -> f64 {
        self.spent_before + self.host.elapsed().as_secs_f64()
    }

    /// The seconds left of a budget in time; without one, infinity.
    pub fn time_left(&self) -> f64 {
        self.plan.time.map_or(f64::INFINITY, |time| time.as_secs_f64() - self.spent())
    }

    /// Runs the baseline, once in a sitting and before all else, for the machine's present speed and the output check.
    pub fn get_ready(&mut self) -> Result<(), Halt> {
        if std::mem::replace(&mut self.is_ready, true) {
            return Ok(());
        }
        let phase = std::mem::replace(&mut self.phase, Phase::Baseline);
        // Alone, so that a mistake in the command costs one run.
        let first = Stage::Control { number: 0 };
        match self.ledger.find(first, &self.plan.baseline) {
            Some(begun) if !begun.is_complete() => self.order(first, &self.plan.baseline),
            _ => self.order_control(),
        }
        self.drain()?;
        for _ in 0..if self.sitting == 0 { 2 } else { 1 } {
            // Learning the baseline must leave a short budget some time for trials.
            let took = self.ledger.controls().last().map_or(0.0, Evaluation::took);
            if self.queue.is_empty() || self.time_left() > 8.0 * took {
                self.order_control();
            }
        }
        self.drain()?;
        self.phase = phase;
        Ok(())
    }

    pub fn order_control(&mut self) {
        self.next_control += 1;
        self.order(Stage::Control { number: self.next_control - 1 }, &self.plan.baseline);
    }

    pub fn order_recheck(&mut self) {
        self.next_control += 1;
        self.order(Stage::Recheck { number: self.next_control - 1 }, &self.plan.baseline);
    }

    /// Queues the runs that an evaluation still lacks, unless they are under way.
    pub fn order(&mut self, stage: Stage, config: &Config) {
        let begun = self.ledger.find(stage, config);
        let lacks = |&input: &usize| begun.is_none_or(|begun| begun.runs[input].is_none() && !begun.is_complete());
        let under_way = self.queue.iter().chain(self.running.values().map(|running| &running.order));
        let ordered: Vec<_> = under_way
            .filter(|order| (order.stage, &order.config) == (stage, config))
            .map(|order| order.input)
            .collect();
        let inputs = (0..self.plan.inputs.len()).filter(lacks).filter(|input| !ordered.contains(input));
        self.queue.extend(inputs.map(|input| Order { stage, config: config.clone(), input }));
    }

    /// Whether the ledger has all of an evaluation.
    pub fn has(&self, stage: Stage, config: &Config) -> bool {
        self.ledger.find(stage, config).is_some_and(Evaluation::is_complete)
    }

    /// Completes these evaluations, in this order.
    pub fn measure(&mut self, wanted: &[(Stage, &Config)]) -> Result<(), Halt> {
        if wanted.iter().all(|&(stage, config)| self.has(stage, config)) {
            return Ok(());
        }
        self.get_ready()?;
        // The second pass is for inputs that were passed over after a rejection that has since been cleared.
        for _ in 0..2 {
            wanted.iter().for_each(|&(stage, config)| self.order(stage, config));
            self.drain()?;
            if self.unverified > 0 {
                self.order_recheck();
                self.drain()?;
            }
        }
        Ok(())
    }

    fn drain(&mut self) -> Result<(), Halt> {
        while !self.is_idle() {
            self.step()?;
        }
        Ok(())
    }

    /// Fills the slots and waits a little. Returns the places of the evaluations that have changed.
    pub fn step(&mut self) -> Result<Vec<usize>, Halt> {
        if self.host.is_interrupted() {
            return Err(Halt::Interrupted);
        }
        if self.time_left() <= 0.0 {
            return Err(Halt::OutOfTime);
        }
        while self.running.len() < self.slots()
            && let Some(order) = self.queue.pop_front()
        {
            self.submit(order)?;
        }
        self.host.show(&Progress::of(self));
        let patience = PATIENCE.as_secs_f64().min(self.time_left().max(0.0));
        let ended = self.executor.wait(Duration::from_secs_f64(patience));
        // The signal may have reached the run as well, and then its failure says nothing about the config.
        if self.host.is_interrupted() && !matches!(&ended, Ok(Some((_, ran))) if ran.end == End::Finished) {
            if let Ok(Some((id, _))) = ended {
                self.running.remove(&id);
            }
            return Err(Halt::Interrupted);
        }
        let Some((id, ran)) = ended? else { return Ok(Vec::new()) };
        let running = self.running.remove(&id).ok_or_else(|| anyhow!("job {id} ended but was never started"))?;
        Ok(self.enter(running, ran)?)
    }

    /// Stores the runs that had finished by the time that the session had to stop.
    pub fn gather_finished(&mut self) {
        while !self.running.is_empty()
            && let Ok(Some((id, ran))) = self.executor.wait(Duration::ZERO)
        {
            let running = self.running.remove(&id).filter(|_| ran.end == End::Finished);
            if running.is_some_and(|running| self.enter(running, ran).is_err()) {
                return;
            }
        }
    }

    fn submit(&mut self, order: Order) -> anyhow::Result<()> {
        let config = (!order.stage.is_baseline()).then_some(&order.config);
        let mut job = self.subject.job(config, order.input, self.next_id)?;
        let limit = Limit::of(self.plan, &self.ledger, order.stage, order.input, self.leader.map(|(_, cost)| cost));
        job.limit = Duration::try_from_secs_f64(limit.seconds).ok();
        if let Some(watch) = self.watches.get_mut(order.input) {
            watch.files.clone_from(&job.output_files);
        }
        let since = self.spent();
        self.executor.submit(self.next_id, job)?;
        self.running.insert(self.next_id, Running { order, since, limit });
        self.next_id += 1;
        Ok(())
    }

    fn enter(&mut self, running: Running, ran: Ran) -> anyhow::Result<Vec<usize>> {
        let Running { order: Order { stage, config, input }, since, limit: Limit { seconds: limit, is_cut } } = running;
        self.subject.inspect()?;
        let costs = self.subject.costs(&config, &ran);
        let judged = match &ran.end {
            End::Finished => costs.map_err(|why| (Cause::NoCost, why)),
            End::TimedOut if is_cut => Err((Cause::CutShort, format!("it was hopeless after {limit:.1} s"))),
            End::TimedOut => Err((Cause::TimedOut, format!("it reached the time-out of {limit:.1} s"))),
            End::Wrong(why) => Err((Cause::WrongOutput, why.clone())),
            End::Failed(why) => Err((Cause::Crashed, why.clone())),
        };
        if stage.is_baseline() {
            self.vet_baseline(input, judged.as_ref().err())?;
        }

        let spent = self.spent();
        let budget = self.plan.time.map(|time| time.as_secs_f64());
        let mut details =
            Details { stage, sitting: self.sitting, spent, took: spent - since, budget, cause: None, check: None };
        let mut trial = Trial {
            config,
            role: stage.role(),
            input: self.plan.inputs[input].clone(),
            outcome: judged.clone().map_or(Outcome::Failed, Outcome::Costs),
            note: None,
            seconds: ran.seconds,
            at: trimtab_store::time::now(),
            details: serde_json::to_value(&details)?,
        };
        let (mut setback, mut cleared) = (judged.err(), Vec::new());
        if let Some(watch) = self.watches.get_mut(input).filter(|_| setback.is_none()) {
            let ran = self.subject.comparable(ran);
            if stage.is_baseline() {
                let values = if self.plan.baseline_is_candidate { trial.config.clone() } else { Config::new() };
                cleared = watch.learn(&values, ran);
                details.check = Some(Coverage { is_blind: watch.is_blind(), ignored: watch.ignored() });
                self.unverified = 0;
            } else if let Some(difference) = watch.judge(ran, &trial) {
                setback = Some((Cause::WrongOutput, difference));
                self.rejections += 1;
                self.unverified += 1;
            }
        }
        if let Some((cause, why)) = setback {
            trial.outcome = if cause == Cause::CutShort { Outcome::AtLeast(limit) } else { Outcome::Failed };
            (trial.note, details.cause) = (Some(why), Some(cause));
            self.queue.retain(|order| (order.stage, &order.config) != (stage, &trial.config));
        }
        trial.details = serde_json::to_value(&details)?;

        let keep = |trial| {
            self.host.keep(&trial);
            self.ledger.add(trial)
        };
        Ok([trial].into_iter().chain(cleared).filter_map(keep).collect())
    }

    /// Nothing can be judged without the baseline. Once it has worked, a rare failure is let pass.
    fn vet_baseline(&mut self, input: usize, setback: Option<&(Cause, String)>) -> anyhow::Result<()> {
        let Some((cause, why)) = setback else {
            self.baseline_failures = 0;
            return Ok(());
        };
        self.baseline_failures += 1;
        if self.phase != Phase::Baseline && self.baseline_failures < MOST_BASELINE_FAILURES {
            return Ok(());
        }
        let on = if self.plan.inputs.len() > 1 { format!(" on {}", self.plan.inputs[input]) } else { String::new() };
        let advice = match cause {
            Cause::TimedOut => "\nA longer --timeout may help.",
            _ if self.plan.baseline_is_guessed => "\nIf its values are at fault, give some that work with --default.",
            _ => "",
        };
        Err(anyhow!("the baseline failed{on}: {why}{advice}"))
    }
}
