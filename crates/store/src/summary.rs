//! What a study comes to.

use std::collections::BTreeMap;

use anyhow::Result;
use rusqlite::Connection;
use serde::Serialize;
use trimtab_space::params::{Config, Scale};

use crate::{Store, Study, StudyId};

/// A study's size and age.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Summary {
    /// The study.
    #[serde(flatten)]
    pub study: Study,
    /// How many trials it has.
    pub trial_count: u64,
    /// How many of them failed.
    pub failed_count: u64,
    /// When the last ended, in Unix milliseconds. If they have no times, when the study was added.
    pub last_at: u64,
}

/// A config that finished on every input and never failed.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Ranked {
    /// The config.
    pub config: Config,
    /// Its first cost: the mean over inputs of its mean on each. The mean over inputs is geometric if all the
    /// study's costs have one sign, as in the tuner.
    pub cost: f64,
    /// How many finished trials that is from.
    pub runs: u64,
    /// Whether it is the untuned program's.
    pub is_baseline: bool,
}

impl Store {
    /// Counts a study's trials.
    pub fn summary(&self, study: Study) -> Result<Summary> {
        self.database.read(|connection| summarise(connection, study))
    }

    /// A study's best configs, best first. Where some were measured again to confirm them, they and the baseline come
    /// before the rest, so that one lucky run is not taken for the best.
    pub fn best(&self, study: StudyId, count: u32) -> Result<Vec<Ranked>> {
        let sql = r#"
            SELECT config, avg(cost), count(cost), max(outcome = '"failed"'), max(role = 'baseline'),
                max(role = 'confirm')
            FROM trial WHERE study = ?1 GROUP BY config, input"#;
        let overall = "SELECT count(DISTINCT input), coalesce(min(cost) > 0 OR max(cost) < 0, 0)
                       FROM trial WHERE study = ?1 AND cost IS NOT NULL";
        let (tallies, inputs, has_one_sign) = self.database.read(|connection| {
            let mut tallies = BTreeMap::<String, Tally>::new();
            let mut statement = connection.prepare_cached(sql)?;
            for row in statement.query_map([study.0], |row| row.try_into())? {
                let (config, mean, runs, failed, baseline, confirmed): (_, Option<f64>, i64, bool, bool, bool) = row?;
                let tally = tallies.entry(config).or_default();
                tally.means.extend(mean);
                tally.runs += runs as u64;
                tally.has_failed |= failed;
                tally.is_baseline |= baseline;
                tally.is_confirmed |= confirmed;
            }
            let (inputs, has_one_sign): (i64, bool) =
                connection.prepare_cached(overall)?.query_row([study.0], |row| row.try_into())?;
            Ok((tallies, inputs.max(1) as usize, has_one_sign))
        })?;

        let any_confirmed = tallies.values().any(|tally| tally.is_confirmed);
        let is_behind = |tally: &Tally| !(tally.is_confirmed || tally.is_baseline && any_confirmed);
        let finished = tallies.iter().filter(|(_, tally)| !tally.has_failed && tally.means.len() == inputs);
        let mean = |costs: &[f64]| if has_one_sign { Scale::of(costs[0]) } else { Scale::Mixed }.mean(costs);
        let mut order: Vec<_> = finished.map(|(config, tally)| (config, tally, mean(&tally.means))).collect();
        order.sort_by(|a, b| is_behind(a.1).cmp(&is_behind(b.1)).then(a.2.total_cmp(&b.2)));
        let ranked = |(config, tally, cost): (&String, &Tally, f64)| {
            Ok(Ranked { config: serde_json::from_str(config)?, cost, runs: tally.runs, is_baseline: tally.is_baseline })
        };
        order.into_iter().take(count as usize).map(ranked).collect()
    }
}

/// One config's trials.
#[derive(Default)]
struct Tally {
    /// For each input that it finished on.
    means: Vec<f64>,
    runs: u64,
    has_failed: bool,
    is_baseline: bool,
    is_confirmed: bool,
}

pub(crate) fn summarise(connection: &Connection, study: Study) -> Result<Summary> {
    let sql = r#"SELECT count(*), count(*) FILTER (WHERE outcome = '"failed"'),
                     coalesce(nullif(max(at), 0), (SELECT added FROM study WHERE id = ?1), 0)
                 FROM trial WHERE study = ?1"#;
    let (trials, failed, last): (i64, i64, i64) =
        connection.prepare_cached(sql)?.query_row([study.id.0], |row| row.try_into())?;
    Ok(Summary { study, trial_count: trials as u64, failed_count: failed as u64, last_at: last.max(0) as u64 })
}
