//! `--t4`: the trials in the format that auto-tuners share.

use std::fs::{self, File};
use std::path::Path;

use anyhow::{Context, Result};
use trimtab_space::params::Outcome;
use trimtab_store::Trial;
use trimtab_tune::session::{Cause, Evaluated, Findings};
use trimtab_tune::spec::Spec;

/// Fails if `path` cannot be written, and leaves it as it is.
pub fn check_place(path: &Path) -> Result<()> {
    let is_new = path.symlink_metadata().is_err();
    File::options().append(true).create(true).open(path).with_context(|| format!("cannot write {}", path.display()))?;
    if is_new {
        fs::remove_file(path)?;
    }
    Ok(())
}

pub fn write(path: &Path, spec: &Spec, findings: &Findings) -> Result<()> {
    let trial = |evaluated: &Evaluated| Trial {
        role: evaluated.role,
        note: evaluated.setback.as_ref().map(|(_, note)| note.clone()),
        seconds: evaluated.seconds,
        at: evaluated.at,
        ..Trial::new(evaluated.config.clone(), evaluated.costs.clone().map_or(Outcome::Failed, Outcome::Costs))
    };
    let trials: Vec<_> = findings.trials.iter().map(trial).collect();
    let mut document = trimtab_store::t4::write(&trials, &spec.about().objectives);
    // The session knows more of a failure than its outcome says.
    for (index, evaluated) in findings.trials.iter().enumerate() {
        let invalidity = match evaluated.setback {
            Some((Cause::TimedOut | Cause::CutShort, _)) => "timeout",
            Some((Cause::WrongOutput, _)) => "correctness",
            _ => continue,
        };
        document["results"][index]["invalidity"] = invalidity.into();
    }
    fs::write(path, format!("{document:#}\n")).with_context(|| format!("cannot write {}", path.display()))
}
