//! The earlier studies that can warm a search.

use anyhow::Result;
use rusqlite::{Connection, params};
use trimtab_space::params::Outcome;

use crate::rows::{self, TRIALS, TrialRow};
use crate::{Key, Store, StudyId, Trial};

const MAX_STUDIES: usize = 16;
const MAX_TRIALS: usize = 100_000;

impl Store {
    /// The other studies of the key's program and plugin that measured all of `objectives`, with just those costs.
    ///
    /// There are at most 16: those of the same machine first, and then the newest. They share 100,000 trials equally.
    /// One that has more than its share gives its best trials for a tenth of it, and an even sample for the rest.
    pub fn related(&self, key: &Key, objectives: &[String]) -> Result<Vec<Vec<Trial>>> {
        let studies = self.database.read(|connection| choose(connection, key, objectives))?;
        let share = MAX_TRIALS / studies.len().max(1);
        let trials = |(study, places): (StudyId, Vec<usize>)| {
            let mut trials = Vec::new();
            for row in self.database.read(|connection| sample(connection, study, share))? {
                trials.extend(with_costs_at(row.decode()?, &places));
            }
            Ok(trials)
        };
        studies.into_iter().map(trials).collect()
    }
}

/// Each study comes with the places of `objectives` among its own.
fn choose(connection: &Connection, key: &Key, objectives: &[String]) -> Result<Vec<(StudyId, Vec<usize>)>> {
    let mut statement = connection.prepare(
        "SELECT id, about FROM study
         WHERE program = ?1 AND plugin = ?2 AND (machine, build, setup) != (?3, ?4, ?5)
             AND EXISTS (SELECT 1 FROM trial WHERE study = study.id AND cost IS NOT NULL)
         ORDER BY machine = ?3 DESC, (SELECT max(id) FROM trial WHERE study = study.id) DESC",
    )?;
    let mut found = statement.query(params![key.program, key.plugin, key.machine, key.build, key.setup])?;
    let mut chosen = Vec::new();
    while let Some(row) = found.next()?.filter(|_| chosen.len() < MAX_STUDIES) {
        let study = StudyId(row.get(0)?);
        let measured = rows::decode_about(study, &row.get::<_, String>(1)?)?.objectives;
        let place = |wanted: &String| measured.iter().position(|name| name.eq_ignore_ascii_case(wanted));
        chosen.extend(objectives.iter().map(place).collect::<Option<_>>().map(|places| (study, places)));
    }
    Ok(chosen)
}

fn sample(connection: &Connection, study: StudyId, share: usize) -> Result<Vec<TrialRow>> {
    let mut costs = connection.prepare_cached("SELECT id, cost FROM trial WHERE study = ?")?;
    let costs = costs.query_map([study.0], |row| <(i64, Option<f64>)>::try_from(row))?;
    let mut kept: Vec<_> = costs.collect::<Result<_, _>>()?;
    if kept.len() > share {
        kept.sort_by(|a, b| a.1.unwrap_or(f64::INFINITY).total_cmp(&b.1.unwrap_or(f64::INFINITY)));
        let rest = kept.split_off(share / 10);
        let wanted = share - kept.len();
        kept.extend((0..wanted).map(|index| rest[index * rest.len() / wanted]));
    }
    kept.sort_unstable_by_key(|&(id, _)| id);
    let mut by_id = connection.prepare_cached(&format!("{TRIALS} WHERE id = ?"))?;
    Ok(kept.iter().map(|(id, _)| by_id.query_row([id], TrialRow::read)).collect::<Result<_, _>>()?)
}

fn with_costs_at(trial: Trial, places: &[usize]) -> Option<Trial> {
    let outcome = match trial.outcome {
        Outcome::Costs(costs) => {
            Outcome::Costs(places.iter().map(|&at| costs.get(at).copied()).collect::<Option<_>>()?)
        }
        // The bound is on a cost that is no longer the first.
        Outcome::AtLeast(_) if places.first() != Some(&0) => return None,
        outcome => outcome,
    };
    Some(Trial { outcome, ..trial })
}
