//! The ways to search, by name.

use std::fmt;
use std::str::FromStr;

use crate::exhaustive::Exhaustive;
use crate::gde3::Gde3;
use crate::individual::Individual;
use crate::ledger::Ledger;
use crate::model::ModelSearch;
use crate::nelder_mead::NelderMead;
use crate::probabilistic::Probabilistic;
use crate::{Search, Setup};

/// A way to search. Its text is its name in lower case with hyphens, or `individual:2` to keep two values.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Method {
    /// The config that a model of the trials so far expects most of.
    #[default]
    Model,
    /// Every config in order.
    Exhaustive,
    /// Configs drawn evenly.
    Random,
    /// One parameter after another.
    Individual {
        /// How many of each parameter's best values are tried with the later ones.
        keep: usize,
    },
    /// Values drawn as often as they were among the best in the history.
    Probabilistic,
    /// A simplex that moves downhill, and starts again when it has shrunk.
    NelderMead,
    /// Differential evolution, for one objective or several.
    Gde3,
}

impl Method {
    /// Every method, with its usual settings.
    pub const ALL: &[Method] = &[
        Method::Model,
        Method::Exhaustive,
        Method::Random,
        Method::Individual { keep: 1 },
        Method::Probabilistic,
        Method::NelderMead,
        Method::Gde3,
    ];

    /// Begins a search.
    pub fn start(self, setup: Setup) -> Box<dyn Search> {
        match self {
            Method::Model => Box::new(ModelSearch::new(setup)),
            Method::Exhaustive => Ledger::drive(&setup, Exhaustive::new(&setup.space)),
            Method::Random => Ledger::drive(&setup, Probabilistic::new(&setup.space, &[])),
            Method::Individual { keep } => Ledger::drive(&setup, Individual::new(&setup, keep)),
            Method::Probabilistic => Ledger::drive(&setup, Probabilistic::new(&setup.space, &setup.history)),
            Method::NelderMead => Ledger::drive(&setup, NelderMead::default()),
            Method::Gde3 => Ledger::drive(&setup, Gde3::new(setup.objectives)),
        }
    }
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Method::Model => "model",
            Method::Exhaustive => "exhaustive",
            Method::Random => "random",
            Method::Individual { keep: 1 } => "individual",
            Method::Individual { keep } => return write!(f, "individual:{keep}"),
            Method::Probabilistic => "probabilistic",
            Method::NelderMead => "nelder-mead",
            Method::Gde3 => "gde3",
        })
    }
}

/// Text that names no [`Method`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnknownMethod(String);

impl FromStr for Method {
    type Err = UnknownMethod;

    fn from_str(text: &str) -> Result<Method, UnknownMethod> {
        let plain = |text: &str| text.trim().to_lowercase().replace(['-', '_', ' '], "");
        let method = match text.split_once(':') {
            Some((name, keep)) if plain(name) == "individual" => {
                keep.trim().parse().ok().filter(|&keep| keep > 0).map(|keep| Method::Individual { keep })
            }
            _ => Method::ALL.iter().copied().find(|method| plain(&method.to_string()) == plain(text)),
        };
        method.ok_or_else(|| UnknownMethod(text.to_owned()))
    }
}

impl fmt::Display for UnknownMethod {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let names: Vec<String> = Method::ALL.iter().map(Method::to_string).collect();
        write!(
            f,
            "no search method is called `{}`; there are {}, and individual:K to keep K values (1 or more)",
            self.0,
            names.join(", ")
        )
    }
}

impl std::error::Error for UnknownMethod {}
