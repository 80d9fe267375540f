//! How much a search may spend.

use std::str::FromStr;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};

/// Longer times would overflow a clock.
const LONGEST: Duration = Duration::from_secs(10 * 365 * 86_400);

/// The search ends at whichever limit it reaches first.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Budget {
    /// How many runs.
    pub runs: Option<u64>,
    /// How long.
    pub time: Option<Duration>,
}

impl FromStr for Budget {
    type Err = anyhow::Error;

    /// Reads `40`, `10m` or `40,10m`.
    fn from_str(text: &str) -> Result<Budget> {
        let mut budget = Budget::default();
        for part in text.split(',').map(str::trim) {
            let is_repeat = match (part.parse::<f64>(), part.parse::<u64>()) {
                (_, Ok(runs @ 1..)) if budget.runs.is_none() => budget.runs.replace(runs).is_some(),
                (Ok(_), _) => bail!("expected one whole number of runs above 0, or a time such as 90s or 10m"),
                _ => budget.time.replace(duration(part)?).is_some(),
            };
            ensure!(!is_repeat, "expected one time, such as 1h30m");
        }
        Ok(budget)
    }
}

/// Reads a time above zero, such as `500ms` or `1h30m`. A bare number is in seconds.
pub fn duration(text: &str) -> Result<Duration> {
    let time = match text.trim().parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        // A capital M would mean months.
        Err(_) => humantime::parse_duration(&text.to_lowercase()).ok(),
    };
    time.filter(|time| !time.is_zero() && *time <= LONGEST)
        .with_context(|| format!("expected a time above 0 and within 10 years, such as 90s or 10m, not `{text}`"))
}
