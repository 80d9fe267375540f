//! Fits each learner to one table and scores it on another, for `bench/learners.py`.
//!
//! It reads a JSON object from standard input, with `seed`, `learners` (names, or `ensemble` or `reduce`), and tables
//! `training` and `test`, each with `rows` (null is unknown), `labels` and `weights`. It prints one JSON object.

use anyhow::{Context, Result};
use rustix::time::{ClockId, clock_gettime};
use serde_json::{Value, from_value, json};
use trimtab_learn::learners::{Classifier, Ensemble, Learner, Table, reduce};

/// How many columns `reduce` may keep.
const MOST_COLUMNS: usize = 7;

fn main() -> Result<()> {
    let mut job: Value = serde_json::from_reader(std::io::stdin().lock())?;
    let (training, test) = (table(&mut job["training"])?, table(&mut job["test"])?);
    let seed = job["seed"].as_u64().context("no seed")?;
    let mut scores = json!({});
    for name in from_value::<Vec<String>>(job["learners"].take())? {
        scores[&name] = score(&name, &training, &test, seed)?;
    }
    println!("{scores}");
    Ok(())
}

fn table(json: &mut Value) -> Result<Table> {
    let rows: Vec<Vec<Option<f32>>> = from_value(json["rows"].take())?;
    let labels: Vec<u32> = from_value(json["labels"].take())?;
    Ok(Table {
        names: (0..rows.first().map_or(0, Vec::len)).map(|column| column.to_string()).collect(),
        rows: rows.iter().map(|row| row.iter().map(|value| value.unwrap_or(f32::NAN)).collect()).collect(),
        classes: labels.iter().max().map_or(0, |last| last + 1),
        labels,
        weights: from_value(json["weights"].take())?,
    })
}

fn score(name: &str, training: &Table, test: &Table, seed: u64) -> Result<Value> {
    let start = cpu_seconds();
    if name == "reduce" {
        let reduction = reduce(training, MOST_COLUMNS, seed)?;
        let (seconds, kept) = (cpu_seconds() - start, &reduction.columns);
        let accuracy = test.accuracy(&Ensemble::fit(&training.select(kept), seed)?.predict(&test.select(kept)));
        return Ok(json!({ "accuracy": accuracy, "seconds": seconds, "importance": reduction.weights, "kept": kept }));
    }
    let model: Box<dyn Classifier> = match name {
        "ensemble" => Box::new(Ensemble::fit(training, seed)?),
        _ => {
            let learner = Learner::ALL.into_iter().find(|learner| learner.name() == name);
            learner.with_context(|| format!("no learner is called {name}"))?.fit(training, seed)?
        }
    };
    let seconds = cpu_seconds() - start;
    Ok(json!({ "accuracy": test.accuracy(&model.predict(test)), "seconds": seconds, "importance": model.importance() }))
}

fn cpu_seconds() -> f64 {
    let time = clock_gettime(ClockId::ProcessCPUTime);
    time.tv_sec as f64 + time.tv_nsec as f64 * 1e-9
}
