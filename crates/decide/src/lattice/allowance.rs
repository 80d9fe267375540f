//! What exploring may lose. Losses are counted in runs of the best point, so no clock or unit is needed.

use crate::Budget;

/// What a run counts as in the budget, whose advance then pays for four.
const RUN_NS: u64 = 100_000;
/// The share of runs that pays for repeated searches.
const SEARCH_SHARE: f64 = 0.01;
/// The debt that is allowed however cheap the first search was.
const SPARE_RUNS: f64 = 20.0;

#[derive(Clone)]
pub struct Allowance {
    now: u64,
    retrials: Budget,
    search_debt: f64,
    /// The debt after the first search, which shows what one costs.
    first_search: Option<f64>,
}

impl Allowance {
    pub fn new() -> Allowance {
        Allowance { now: 0, retrials: Budget::new(0), search_debt: 0.0, first_search: None }
    }

    /// Counts a settled reading of the best point.
    pub fn earn(&mut self) {
        self.first_search.get_or_insert(self.search_debt);
        self.now += 2 * RUN_NS;
        self.search_debt = (self.search_debt - 2.0 * SEARCH_SHARE).max(0.0);
    }

    /// The loss of a re-trial is not known beforehand, so it is repaid before the next.
    pub fn allows_retrial(&mut self) -> bool {
        self.retrials.reserve(self.now, 0.0)
    }

    pub fn charge_retrial(&mut self, runs: f64) {
        self.retrials.settle(0.0, runs * RUN_NS as f64);
    }

    /// A few searches may follow each other at once. Costs that never stop changing then wait for the debt to fall.
    pub fn allows_search(&self) -> bool {
        self.search_debt <= 2.0 * self.first_search.unwrap_or(0.0) + SPARE_RUNS
    }

    pub fn charge_search(&mut self, runs: f64) {
        self.search_debt += runs;
    }
}
