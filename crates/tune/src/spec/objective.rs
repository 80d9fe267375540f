//! What is to be made small or large.

use anyhow::{Result, bail, ensure};
use regex::RegexBuilder;
use trimtab_space::params::{Config, hint};

use super::printed::Printed;
use super::values::number;
use crate::job::Ran;

const KINDS: [&str; 7] = ["time", "memory", "energy", "edp", "efficiency", "min", "max"];

/// One measure of a run.
#[derive(Clone, Debug)]
pub struct Objective {
    name: String,
    measure: Measure,
}

#[derive(Clone, Debug)]
enum Measure {
    Time,
    Memory,
    Energy,
    EnergyDelay,
    /// X·T², where X is the product of these parameters. The performance index X·T(X)²/T(1) ranks configs in the
    /// same way, since T(1) is a constant, and would cost a serial run.
    Efficiency(Vec<String>),
    Least(Printed),
    Greatest(Printed),
}

impl Objective {
    /// `workers` are the parameters known to count threads or processes.
    pub(super) fn parse(text: &str, workers: &[String]) -> Result<Objective> {
        let (kind, detail) = text.split_once(':').map_or((text, None), |(kind, detail)| (kind, Some(detail)));
        let kind = kind.trim().to_lowercase();
        let printed = || match detail {
            None => Ok(Printed::Last),
            Some(regex) => RegexBuilder::new(regex).multi_line(true).crlf(true).build().map(Printed::Matching),
        };
        let measure = match (&*kind, detail) {
            ("time", None) => Measure::Time,
            ("memory", None) => Measure::Memory,
            ("energy", None) => Measure::Energy,
            ("edp", None) => Measure::EnergyDelay,
            ("efficiency", None) => {
                ensure!(!workers.is_empty(), "name the parameter that counts threads, as in efficiency:threads");
                Measure::Efficiency(workers.to_vec())
            }
            ("efficiency", Some(names)) => Measure::Efficiency(names.split('*').map(|it| it.trim().into()).collect()),
            ("min", _) => Measure::Least(printed()?),
            ("max", _) => Measure::Greatest(printed()?),
            _ if KINDS.contains(&&*kind) => bail!("`{kind}` takes nothing after it; a printed number is min:REGEX"),
            _ => bail!("there is no such objective{}", hint(&kind, KINDS)),
        };
        Ok(Objective { name: detail.map_or(kind.clone(), |detail| format!("{kind}:{detail}")), measure })
    }

    /// The objective that stored costs name, to show them by.
    pub fn named(name: &str) -> Option<Objective> {
        Objective::parse(name, &[String::new()]).ok()
    }

    /// As the user would type it: `time`, or `max:rate (\S+)`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The measure that a cost stands for, in [`Objective::unit`]s. What is maximised has its negative as its cost.
    pub fn shown(&self, cost: f64) -> f64 {
        if self.is_maximised() { 0.0 - cost } else { cost }
    }

    /// Empty for a printed number.
    pub fn unit(&self) -> &'static str {
        match self.measure {
            Measure::Time => "s",
            Measure::Memory => "MiB",
            Measure::Energy => "J",
            Measure::EnergyDelay => "J·s",
            Measure::Efficiency(_) => "s²",
            Measure::Least(_) | Measure::Greatest(_) => "",
        }
    }

    /// Whether its cost is the run's seconds, so that a slow run can be cut short.
    pub fn is_wall_time(&self) -> bool {
        matches!(self.measure, Measure::Time)
    }

    /// Whether a second run may well give the same cost, as it never does where a clock is read.
    pub fn is_repeatable(&self) -> bool {
        matches!(self.measure, Measure::Memory | Measure::Least(_) | Measure::Greatest(_))
    }

    /// Whether more is better.
    pub fn is_maximised(&self) -> bool {
        matches!(self.measure, Measure::Greatest(_))
    }

    /// Whether it needs a readable energy counter.
    pub fn needs_energy(&self) -> bool {
        matches!(self.measure, Measure::Energy | Measure::EnergyDelay)
    }

    /// Equal for objectives whose costs can be compared. Stored studies of `memory` measured only the largest process.
    pub(super) fn definition(&self) -> &str {
        if self.needs_memory() { "memory of all processes" } else { &self.name }
    }

    pub(super) fn needs_memory(&self) -> bool {
        matches!(self.measure, Measure::Memory)
    }

    pub(super) fn printed(&self) -> Option<&Printed> {
        if let Measure::Least(printed) | Measure::Greatest(printed) = &self.measure { Some(printed) } else { None }
    }

    pub(super) fn workers(&self) -> &[String] {
        if let Measure::Efficiency(names) = &self.measure { names } else { &[] }
    }

    pub(super) fn cost(&self, config: &Config, ran: &Ran) -> Result<f64, String> {
        let joules = || ran.joules.ok_or("its energy could not be read");
        Ok(match &self.measure {
            Measure::Time => ran.seconds,
            Measure::Memory => ran.peak_bytes as f64 / f64::from(1 << 20),
            Measure::Energy => joules()?,
            Measure::EnergyDelay => joules()? * ran.seconds,
            Measure::Efficiency(names) => {
                let counts = names.iter().filter_map(|name| number(&config.get(name)?.to_string()));
                counts.product::<f64>() * ran.seconds.powi(2)
            }
            Measure::Least(printed) => printed.read(ran)?,
            Measure::Greatest(printed) => 0.0 - printed.read(ran)?,
        })
    }
}
