//! Measures the best few again, and tests the one winner against the baseline.
//!
//! The best of many noisy trials is mostly the luckiest. So no run that helped to choose the winner is used to judge
//! it, and only one config is judged, which keeps the chance of a false winner that of a single test.

use trimtab_search::pareto_front;
use trimtab_space::params::Config;

use super::bench::{Bench, Halt};
use super::findings::Verdict;
use super::ledger::{Evaluation, Ledger};
use super::record::{Phase, Stage};
use crate::interval::Interval;

/// One trial in this many is a finalist, within these limits.
const TRIALS_PER_FINALIST: usize = 5;
const FINALISTS: (usize, usize) = (3, 8);
/// Each round of the run-off drops a third.
const RUNOFF_ROUNDS: usize = 3;
/// The test looks at the pairs twice. The first look ends it only if the answer is plain.
const FIRST_LOOK: usize = 5;
const LAST_LOOK: usize = 10;
/// Where time runs out sooner, this many pairs still make a test.
const FEWEST_PAIRS: usize = 3;
/// A coarse number can agree with itself by chance, so a cost is exact only after this many more runs of each side.
const EXACT_ROUNDS: usize = 3;
/// How many winners may fail when they are run again before the baseline is kept.
const MOST_ATTEMPTS: usize = 4;
const MOST_FRONT_MEMBERS: usize = 12;
const FRONT_ROUNDS: usize = 2;

/// How a session came out. Evaluations are named by their places in the ledger.
pub struct Decision {
    pub verdict: Verdict,
    /// The trial that was set against the baseline.
    pub rival: Option<usize>,
    /// Evaluations of the baseline and the rival, made side by side.
    pub pairs: Vec<(usize, usize)>,
}

impl Decision {
    /// The best so far, which nothing has confirmed.
    pub fn unconfirmed(ledger: &Ledger) -> Decision {
        let unreliable = ledger.unreliable(|_| true);
        let ahead = |(_, costs): &(usize, Vec<f64>)| ledger.baseline(0).is_some_and(|baseline| costs[0] < baseline);
        let rival = ranked(ledger, &unreliable).into_iter().next().filter(ahead).map(|(place, _)| place);
        Decision { verdict: Verdict::Unconfirmed, rival, pairs: Vec::new() }
    }
}

/// About how long confirming will take.
pub fn expected_seconds(bench: &Bench) -> f64 {
    let ledger = &bench.ledger;
    let baseline = ledger.controls().last().map_or(0.0, Evaluation::took);
    let best = bench.leader.map_or(baseline, |(place, _)| ledger.evaluations[place].took());
    if ledger.all_repeat() {
        return (EXACT_ROUNDS + 1) as f64 * best + EXACT_ROUNDS as f64 * baseline;
    }
    // With nothing to confirm yet, the time is better spent on looking.
    if bench.leader.zip(ledger.baseline(0)).is_none_or(|((_, cost), baseline)| cost >= baseline) {
        return (2 * FIRST_LOOK) as f64 * baseline / bench.slots().min(2 * FIRST_LOOK) as f64;
    }
    let runoff = 2 * finalists(ledger.trials().len());
    let all = runoff as f64 * best + LAST_LOOK as f64 * (best + baseline);
    (all / bench.slots() as f64).max(RUNOFF_ROUNDS as f64 * best + 2.0 * baseline)
}

fn finalists(trials: usize) -> usize {
    (trials / TRIALS_PER_FINALIST).clamp(FINALISTS.0, FINALISTS.1)
}

/// The candidates with their steadied costs, best first.
fn ranked(ledger: &Ledger, unreliable: &[&Config]) -> Vec<(usize, Vec<f64>)> {
    let candidates =
        ledger.trials().filter(|trial| trial.stage == Stage::Search && !unreliable.contains(&&trial.config));
    let mut ranked: Vec<_> = candidates.filter_map(|trial| Some((trial.place, ledger.steadied(trial)?))).collect();
    sort(&mut ranked);
    ranked
}

fn sort(candidates: &mut [(usize, Vec<f64>)]) {
    candidates.sort_by(|(_, a), (_, b)| a.partial_cmp(b).expect("costs are finite"));
}

pub fn confirm(bench: &mut Bench) -> Result<Decision, Halt> {
    bench.phase = Phase::Confirm;
    let after = bench.ledger.trials().len();
    // What this confirmation finds must not change whom it starts with, or a resumed one would take another course.
    let candidates = ranked(&bench.ledger, &bench.ledger.unreliable(|stage| stage.after() != Some(after)));
    let mut jury = Jury { bench, after };
    let decision = jury.decide(candidates.clone())?;
    match jury.measure_front(&candidates) {
        Ok(()) | Err(Halt::OutOfTime) => Ok(decision),
        Err(halt) => Err(halt),
    }
}

struct Jury<'b, 'a> {
    bench: &'b mut Bench<'a>,
    after: usize,
}

impl Jury<'_, '_> {
    fn decide(&mut self, mut candidates: Vec<(usize, Vec<f64>)>) -> Result<Decision, Halt> {
        let reach = self.reach();
        candidates.retain(|(_, costs)| costs[0] < reach);
        let places: Vec<_> = candidates.iter().map(|&(place, _)| place).collect();
        let (finalists, others) = places.split_at(finalists(self.after).min(places.len()));
        let mut order = if self.bench.ledger.repeats(0) { finalists.to_vec() } else { self.runoff(finalists)? };
        order.extend(others);
        for rival in order.into_iter().take(MOST_ATTEMPTS) {
            if let Some(decision) = self.test(rival)? {
                return Ok(decision);
            }
        }
        Ok(Decision { verdict: Verdict::NoGain, rival: None, pairs: Vec::new() })
    }

    /// The cost below which a trial may be better than the baseline, allowing for how the baseline's own runs scatter.
    fn reach(&self) -> f64 {
        let (ledger, scale) = (&self.bench.ledger, self.bench.ledger.scale(0));
        let last = ledger.trials().last().map_or(0, |trial| trial.place);
        let controls = ledger.controls().take_while(|control| control.place < last);
        let levels: Vec<_> = controls.filter_map(|control| Some(scale.level(ledger.cost(control, 0)?))).collect();
        let steps: f64 = levels.windows(2).map(|pair| (pair[1] - pair[0]).abs()).sum();
        let scatter = steps / levels.len().saturating_sub(1).max(1) as f64;
        ledger.baseline(0).map_or(f64::NEG_INFINITY, |baseline| scale.shift(baseline, 2.0 * scatter))
    }

    fn config(&self, place: usize) -> Config {
        self.bench.ledger.evaluations[place].config.clone()
    }

    fn took(&self, place: usize) -> f64 {
        self.bench.ledger.evaluations[place].took()
    }

    fn pair_seconds(&self, rival: usize) -> f64 {
        self.took(rival) + self.bench.ledger.controls().last().map_or(0.0, Evaluation::took)
    }

    fn shuffle<T>(&self, items: &mut [T], round: usize) {
        fastrand::Rng::with_seed(self.bench.plan.seed ^ ((self.after as u64) << 16 | round as u64)).shuffle(items);
    }

    /// Evaluates each of `places` once more, unless that would leave less than `spare` seconds of slot time.
    fn measure_again(&mut self, stage: Stage, round: usize, places: &[usize], spare: f64) -> Result<bool, Halt> {
        let missing = places.iter().filter(|&&place| !self.bench.has(stage, &self.config(place)));
        let (mut configs, seconds): (Vec<_>, Vec<_>) =
            missing.map(|&place| (self.config(place), self.took(place))).unzip();
        let needed = (seconds.iter().sum::<f64>() + spare) / self.bench.slots() as f64;
        if !configs.is_empty() && needed > self.bench.time_left() {
            return Ok(false);
        }
        self.shuffle(&mut configs, round);
        self.bench.measure(&configs.iter().map(|config| (stage, config)).collect::<Vec<_>>())?;
        Ok(true)
    }

    /// Returns the finalists that did not fail, best first.
    fn runoff(&mut self, finalists: &[usize]) -> Result<Vec<usize>, Halt> {
        let (mut order, mut alive) = (finalists.to_vec(), finalists.len());
        let stage = |after, round| Stage::Runoff { after, round };
        for round in 0..RUNOFF_ROUNDS {
            if alive < 2 {
                break;
            }
            let spare = FIRST_LOOK as f64 * self.pair_seconds(order[0]);
            if !self.measure_again(stage(self.after, round), round, &order[..alive], spare)? {
                break;
            }
            let ledger = &self.bench.ledger;
            let score = |place: usize| {
                let trial = &ledger.evaluations[place];
                let again = (0..=round).map(|round| ledger.find(stage(self.after, round), &trial.config));
                let all = again.map(|again| again.filter(|again| again.has_costs())).chain([Some(trial)]);
                Some((place, ledger.mean(all.collect::<Option<Vec<_>>>()?)?))
            };
            let mut scored: Vec<_> = order.drain(..alive).filter_map(score).collect();
            sort(&mut scored);
            alive = (2 * scored.len()).div_ceil(3);
            order.splice(..0, scored.into_iter().map(|(place, _)| place));
        }
        Ok(order)
    }

    /// Gives nothing if the rival fails.
    fn test(&mut self, rival: usize) -> Result<Option<Decision>, Halt> {
        let (plan, config, after) = (self.bench.plan, self.config(rival), self.after);
        let stage = |round, is_baseline| Stage::Test { after, rival, round, is_baseline };
        let decide = |verdict, pairs| Ok(Some(Decision { verdict, rival: Some(rival), pairs }));

        if self.bench.ledger.all_repeat() {
            // No pair has these rounds, so the runs are not used twice if the cost turns out to vary.
            let rounds = LAST_LOOK..LAST_LOOK + EXACT_ROUNDS;
            let both = |round| [(stage(round, false), &config), (stage(round, true), &plan.baseline)];
            let reruns: Vec<_> = rounds.flat_map(both).collect();
            self.bench.measure(&reruns)?;
            let ledger = &self.bench.ledger;
            let again = |&(stage, config): &(Stage, &Config)| ledger.costs(ledger.find(stage, config)?);
            if reruns.iter().any(|rerun| !rerun.0.is_baseline() && again(rerun).is_none()) {
                return Ok(None);
            }
            let control = ledger.controls().find(|control| control.has_costs()).expect("the baseline has a cost");
            let first = |stage: Stage| if stage.is_baseline() { control } else { &ledger.evaluations[rival] };
            if reruns.iter().all(|rerun| again(rerun) == ledger.costs(first(rerun.0))) {
                return decide(Verdict::Exact, vec![(control.place, rival)]);
            }
        }

        let (mut pairs, mut rounds) = (Vec::new(), 0);
        while rounds < LAST_LOOK {
            let look = if rounds < FIRST_LOOK { FIRST_LOOK } else { LAST_LOOK };
            let batch = rounds..look.min(rounds + self.bench.slots().div_ceil(2));
            let mut wanted = Vec::new();
            for round in batch.clone() {
                let mut pair = [(stage(round, true), &plan.baseline), (stage(round, false), &config)];
                self.shuffle(&mut pair, RUNOFF_ROUNDS + round);
                wanted.extend(pair);
            }
            let is_done = wanted.iter().all(|&(stage, config)| self.bench.has(stage, config));
            if !is_done && self.pair_seconds(rival) > self.bench.time_left() {
                break;
            }
            match self.bench.measure(&wanted) {
                Err(Halt::OutOfTime) => break,
                other => other?,
            }
            let ledger = &self.bench.ledger;
            for round in batch.clone() {
                let place =
                    |stage, config| ledger.find(stage, config).filter(|half| half.has_costs()).map(|half| half.place);
                let Some(candidate) = place(stage(round, false), &config) else { return Ok(None) };
                pairs.extend(place(stage(round, true), &plan.baseline).map(|baseline| (baseline, candidate)));
            }
            rounds = batch.end;
            let is_plain = |gain: Interval| gain.mean <= 0.0 || gain.mean > 2.0 * gain.margin;
            if rounds == FIRST_LOOK && self.gain(&pairs).is_some_and(is_plain) {
                break;
            }
        }
        match self.gain(&pairs).filter(|_| pairs.len() >= FEWEST_PAIRS) {
            Some(gain) if gain.mean > gain.margin => decide(Verdict::Better, pairs),
            Some(_) => decide(Verdict::NoGain, pairs),
            None => Err(Halt::OutOfTime),
        }
    }

    fn gain(&self, pairs: &[(usize, usize)]) -> Option<Interval> {
        Interval::of(&self.bench.ledger.gains(pairs, 0))
    }

    /// A config can be on the front by one lucky run, so an even spread of its members is measured again.
    fn measure_front(&mut self, candidates: &[(usize, Vec<f64>)]) -> Result<(), Halt> {
        if self.bench.plan.aims.len() == 1 || self.bench.ledger.all_repeat() {
            return Ok(());
        }
        let mut front = pareto_front(&candidates.iter().map(|(_, costs)| costs.clone()).collect::<Vec<_>>());
        front.sort_unstable();
        let spread = front.iter().step_by(front.len().div_ceil(MOST_FRONT_MEMBERS).max(1));
        let members: Vec<_> = spread.map(|&index| candidates[index].0).collect();
        for round in 0..FRONT_ROUNDS {
            self.measure_again(Stage::Front { after: self.after, round }, round, &members, 0.0)?;
        }
        Ok(())
    }
}
