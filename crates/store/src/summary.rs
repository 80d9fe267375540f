//! What a study comes to.

use anyhow::Result;
use rusqlite::{Connection, params};
use serde::Serialize;
use trimtab_space::params::Config;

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
    /// Its first cost: the mean over inputs of its mean on each.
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
            WITH by_input AS (
                SELECT config, avg(cost) AS mean, count(cost) AS runs, max(outcome = '"failed"') AS failed,
                    max(role = 'baseline') AS baseline, max(role = 'confirm') AS confirmed
                FROM trial WHERE study = ?1 GROUP BY config, input)
            SELECT config, avg(mean), sum(runs), max(baseline) FROM by_input GROUP BY config
            HAVING NOT max(failed)
                AND count(mean) = (SELECT count(DISTINCT input) FROM trial WHERE study = ?1 AND cost IS NOT NULL)
                AND count(mean) > 0
            ORDER BY max(confirmed OR baseline AND EXISTS (SELECT 1 FROM trial WHERE study = ?1 AND role = 'confirm'))
                DESC, avg(mean), config
            LIMIT ?2"#;
        let ranked = |row: &rusqlite::Row| {
            let (config, cost, runs, is_baseline): (String, _, i64, _) = row.try_into()?;
            Ok(Ranked { config: serde_json::from_str(&config)?, cost, runs: runs as u64, is_baseline })
        };
        self.database.read(|connection| {
            connection.prepare_cached(sql)?.query_and_then(params![study.0, count], ranked)?.collect()
        })
    }
}

pub(crate) fn summarise(connection: &Connection, study: Study) -> Result<Summary> {
    let sql = r#"SELECT count(*), count(*) FILTER (WHERE outcome = '"failed"'),
                     coalesce(nullif(max(at), 0), (SELECT added FROM study WHERE id = ?1), 0)
                 FROM trial WHERE study = ?1"#;
    let (trials, failed, last): (i64, i64, i64) =
        connection.prepare_cached(sql)?.query_row([study.id.0], |row| row.try_into())?;
    Ok(Summary { study, trial_count: trials as u64, failed_count: failed as u64, last_at: last.max(0) as u64 })
}
