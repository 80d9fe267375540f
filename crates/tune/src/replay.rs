//! A search of a table of measured configs, in which nothing runs.

use std::collections::{BTreeSet, HashMap, HashSet};

use anyhow::{Result, bail, ensure};
use serde::Serialize;
use trimtab_search::{Ask, Method, Past, Search, Setup};
use trimtab_space::params::{Config, Domain, Outcome, Parameter, Space, Value};
use trimtab_store::table::Table;

/// A config with no row is free, but this many end the search.
pub const MOST_FREE: u64 = 1000;

/// Why a replay ended.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    /// The budget was spent.
    Budget,
    /// Every row was evaluated.
    UsedUp,
    /// The search asked for [`MOST_FREE`] configs that have no row.
    Capped,
    /// The method had nothing more to try.
    Finished,
}

/// One evaluation.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Evaluation {
    /// The row's values.
    pub config: Config,
    /// `None` if it failed.
    pub cost: Option<f64>,
}

/// What a replay found.
#[derive(Clone, Debug, PartialEq)]
pub struct Replayed {
    /// In order, and each of a different row.
    pub trials: Vec<Evaluation>,
    /// How many configs were asked for that have no row.
    pub excluded: u64,
    /// Why it ended.
    pub ending: Ending,
}

impl Replayed {
    /// The index of the first trial with the lowest cost, unless all failed.
    pub fn best(&self) -> Option<usize> {
        let costs = self.trials.iter().enumerate().filter_map(|(index, trial)| Some((index, trial.cost?)));
        costs.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(index, _)| index)
    }
}

/// A table, split into what a search may see and what it must ask for.
pub struct Replay {
    /// The product of the columns' sorted values.
    space: Space,
    costs: HashMap<Vec<Value>, Option<f64>>,
}

impl Replay {
    /// A config that was measured several times has the mean of its costs, and has failed if any of them did.
    pub fn new(table: Table) -> Result<Replay> {
        let column = |(index, name): (usize, &String)| {
            let values: BTreeSet<_> = table.rows.iter().map(|(values, _)| &values[index]).collect();
            let domain = domain(values.into_iter().cloned().collect());
            Parameter { name: name.clone(), domain, default: None, when: None }
        };
        let space = Space::new(table.names.iter().enumerate().map(column).collect(), Vec::new())?;
        let mut sums = HashMap::new();
        for (values, cost) in table.rows {
            let (sum, count) = sums.entry(values).or_insert((Some(0.0), 0.0));
            (*sum, *count) = (sum.zip(cost).map(|(sum, cost)| sum + cost), *count + 1.0);
        }
        let costs = sums.into_iter().map(|(values, (sum, count))| (values, sum.map(|sum| sum / count))).collect();
        Ok(Replay { space, costs })
    }

    /// How many different configs were measured.
    pub fn rows(&self) -> usize {
        self.costs.len()
    }

    /// A table from elsewhere, as history for this one.
    pub fn past(&self, other: Table) -> Result<Past> {
        let own: Vec<_> = self.space.parameters().iter().map(|parameter| &*parameter.name).collect();
        if !other.names.iter().any(|name| own.contains(&&**name)) {
            bail!("it has none of the parameters {}", own.join(", "));
        }
        let row = |(values, cost): (Vec<Value>, _)| (other.names.iter().cloned().zip(values).collect(), outcome(cost));
        Ok(other.rows.into_iter().map(row).collect())
    }

    /// Searches until `budget` rows have been evaluated.
    pub fn search(&self, method: Method, seed: u64, budget: u64, history: Vec<Past>) -> Result<Replayed> {
        let setup = Setup { space: self.space.clone(), seed, objectives: 1, start: None, history };
        self.drive(&mut *method.start(setup), budget)
    }

    fn drive(&self, search: &mut dyn Search, budget: u64) -> Result<Replayed> {
        let (mut trials, mut seen, mut excluded) = (Vec::new(), HashSet::new(), 0);
        let ending = loop {
            if trials.len() == self.rows() {
                break Ending::UsedUp;
            } else if trials.len() as u64 >= budget {
                break Ending::Budget;
            } else if excluded >= MOST_FREE {
                break Ending::Capped;
            }
            let Ask::Try(config) = search.ask() else { break Ending::Finished };
            let values = self.space.parameters().iter().filter_map(|parameter| config.get(&parameter.name).cloned());
            match self.costs.get_key_value(&values.collect::<Vec<_>>()) {
                Some((row, &cost)) => {
                    ensure!(seen.insert(row), "the search asked twice for {config:?}");
                    search.tell(&config, &outcome(cost));
                    trials.push(Evaluation { config, cost });
                }
                None => {
                    excluded += 1;
                    search.tell(&config, &Outcome::Excluded);
                }
            }
        };
        if ending != Ending::Capped || budget < self.rows() as u64 {
            return Ok(Replayed { trials, excluded, ending });
        }
        // The budget pays for every row, so nothing is given away by going through the rest.
        let mut rest: Vec<_> = self.costs.iter().filter(|(row, _)| !seen.contains(row)).collect();
        rest.sort_by_key(|(row, _)| *row);
        let names = || self.space.parameters().iter().map(|parameter| parameter.name.clone());
        let evaluation = |(row, &cost): (&Vec<_>, _)| Evaluation { config: names().zip(row.clone()).collect(), cost };
        trials.extend(rest.into_iter().map(evaluation));
        Ok(Replayed { trials, excluded, ending: Ending::UsedUp })
    }
}

fn outcome(cost: Option<f64>) -> Outcome {
    cost.map_or(Outcome::Failed, |cost| Outcome::Costs(vec![cost]))
}

fn domain(mut values: Vec<Value>) -> Domain {
    let size =
        |value: &Value| value.number().or_else(|| value.to_string().parse().ok().filter(|it: &f64| it.is_finite()));
    if values.iter().any(|value| size(value).is_none()) {
        return Domain::Categories(values);
    }
    values.sort_by(|a, b| size(a).unwrap_or_default().total_cmp(&size(b).unwrap_or_default()));
    Domain::Ordered(values)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn replay(rows: impl IntoIterator<Item = ([i64; 3], Option<f64>)>) -> Replay {
        let rows = rows.into_iter().map(|(values, cost)| (values.map(Value::Int).into(), cost)).collect();
        Replay::new(Table { names: ["a", "b", "c"].map(String::from).into(), rows }).unwrap()
    }

    #[test]
    fn failures_cost_an_evaluation_and_missing_rows_do_not() {
        let table = replay([([1, 1, 0], None), ([2, 2, 0], Some(5.0)), ([3, 3, 0], Some(1.0))]);
        let found = table.search(Method::Exhaustive, 0, 2, Vec::new()).unwrap();
        assert_eq!(found.trials.iter().map(|trial| trial.cost).collect::<Vec<_>>(), [None, Some(5.0)]);
        assert_eq!((found.best(), found.excluded, found.ending), (Some(1), 3, Ending::Budget));
    }

    #[test]
    fn a_sparse_table_is_capped_unless_the_budget_covers_it() {
        let table = replay((0..60).map(|n| ([n; 3], Some(100.0 - n as f64))));
        let capped = table.search(Method::Random, 1, 59, Vec::new()).unwrap();
        assert_eq!((capped.ending, capped.excluded), (Ending::Capped, MOST_FREE));
        let whole = table.search(Method::Random, 1, 60, Vec::new()).unwrap();
        assert_eq!((whole.ending, whole.trials.len()), (Ending::UsedUp, 60));
        assert_eq!(whole.trials[whole.best().unwrap()].cost, Some(41.0));
    }

    #[test]
    fn neither_the_order_of_rows_nor_an_unseen_cost_steers_the_search() {
        let rows = || (0..216).map(|n| ([n / 36, n / 6 % 6, n % 6], Some((n * 37 % 101 + 1) as f64)));
        let first = replay(rows()).search(Method::Model, 3, 20, Vec::new()).unwrap();
        let is_seen = |row: &[i64; 3]| first.trials.iter().any(|it| it.config.values().eq(&row.map(Value::Int)));
        let changed = rows().rev().map(|(row, cost)| (row, if is_seen(&row) { cost } else { Some(0.001) }));
        assert_eq!(replay(changed).search(Method::Model, 3, 20, Vec::new()).unwrap(), first);
    }

    #[test]
    fn numbers_are_ordered_and_repeats_are_averaged() {
        let values = |texts: &[&str]| texts.iter().map(|text| Value::parse(text)).collect::<Vec<_>>();
        assert_eq!(domain(values(&["0", "1", "0.5", "007"])), Domain::Ordered(values(&["0", "0.5", "1", "007"])));
        assert!(matches!(domain(values(&["1", "auto"])), Domain::Categories(_)));
        let found = replay([([1; 3], Some(1.0)), ([1; 3], Some(3.0))]).search(Method::Random, 0, 9, Vec::new());
        assert_eq!(found.unwrap().trials.iter().map(|trial| trial.cost).collect::<Vec<_>>(), [Some(2.0)]);
    }
}
