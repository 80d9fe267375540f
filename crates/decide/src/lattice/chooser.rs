//! Searches, settles, watches, and searches again.

use super::allowance::Allowance;
use super::duel::{Duel, Verdict};
use super::random::Random;
use super::reading::{Noise, Reader, Reading, UNUSABLE};
use super::retrial::Retrials;
use super::sweep::Sweep;
use super::{Point, Shape};

/// The most candidates of a round that duel.
const FINALISTS: usize = 3;
/// The most readings of each side. A settled chooser has time to resolve smaller differences.
const SEARCH_DUEL: u32 = 8;
const RETRIAL_DUEL: u32 = 16;
/// A smaller change of cost starts no search.
const LEAST_CHANGE: f64 = 0.2;
/// The readings in a row that must show a change.
const CHANGED_READINGS: u32 = 3;
/// A reading of a challenger is charged at least this many runs, since switching has costs that no run shows.
const LEAST_LOSS: f64 = 0.5;
/// Keeps a best that costs nothing from ending all re-trials.
const MOST_LOSS: f64 = 10_000.0;
/// While a challenger's runs are under way, only one further ask in this many gets it, in case they never end.
const REISSUE_EVERY: u32 = 16;

/// Chooses a point for each run in one context. Runs may overlap, and may end in any order or never.
///
/// Every call must pass the same [`Shape`].
#[derive(Clone)]
pub struct Chooser {
    best: Point,
    /// What the best costs now, smoothed, and its latest reading.
    cost: Option<f64>,
    latest: f64,
    noise: Noise,
    step: Step,
    search: Option<Search>,
    reader: Reader,
    unanswered: u32,
    /// The cost of the best when it was chosen, and how many readings in a row have been far from that.
    settled_cost: Option<f64>,
    changed_readings: u32,
    retrials: Retrials,
    allowance: Allowance,
    random: Random,
}

/// What the next reading is of.
#[derive(Clone)]
enum Step {
    Best,
    Candidate(Point),
    Duel(Duel),
}

#[derive(Clone)]
struct Search {
    sweep: Sweep,
    unread: Vec<Point>,
    /// The cheapest of this round, cheapest last.
    finalists: Vec<(Point, f64)>,
    dearest: f64,
    is_last_round: bool,
}

impl Search {
    fn new(is_wide: bool) -> Search {
        Search {
            sweep: Sweep::new(is_wide),
            unread: Vec::new(),
            finalists: Vec::new(),
            dearest: 0.0,
            is_last_round: false,
        }
    }

    fn note(&mut self, point: Point, cost: f64) {
        self.dearest = self.dearest.max(cost);
        self.finalists.insert(self.finalists.partition_point(|&(_, other)| other > cost), (point, cost));
        if self.finalists.len() > FINALISTS {
            self.finalists.remove(0);
        }
    }
}

impl Chooser {
    /// A chooser that runs `start` first, and searches from there.
    pub fn new(shape: &Shape, start: Point) -> Chooser {
        Chooser {
            best: shape.conform(start),
            cost: None,
            latest: 0.0,
            noise: Noise::default(),
            step: Step::Best,
            search: shape.leaves_a_choice().then(|| Search::new(true)),
            reader: Reader::default(),
            unanswered: 0,
            settled_cost: None,
            changed_readings: 0,
            retrials: Retrials::default(),
            allowance: Allowance::new(),
            random: Random::default(),
        }
    }

    /// The best point so far.
    pub fn best(&self) -> Point {
        self.best
    }

    /// Whether it has ever ended a search.
    pub fn has_searched(&self) -> bool {
        self.settled_cost.is_some()
    }

    /// Whether it only watches the best. The caller may then run the best without asking, and tell a sample of runs.
    pub fn is_watching(&self) -> bool {
        self.search.is_none() && matches!(self.step, Step::Best)
    }

    /// The point to run now.
    pub fn ask(&mut self) -> Point {
        let is_wanted = self.unanswered < 2 || self.unanswered.is_multiple_of(REISSUE_EVERY);
        self.unanswered = self.unanswered.wrapping_add(1);
        if is_wanted { self.wanted() } else { self.best }
    }

    /// Takes the cost of a run. Infinity marks a point that cannot be used. NaN and negative costs are ignored.
    pub fn tell(&mut self, shape: &Shape, point: Point, cost: f64) {
        if point == self.wanted() && cost >= 0.0 {
            let reading = self.reader.add(cost);
            self.advance(shape, reading);
        }
    }

    /// Notes a run that gave no cost. A point whose runs never give one is taken to be unusable.
    pub fn abandon(&mut self, shape: &Shape, point: Point) {
        if point == self.wanted() {
            if point != self.best {
                self.charge(1.0);
            }
            let reading = self.reader.abandon();
            self.advance(shape, reading);
        }
    }

    fn wanted(&self) -> Point {
        match &self.step {
            Step::Candidate(point) => *point,
            Step::Duel(duel) if duel.is_challengers_turn() => duel.challenger,
            _ => self.best,
        }
    }

    fn advance(&mut self, shape: &Shape, reading: Option<Reading>) {
        self.unanswered = 0;
        let Some(reading) = reading else { return };
        let point = self.wanted();
        let best_cost = *self.cost.get_or_insert(reading.cost);
        if point == self.best {
            let is_jump = self.differs(reading.cost, best_cost);
            self.cost = Some(if is_jump { reading.cost } else { 0.7 * best_cost + 0.3 * reading.cost });
        } else {
            let loss = if reading.cost == UNUSABLE { 2.0 } else { reading.spent / best_cost - 2.0 };
            self.charge(loss.clamp(LEAST_LOSS, MOST_LOSS));
            self.retrials.note(point, reading.cost / best_cost);
        }

        let next = match std::mem::replace(&mut self.step, Step::Best) {
            Step::Best if self.search.is_some() => None,
            Step::Best => {
                self.noise.add(self.latest, reading.cost);
                self.watch(shape, reading.cost)
            }
            Step::Candidate(_) => match &mut self.search {
                Some(search) => {
                    search.note(point, reading.cost);
                    None
                }
                None => self.challenge(point, reading.cost, RETRIAL_DUEL),
            },
            Step::Duel(duel) => self.judge(duel, reading.cost),
        };
        if point == self.best {
            self.latest = reading.cost;
        }
        self.step = next.or_else(|| self.search_on(shape)).unwrap_or(Step::Best);
    }

    fn differs(&self, a: f64, b: f64) -> bool {
        a.max(b) > a.min(b) * (1.0 + LEAST_CHANGE + 2.0 * self.noise.share)
    }

    fn charge(&mut self, runs: f64) {
        match self.search {
            Some(_) => self.allowance.charge_search(runs),
            None => self.allowance.charge_retrial(runs),
        }
    }

    /// Takes a settled reading of the best, which may start a search or a re-trial.
    fn watch(&mut self, shape: &Shape, cost: f64) -> Option<Step> {
        let settled_cost = self.settled_cost?;
        self.allowance.earn();
        let has_changed = self.differs(cost, settled_cost);
        self.changed_readings = if has_changed { self.changed_readings.saturating_add(1) } else { 0 };
        // A best that has become unusable is left whatever the search costs.
        if self.changed_readings >= CHANGED_READINGS && (cost == UNUSABLE || self.allowance.allows_search()) {
            self.search = Some(Search::new(true));
            return None;
        }
        if !self.allowance.allows_retrial() {
            return None;
        }
        self.retrials.draw(shape, self.best, &mut self.random).map(Step::Candidate)
    }

    /// A duel, unless the challenger's first reading is clearly worse than the best.
    fn challenge(&self, point: Point, cost: f64, most_readings: u32) -> Option<Step> {
        let is_promising = cost < UNUSABLE && cost < self.cost? * (1.0 + self.noise.share);
        is_promising.then(|| Step::Duel(Duel::new(point, cost, most_readings)))
    }

    fn judge(&mut self, mut duel: Duel, cost: f64) -> Option<Step> {
        match duel.add(cost, &mut self.noise) {
            Verdict::Open => return Some(Step::Duel(duel)),
            Verdict::Lost => {}
            Verdict::Won { cost } => {
                let ratio = self.cost.replace(cost)? / cost;
                self.retrials.note(self.best, ratio);
                self.best = duel.challenger;
                if self.search.is_none() {
                    self.settled_cost = Some(cost);
                    // A clear win shows that the last search is out of date, or ended in the wrong valley.
                    if ratio > 1.03 && self.allowance.allows_search() {
                        self.search = Some(Search::new(false));
                    }
                }
            }
        }
        None
    }

    /// The next step of the search, if there is one.
    fn search_on(&mut self, shape: &Shape) -> Option<Step> {
        loop {
            let search = self.search.as_mut()?;
            if let Some(point) = search.unread.pop() {
                return Some(Step::Candidate(point));
            }
            if let Some((point, cost)) = search.finalists.pop() {
                match self.challenge(point, cost, SEARCH_DUEL) {
                    None => continue,
                    duel => return duel,
                }
            }
            let was_flat = std::mem::take(&mut search.dearest) < self.cost? * (1.02 + self.noise.share);
            if search.is_last_round {
                (self.search, self.settled_cost, self.changed_readings) = (None, self.cost, 0);
                return None;
            }
            let round = search.sweep.next_round(shape, self.best, was_flat, &mut self.random);
            search.is_last_round = round.is_none();
            search.unread = round.unwrap_or_else(|| self.retrials.runners_up(self.best));
        }
    }
}
