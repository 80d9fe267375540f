//! A search's result for a terminal.

use std::collections::BTreeMap;

use trimtab_store::Role;
use trimtab_tune::session::{Cause, Findings, Gain, Stop, Verdict};
use trimtab_tune::spec::{Objective, Spec};

use super::wording::{amount, change, settings};
use crate::words::{Page, count, figures, harmless, percent, shortened, time};

const MOST_ROWS: usize = 12;
/// A parameter with a smaller share of the variation is not said to matter.
const LEAST_SHARE: f64 = 0.02;
const LONGEST_NOTE: usize = 240;

pub fn render(spec: &Spec, findings: &Findings) -> String {
    let mut page = Page::default();
    verdict(&mut page, spec, findings);
    if findings.baseline.is_none() {
        return page.finish();
    }
    page.gap();
    best(&mut page, spec, findings);
    inputs(&mut page, spec, findings);
    front(&mut page, spec, findings);
    page.gap();
    effort(&mut page, findings);
    importance(&mut page, findings);
    setbacks(&mut page, findings);
    checks(&mut page, spec, findings);
    // A wrapped command could not be copied.
    let command = harmless(&super::json::command(spec, findings));
    format!("{}\n{command}\n", page.finish())
}

fn verdict(page: &mut Page, spec: &Spec, findings: &Findings) {
    let objective = &spec.objectives[0];
    let (cut_by, remedy) = match findings.stop {
        Stop::Interrupted => ("The search was interrupted", "The same command goes on from here."),
        _ => ("The time ran out", "A larger --budget goes on from here."),
    };
    let lead = findings.gains.first().map(|gain| match gain.factor(gain.cost).filter(|_| objective.is_wall_time()) {
        Some(factor) => format!("is {}x as fast as the baseline", figures(factor)),
        None => format!("beats the baseline: {} {}", objective.name(), change(objective, gain, gain.cost)),
    });
    page.line(match (findings.verdict, lead) {
        _ if findings.baseline.is_none() => format!("{cut_by} before the baseline had run, so nothing is known."),
        (Verdict::Better, Some(lead)) => {
            format!("The best config {lead}, confirmed on {} of fresh runs.", count(findings.pairs, "pair"))
        }
        (Verdict::Exact, Some(lead)) => format!("The best config {lead}. Repeated runs gave exactly the same."),
        (Verdict::Unconfirmed, Some(_)) => {
            format!("{cut_by}. This is the best so far, and it is UNCONFIRMED. {remedy}")
        }
        (Verdict::Unconfirmed, None) => format!("{cut_by}. So far nothing beats the baseline (UNCONFIRMED). {remedy}"),
        _ if spec.objectives.len() > 1 => format!("Nothing beats the baseline in {}.", objective.name()),
        _ => "Nothing beats the baseline.".into(),
    });
    if let (Verdict::NoGain, Some(rival), Some(gain)) = (findings.verdict, &findings.rival, findings.gains.first()) {
        page.line(format!(
            "The closest, {}, was no clear gain on fresh runs: {}.",
            settings(rival),
            compared(objective, gain)
        ));
    }
}

/// `-12.5% (95% interval -15.0% to -9.91%)`
fn compared(objective: &Objective, gain: &Gain) -> String {
    let [low, high] = gain.interval.unwrap_or_default();
    let change = |cost| change(objective, gain, cost);
    let interval =
        if low < high { format!(" (95% interval {} to {})", change(low), change(high)) } else { String::new() };
    change(gain.cost) + &interval
}

fn contrast(objective: &Objective, gain: &Gain) -> String {
    format!(
        "{} against {}, {}",
        amount(objective, gain.cost),
        amount(objective, gain.baseline),
        compared(objective, gain)
    )
}

fn best(page: &mut Page, spec: &Spec, findings: &Findings) {
    let baseline = if spec.has_baseline_command() { spec.baseline_line() } else { settings(&spec.baseline) };
    let mut rows: Vec<_> = findings.winner().map(|config| ("best".to_string(), settings(config))).into_iter().collect();
    rows.push(("baseline".into(), baseline));
    for (aim, (objective, &cost)) in spec.objectives.iter().zip(findings.baseline.iter().flatten()).enumerate() {
        let gain = findings.winner().and(findings.gains.get(aim));
        rows.push((
            objective.name().into(),
            gain.map_or_else(|| amount(objective, cost), |gain| contrast(objective, gain)),
        ));
    }
    page.table(&rows);
}

fn inputs(page: &mut Page, spec: &Spec, findings: &Findings) {
    let Some((worst, gain)) = super::json::worst_input(spec, findings) else { return };
    let objective = &spec.objectives[0];
    page.gap();
    let lead = if gain.cost > gain.baseline {
        "The worst regression is on"
    } else {
        "No input regressed. The least gain is on"
    };
    page.line(format!("{lead} {worst}: {}.", change(objective, gain, gain.cost)));
    let rows = spec
        .inputs
        .iter()
        .zip(&findings.input_gains)
        .map(|(input, gain)| (input.name.clone(), contrast(objective, gain)));
    page.table(&rows.take(MOST_ROWS).collect::<Vec<_>>());
}

fn front(page: &mut Page, spec: &Spec, findings: &Findings) {
    let Some(last) = findings.front.len().checked_sub(1) else { return };
    let names: Vec<_> = spec.objectives.iter().map(|objective| objective.name()).collect();
    let shown = last.min(MOST_ROWS - 1);
    let part = if shown < last { format!("; {MOST_ROWS} of {}, all in --json", last + 1) } else { String::new() };
    page.gap();
    page.line(format!("Pareto front ({}{part}):", names.join(", ")));
    for (config, costs) in (0..=shown).map(|row| &findings.front[row * last / shown.max(1)]) {
        let cells =
            spec.objectives.iter().zip(costs).map(|(objective, &cost)| format!("{:>12}  ", amount(objective, cost)));
        page.item(&cells.collect::<String>(), config.as_ref().map_or("the baseline".into(), settings));
    }
}

fn effort(page: &mut Page, findings: &Findings) {
    let baseline = findings.repeats.iter().filter(|repeat| repeat.role == Role::Baseline).count();
    let end = match findings.stop {
        _ if findings.beyond_budget > 0 => {
            format!(" The history has {} more, which a larger --budget takes in.", findings.beyond_budget)
        }
        Stop::NothingLeft => " The search has nothing left to try.".into(),
        _ => String::new(),
    };
    page.line(format!(
        "{} in {}, with {} of the baseline and {} of the best.{end}",
        count(findings.trials.len(), "trial"),
        time(findings.spent),
        count(baseline, "repeat"),
        findings.repeats.len() - baseline,
    ));
}

fn importance(page: &mut Page, findings: &Findings) {
    let matter = findings.importance.iter().filter(|(_, share)| *share >= LEAST_SHARE);
    let shares: Vec<_> = matter.map(|(name, share)| format!("{name} {}", percent(*share))).collect();
    page.line(match &shares[..] {
        [] => "These trials do not show which parameters mattered.".into(),
        _ => format!("What mattered: {}.", shares.join(", ")),
    });
}

fn setbacks(page: &mut Page, findings: &Findings) {
    let mut by_cause = BTreeMap::new();
    for evaluated in findings.trials.iter().chain(&findings.repeats) {
        if let Some((cause, note)) = &evaluated.setback {
            by_cause.entry(*cause).or_insert((0, &evaluated.config, note)).0 += 1;
        }
    }
    for (cause, (number, config, note)) in by_cause {
        let what = match cause {
            Cause::Crashed => "failed",
            Cause::TimedOut => "timed out",
            Cause::WrongOutput => "gave a wrong or changed output",
            Cause::NoCost => "gave no value for an objective",
            Cause::CutShort if number == 1 => "was cut short",
            Cause::CutShort => "were cut short",
        };
        let note = shortened(&note.split_whitespace().collect::<Vec<_>>().join(" "), LONGEST_NOTE);
        let first = if number > 1 { ", the first" } else { "" };
        page.line(format!("{} {what}{first} with {}: {note}", count(number, "run"), settings(config)));
    }
}

fn checks(page: &mut Page, spec: &Spec, findings: &Findings) {
    let has_own_check = spec.has_own_check();
    if has_own_check {
        page.line("Every run had to pass your check.");
    }
    if spec.check.is_on && !findings.is_check_blind {
        let ignored = findings.ignored.join("; ");
        let rest = if ignored.is_empty() { ignored } else { format!(" Not checked: {ignored}.") };
        page.line(format!("Outputs were compared with the baseline's.{rest}"));
        let changed = findings.trials.iter().filter(|trial| matches!(trial.setback, Some((Cause::WrongOutput, _))));
        if !has_own_check && 2 * changed.count() >= findings.trials.len().max(1) {
            page.line("If the output is meant to change, give --tolerance, your own --check, or --no-compare.");
        }
    } else if !has_own_check {
        page.line(match spec.check.is_on {
            true => "Results were not checked, since the output has nothing to compare; see --output and --check.",
            false => "Results were not checked.",
        });
    }
}
