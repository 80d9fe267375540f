//! Ask-and-tell search. It takes history as values, and knows nothing of processes or storage.

#![forbid(unsafe_code)]

mod exhaustive;
mod gde3;
mod importance;
mod individual;
mod ledger;
mod method;
mod model;
mod nelder_mead;
mod pareto;
mod probabilistic;
mod sampler;

pub use importance::importance;
pub use method::{Method, UnknownMethod};
pub use pareto::pareto_front;
use trimtab_space::params::{Config, Outcome, Space};

/// What a search starts from.
#[derive(Clone, Debug)]
pub struct Setup {
    /// The configs to choose among.
    pub space: Space,
    /// Fixes every random choice.
    pub seed: u64,
    /// How many costs an outcome has.
    pub objectives: usize,
    /// A config to start near, such as the untuned program's. One that the space does not allow is ignored.
    pub start: Option<Config>,
    /// Earlier searches of the same program.
    pub history: Vec<Past>,
}

/// What a search wants next.
#[derive(Clone, Debug, PartialEq)]
pub enum Ask {
    /// A config that the space allows, and that has been neither asked for nor told.
    Try(Config),
    /// It cannot go on until it is told of a config that it has asked for.
    Wait,
    /// It has nothing more to try.
    Done,
}

/// The trials of one earlier search: of another input, machine or build. Its costs have a scale of their own, and its
/// configs may not fit the present space.
pub type Past = Vec<(Config, Outcome)>;

/// A way to look for the best config. The same seed and the same calls give the same answers.
pub trait Search {
    /// It may be asked again before it is told.
    fn ask(&mut self) -> Ask;

    /// Outcomes may come in any order, and for configs that it never asked for, as when a search is resumed. A later
    /// one for the same config replaces the earlier.
    fn tell(&mut self, config: &Config, outcome: &Outcome);
}
