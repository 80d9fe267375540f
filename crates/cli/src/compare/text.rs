//! A comparison for a terminal.

use trimtab_tune::sameness::sides::{self, Comparison};

use super::outcome::{Failure, Outcome, Setting, Side};
use super::ratio::{Bound, Ratio, Timing, Verdict};
use crate::words::{Page, count, figures, time};

pub fn render(outcome: &Outcome) -> String {
    let mut page = Page::default();
    if let Some(failed) = &outcome.failure {
        failure(&mut page, failed);
        return page.finish();
    }
    row(&mut page, ["", "stock", "trimtab", "speed-up", "95% interval", "trimtab is"]);
    for setting in &outcome.settings {
        let Some(ratio) = &setting.speedup else { continue };
        let name = if setting.busy_loops == 0 { "idle".into() } else { count(setting.busy_loops, "busy loop") };
        let (speedup, interval) = speedup(ratio);
        let verdict = match ratio.verdict {
            Verdict::Faster => "faster",
            Verdict::Slower => "slower",
            Verdict::NoClearDifference => "no clear difference",
        };
        row(&mut page, [&name, &typical(&setting.stock), &typical(&setting.trimtab), &speedup, &interval, verdict]);
    }
    page.gap();
    let rounds = outcome.settings.first().map_or(0, |setting| setting.stock.len());
    page.line(format!("Times are geometric means of {}.", count(rounds, "run")));
    let timings = outcome.settings.iter().flat_map(|setting| setting.stock.iter().chain(&setting.trimtab));
    if let stopped @ 1.. = timings.filter(|timing| timing.timed_out).count() {
        let (runs, limit) = (count(stopped, "run"), time(outcome.limit_seconds));
        page.line(format!("{runs} timed out at the limit of {limit}, which counts as a lower bound (>)."));
    }
    if !outcome.saw_regions {
        page.line(
            "No OpenMP region was seen, so trimtab had nothing to tune. `trimtab report` after `trimtab run` says why.",
        );
    }
    sameness(&mut page, &outcome.output);
    page.finish()
}

/// The newest pair of times.
pub fn latest(setting: &Setting) -> String {
    let last = |timings: &[Timing]| typical(&timings[timings.len().saturating_sub(1)..]);
    format!("{} stock {}, trimtab {}", setting.name, last(&setting.stock), last(&setting.trimtab))
}

fn row(page: &mut Page, [name, stock, trimtab, speedup, interval, verdict]: [&str; 6]) {
    page.line(format!("{name:<15}{stock:>10}{trimtab:>11}{speedup:>11}   {interval:<17}{verdict}"));
}

fn typical(timings: &[Timing]) -> String {
    let mean = timings.iter().map(|timing| timing.seconds.ln()).sum::<f64>() / timings.len() as f64;
    format!("{}{}", if timings.iter().any(|timing| timing.timed_out) { ">" } else { "" }, time(mean.exp()))
}

fn speedup(ratio: &Ratio) -> (String, String) {
    let [estimate, low, high] = [ratio.estimate, ratio.low, ratio.high].map(figures);
    match ratio.bound {
        Bound::Exact => (format!("{estimate}x"), format!("{low} to {high}")),
        Bound::AtLeast => (format!(">{estimate}x"), format!("{low} or more")),
        Bound::AtMost => (format!("<{estimate}x"), format!("{high} or less")),
        Bound::Unknown => ("unknown".into(), "raise --limit".into()),
    }
}

fn sameness(page: &mut Page, output: &Comparison) {
    page.line(match output.verdict {
        sides::Verdict::Same => "The output is the same.",
        sides::Verdict::Reordered => "The output has the same lines in a different order.",
        sides::Verdict::Different if output.difference.is_some() => "The output is DIFFERENT.",
        sides::Verdict::Different => "The output is DIFFERENT, past the part that is compared line by line.",
        sides::Verdict::Empty => "The output is the same: nothing was printed.",
        sides::Verdict::Unknown => "The output could not be compared.",
    });
    if let Some(difference) = &output.difference {
        for (side, line) in [("stock:  ", &difference.stock), ("trimtab:", &difference.trimtab)] {
            page.item(&format!("  line {}, {side} ", difference.line), line.as_deref().unwrap_or("(missing)"));
        }
    }
    if output.varying_lines > 0 {
        let lines = count(output.varying_lines, "line");
        page.line(format!("What already varies between stock runs, such as timings, was left out of {lines}."));
    }
    if output.varying_end {
        page.line("The output is long and its end varies between stock runs, so that end was left out.");
    }
}

fn failure(page: &mut Page, failure: &Failure) {
    let how = match (failure.status, failure.signal) {
        (Some(status), _) => format!("exit status {status}"),
        (None, signal) => format!("signal {}", signal.unwrap_or(0)),
    };
    let side = if failure.side == Side::Stock { "without" } else { "with" };
    page.line(format!("The command failed {side} trimtab ({how}), so the comparison stopped."));
    let lines: Vec<_> = failure.stderr.lines().collect();
    lines[lines.len().saturating_sub(10)..].iter().for_each(|line| page.item("  | ", line));
}
