//! One parameter after another, in the order given. Each one's values are tried with all the combinations kept so
//! far. If that finds a better config, its best few values are kept; if not, it stays as it was at the start.

use trimtab_space::params::{Config, Domain, Parameter, Value};

use crate::ledger::{Ledger, Score, Strategy, adopted};
use crate::{Ask, Setup};

/// A range with more values than this is tried at `SPREAD` of them.
const MOST_VALUES: u128 = 64;
const SPREAD: u32 = 17;
/// The combinations grow as `keep` to the power of the parameters, so only the best are carried on.
const MOST_KEPT: usize = 256;

/// A value for every parameter, inactive ones too, and the config that they make.
type Candidate = (Vec<Value>, Config);

pub(crate) struct Individual {
    keep: usize,
    /// Best first.
    kept: Vec<Candidate>,
    /// The parameter that `batch` varies. Before the first, `batch` is the start.
    parameter: Option<usize>,
    batch: Vec<Candidate>,
}

impl Individual {
    pub fn new(setup: &Setup, keep: usize) -> Individual {
        let space = &setup.space;
        let given = setup.start.as_ref().and_then(|start| adopted(space, start));
        let start = given.unwrap_or_else(|| space.example().clone());
        let value = |Parameter { name, default, domain, .. }: &Parameter| {
            start.get(name).or(default.as_ref()).cloned().unwrap_or_else(|| domain.at(0.5))
        };
        let values = space.parameters().iter().map(value).collect();
        Individual { keep: keep.max(1), kept: Vec::new(), parameter: None, batch: vec![(values, start)] }
    }

    fn narrow(&mut self, ledger: &Ledger) {
        let mut batch = std::mem::take(&mut self.batch);
        batch.sort_by(|a, b| ledger.score(&a.1).order(&ledger.score(&b.1)));
        if let Some(index) = self.parameter {
            let best = |candidates: &[Candidate]| candidates.first().map_or(Score::Worst, |it| ledger.score(&it.1));
            if best(&batch) >= best(&self.kept) {
                return;
            }
            let mut best_values = Vec::new();
            batch.retain(|(values, _)| {
                if best_values.len() < self.keep && !best_values.contains(&values[index]) {
                    best_values.push(values[index].clone());
                }
                best_values.contains(&values[index])
            });
        }
        batch.truncate(MOST_KEPT);
        self.kept = batch;
    }

    fn widen(&mut self, index: usize, ledger: &Ledger) {
        let tried = values_to_try(&ledger.space.parameters()[index].domain);
        for (kept, _) in &self.kept {
            for value in std::iter::once(&kept[index]).chain(tried.iter().filter(|value| **value != kept[index])) {
                let mut values = kept.clone();
                values[index] = value.clone();
                self.batch.extend(ledger.space.config_of(&values).map(|config| (values, config)));
            }
        }
        self.parameter = Some(index);
    }
}

impl Strategy for Individual {
    fn propose(&mut self, ledger: &mut Ledger) -> Ask {
        loop {
            let next = self.parameter.map_or(0, |index| index + 1);
            let is_last = next == ledger.space.parameters().len();
            match ledger.needs(self.batch.iter().map(|(_, config)| config)) {
                Some(Ask::Wait) | None if is_last => return Ask::Done,
                Some(need) => return need,
                None => {}
            }
            self.narrow(ledger);
            self.widen(next, ledger);
        }
    }
}

fn values_to_try(domain: &Domain) -> Vec<Value> {
    match (domain, domain.count()) {
        (Domain::Categories(values), _) => values.clone(),
        (_, Some(count @ ..=MOST_VALUES)) => (0..count).map(|index| domain.nth(index)).collect(),
        _ => {
            let mut values: Vec<_> = (0..SPREAD).map(|at| domain.at(f64::from(at) / f64::from(SPREAD - 1))).collect();
            values.dedup();
            values
        }
    }
}
