//! What `trimtab train` prints for people.

use std::path::Path;

use trimtab_learn::score::{RealScores, Score, Scores, Stages};
use trimtab_learn::{Assessment, DEFAULT, Recognition, Training};
use trimtab_space::model::{MODEL_VARIABLE, Objective};

use super::inputs::Summary;
use crate::words::{Page, count, harmless, shortened};

const LABEL: usize = 36;

pub fn training(read: &Summary, training: &Training, path: &Path, is_in_use: bool) -> String {
    let mut page = opening(read);
    page.line(format!("General rules, scored {}:", training.left_out.phrase()));
    page.gap();
    stages_heading(&mut page);
    for scores in &training.candidates {
        let is_kept = scores.name == training.kept;
        let name = if scores.name == DEFAULT { "the built-in model" } else { &scores.name };
        with_loads(&mut page, &format!("{name}{}", if is_kept { " (kept)" } else { "" }), scores, is_kept);
    }
    with_loads(&mut page, "the best fixed action", &training.fixed, false);
    legend(&mut page, &training.fixed);

    if training.kept == DEFAULT {
        page.line(format!("Only what is known of the recorded sites is stored, as {}.", training.why_default()));
    }
    let known = &training.model.known;
    if !known.is_empty() {
        let with_rules = known.iter().filter(|known| !known.rules.is_empty()).count();
        page.line(format!("The model knows {}, and has special rules for {with_rules}.", count(known.len(), "site")));
        page.line(format!("On the cases that it was trained on it has {}.", training.fitted.overall));
    }
    recognition(&mut page, training.recognition, "held-out case", "of the same builds");
    if training.model.objective != Objective::Time {
        page.line("Any program that runs with this model is frozen, since trials go by time.");
    }
    page.line(match is_in_use {
        true => format!(
            "Wrote {}. Later runs of any program use it, and `trimtab explain` shows its rules.",
            path.display()
        ),
        false => format!("Wrote {}. Name it in {MODEL_VARIABLE} to use it.", path.display()),
    });
    page.finish()
}

pub fn assessment(read: &Summary, assessment: &Assessment) -> String {
    let mut page = opening(read);
    stages_heading(&mut page);
    with_loads(&mut page, "the model", &assessment.model, true);
    for run in &assessment.model.runs {
        stages_row(&mut page, &format!("  {}", run_label(&run.program, run.beside)), &run.stages);
    }
    with_loads(&mut page, "the best fixed action", &assessment.fixed, true);
    legend(&mut page, &assessment.fixed);
    recognition(&mut page, assessment.recognition, "case", "of rebuilt regions");
    if !assessment.real.is_empty() {
        real(&mut page, &assessment.real);
    }
    page.finish()
}

fn opening(read: &Summary) -> Page {
    let mut page = Page::default();
    let [recordings, programs] = [count(read.recordings, "recording"), count(read.programs, "program")];
    let [rows, cases] = [count(read.rows, "row"), count(read.cases, "case")];
    page.line(format!("Read {recordings} of {programs}: {rows}, which make {cases} with configs to compare."));
    page.gap();
    page
}

fn row(page: &mut Page, label: &str, cells: &[String]) {
    let cells: String = cells.iter().map(|cell| format!("{cell:>10}")).collect();
    page.line(format!("  {:LABEL$}{cells}", shortened(&harmless(label), LABEL)));
}

fn share(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

fn stages_heading(page: &mut Page) {
    row(page, "", &["          once timed", "     at first launch"].map(String::from));
    row(page, "", &["speed", "right", "speed", "right"].map(String::from));
}

fn stages_row(page: &mut Page, label: &str, stages: &Stages) {
    let cells = |score: Option<Score>| {
        score.map_or(["-", "-"].map(String::from), |score| [score.speed, score.right].map(share))
    };
    row(page, label, [stages.timed, stages.first].map(cells).as_flattened());
}

fn with_loads(page: &mut Page, label: &str, scores: &Scores, has_loads: bool) {
    stages_row(page, label, &scores.overall);
    for load in scores.loads.iter().filter(|_| has_loads) {
        stages_row(page, &format!("  beside {}", count(load.beside, "busy loop")), &load.stages);
    }
}

fn run_label(program: &str, beside: Option<u32>) -> String {
    beside.map_or(program.into(), |beside| format!("{program} beside {beside}"))
}

fn legend(page: &mut Page, fixed: &Scores) {
    page.gap();
    page.item("speed: ", "the share of the speed that the best config for every site and size would give");
    page.item("right: ", "the launches whose serial-or-parallel choice was right, or cost under 5%");
    page.line(format!("The best fixed action is {}.", fixed.name));
    page.gap();
}

fn recognition(page: &mut Page, recognition: Option<Recognition>, noun: &str, whose: &str) {
    if let Some(Recognition { cases, right, mistaken }) = recognition {
        page.line(format!(
            "It recognises {right} of {} {whose}, and takes {mistaken} for another.",
            count(cases, noun)
        ));
    }
}

fn real(page: &mut Page, runs: &[RealScores]) {
    page.line("What the frozen and tuned runs chose, priced with the exploring runs' costs:");
    page.gap();
    row(page, "", &["speed", "right", "fixed", "measured", "coverage"].map(String::from));
    for run in runs {
        let cells = [run.priced.speed, run.priced.right, run.fixed_speed, run.measured_speed, run.coverage];
        row(page, &format!("{}, {}", run_label(&run.program, run.beside), run.mode), &cells.map(share));
    }
    page.gap();
    page.item("fixed:    ", "the speed of the best fixed action for that program and load");
    page.item("measured: ", "the speed by the run's own clock, first launches and trials included");
    page.item("coverage: ", "the share of the run's time in launches that the exploring runs can price");
}
