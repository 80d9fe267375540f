//! `trimtab tune --replay`: a search of a table of measurements.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::json;
use trimtab_search::Method;
use trimtab_store::table;
use trimtab_tune::replay::{Ending, MOST_FREE, Replay, Replayed};

use super::TuneArgs;
use super::wording::settings;
use crate::streams::{print, print_json};
use crate::words::{Page, count};

const USUAL_BUDGET: u64 = 200;

/// Prints what the search finds. The status is 1 if it found no config that works.
pub fn replay(options: &TuneArgs, path: &Path) -> Result<i32> {
    let budget = options.budget.unwrap_or_default();
    ensure!(budget.time.is_none(), "a replay runs nothing, so its budget is a number of evaluations, not a time");
    let replay = Replay::new(table::read(path)?).with_context(|| format!("cannot replay {}", path.display()))?;
    let past = |path: &PathBuf| {
        replay.past(table::read(path)?).with_context(|| format!("cannot use {} as history", path.display()))
    };
    let history = options.history.iter().map(past).collect::<Result<_>>()?;
    let (method, seed) = (options.method.unwrap_or_default(), options.seed.unwrap_or(0));
    let usual = if matches!(method, Method::Exhaustive) { u64::MAX } else { USUAL_BUDGET };
    let found = replay.search(method, seed, budget.runs.unwrap_or(usual), history)?;
    if options.json {
        print_json(&json!({
            "best": found.best().map(|index| &found.trials[index]),
            "trials": found.trials,
            "excluded": found.excluded,
            "ending": found.ending,
            "method": method.to_string(),
            "seed": seed,
        }))?;
    } else {
        print(text(&found, replay.rows()))?;
    }
    Ok(i32::from(found.best().is_none()))
}

fn text(found: &Replayed, rows: usize) -> String {
    let mut page = Page::default();
    match found.best().map(|index| (index + 1, &found.trials[index])) {
        Some((number, best)) => {
            page.item("Best  ", settings(&best.config));
            page.item("Cost  ", format!("{}, found at evaluation {number}", best.cost.unwrap_or_default()));
        }
        None => page.line("No config that was evaluated works."),
    }
    let ending = match found.ending {
        Ending::Budget => "The budget is spent.".into(),
        Ending::UsedUp => "The table is used up.".into(),
        Ending::Capped => format!("The search ended after asking for {} with no row.", count(MOST_FREE, "config")),
        Ending::Finished => "The method has nothing more to try.".into(),
    };
    let failed = found.trials.iter().filter(|trial| trial.cost.is_none()).count();
    page.line(format!(
        "{} of {}; {failed} failed. {ending}",
        count(found.trials.len(), "evaluation"),
        count(rows, "row")
    ));
    page.finish()
}
