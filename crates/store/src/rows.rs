//! Studies and trials as rows of the two tables.

use anyhow::{Context, Result, ensure};
use rusqlite::{Connection, OptionalExtension, Row, params};
use trimtab_space::params::{Outcome, Value};
use twox_hash::XxHash3_128;

use crate::{About, Key, Role, Study, StudyId, Trial, time};

/// A trial in the form in which it is stored. Equal trials have equal rows.
pub struct TrialRow {
    pub id: i64,
    config: String,
    role: String,
    input: String,
    outcome: String,
    cost: Option<f64>,
    note: Option<String>,
    seconds: f64,
    at: i64,
    details: String,
}

/// The query whose results [`TrialRow::read`] takes.
pub const TRIALS: &str = "SELECT id, config, role, input, outcome, cost, note, seconds, at, details FROM trial";

impl TrialRow {
    /// Refuses what could not be read back.
    pub fn encode(trial: &Trial) -> Result<TrialRow> {
        let costs = match &trial.outcome {
            Outcome::Costs(costs) => costs.as_slice(),
            Outcome::AtLeast(cost) => std::slice::from_ref(cost),
            Outcome::Failed | Outcome::Excluded => &[],
        };
        let mut numbers = trial.config.values().filter_map(Value::number).chain(costs.iter().copied());
        ensure!(numbers.all(f64::is_finite) && trial.seconds.is_finite(), "a trial has a number that is not finite");
        ensure!(trial.at <= time::LATEST, "a trial's time is after the year 9999");
        Ok(TrialRow {
            id: 0,
            config: serde_json::to_string(&trial.config)?,
            role: trial.role.name().into(),
            input: trial.input.clone(),
            outcome: serde_json::to_string(&trial.outcome)?,
            cost: trial.cost(),
            note: trial.note.clone(),
            seconds: trial.seconds,
            at: trial.at as i64,
            details: trial.details.to_string(),
        })
    }

    pub fn decode(self) -> Result<Trial> {
        let id = self.id;
        let decode = || {
            anyhow::Ok(Trial {
                config: serde_json::from_str(&self.config)?,
                role: Role::named(&self.role)?,
                input: self.input,
                outcome: serde_json::from_str(&self.outcome)?,
                note: self.note,
                seconds: self.seconds,
                at: self.at.try_into()?,
                details: serde_json::from_str(&self.details)?,
            })
        };
        decode().with_context(|| format!("trial {id} of the history is damaged"))
    }

    pub fn read(row: &Row) -> rusqlite::Result<TrialRow> {
        let (id, config, role, input, outcome, cost, note, seconds, at, details) = row.try_into()?;
        Ok(TrialRow { id, config, role, input, outcome, cost, note, seconds, at, details })
    }

    pub fn insert(&self, connection: &Connection, study: StudyId) -> Result<()> {
        let sql = "INSERT INTO trial VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";
        let TrialRow { id: _, config, role, input, outcome, cost, note, seconds, at, details } = self;
        let values = params![study.0, config, role, input, outcome, cost, note, seconds, at, details];
        connection.prepare_cached(sql)?.execute(values)?;
        Ok(())
    }

    /// Tells trials apart by what was measured and when, but not by the last digits, which a spreadsheet rounds off.
    pub fn digest(&self) -> u128 {
        let rounded = self.cost.map(|cost| format!("{:e}", cost as f32));
        let parts =
            [&self.config, &self.role, rounded.as_ref().unwrap_or(&self.outcome), &self.at.to_string(), &self.input];
        XxHash3_128::oneshot(parts.map(String::as_str).join("\0").as_bytes())
    }
}

/// Goes through a study's rows in order.
pub fn each_row(connection: &Connection, study: StudyId, mut each: impl FnMut(TrialRow) -> Result<()>) -> Result<()> {
    let mut statement = connection.prepare_cached(&format!("{TRIALS} WHERE study = ? ORDER BY id"))?;
    statement.query_map([study.0], TrialRow::read)?.try_for_each(|row| each(row?))
}

/// Every study, in the order in which they were made.
pub fn studies(connection: &Connection) -> Result<Vec<Study>> {
    let sql = "SELECT id, program, machine, plugin, build, setup, about FROM study ORDER BY id";
    let study = |row: &Row| {
        let (id, program, machine, plugin, build, setup, about): (_, _, _, _, _, _, String) = row.try_into()?;
        let id = StudyId(id);
        Ok(Study { id, key: Key { program, machine, plugin, build, setup }, about: decode_about(id, &about)? })
    };
    connection.prepare(sql)?.query_and_then([], study)?.collect()
}

pub fn decode_about(study: StudyId, text: &str) -> Result<About> {
    serde_json::from_str(text).with_context(|| format!("study {study} is damaged"))
}

/// The study of a key, which is made if there is none.
pub fn find_or_make(connection: &Connection, key: &Key, about: &About) -> Result<StudyId> {
    let Key { program, machine, plugin, build, setup } = key;
    let sql = "SELECT id, about FROM study WHERE (program, machine, plugin, build, setup) = (?, ?, ?, ?, ?)";
    let mut find = connection.prepare_cached(sql)?;
    let found = find.query_row([program, machine, plugin, build, setup], |row| <(i64, String)>::try_from(row));
    if let Some((id, text)) = found.optional()? {
        let (old, new) = (decode_about(StudyId(id), &text)?.objectives, &about.objectives);
        ensure!(old == *new, "a study of {program:?} with the same key has the objectives {old:?}, not {new:?}");
        return Ok(StudyId(id));
    }
    let values = params![program, machine, plugin, build, setup, serde_json::to_string(about)?, time::now() as i64];
    connection.execute("INSERT INTO study VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", values)?;
    Ok(StudyId(connection.last_insert_rowid()))
}

pub fn set_about(connection: &Connection, study: StudyId, about: &About) -> Result<()> {
    let sql = "UPDATE study SET about = ?2 WHERE id = ?1 AND about != ?2";
    connection.execute(sql, params![study.0, serde_json::to_string(about)?])?;
    Ok(())
}

/// Removes a study and its trials.
pub fn remove(connection: &Connection, study: StudyId) -> Result<()> {
    connection.execute("DELETE FROM study WHERE id = ?", [study.0])?;
    Ok(())
}
