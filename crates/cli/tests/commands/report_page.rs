//! What the page says.

use std::fs;

use trimtab_space::model::{Action, Advice, Door, Feature, Known, Model, Objective, Rule, Stage, Tree};
use trimtab_space::record::{ProcessRecord, RegionRecord, Seen, Span, Timeline};

use crate::report::{process, region};
use crate::report_sources::{page, rank, save_recording, save_run, save_study, sizes};
use crate::sandbox::{Sandbox, assert_says, stderr};

const AIMS: [&str; 2] = ["time", "max:rate"];

#[test]
fn with_nothing_to_show_it_names_the_commands_and_makes_no_state() {
    let sandbox = Sandbox::new();
    let commands = ["<code>trimtab run -- CMD", "<code>trimtab record -- CMD", "<code>trimtab tune -p"];
    let text = page(&sandbox, "");
    assert_says(&text, &commands);
    assert_says(&text, &["No run is recorded.", "The history has no study.", "The built-in model is in use."]);
    assert!(!sandbox.home().path().exists());
}

#[test]
fn a_run_shows_its_load_and_its_crossover() {
    let sandbox = Sandbox::new();
    save_run(&sandbox, &[rank(0, vec![RegionRecord { sizes: sizes(), ..region(16, 2.0) }])]);
    let load = "Some of the 4 usable cores were taken for 25% of the sampled time.";
    assert_says(&page(&sandbox, ""), &[load, "Threads paid above about 200 iterations", "more than about 2.00 µs"]);
}

#[test]
fn a_recorded_loop_shows_its_crossover_without_a_run() {
    let sandbox = Sandbox::new();
    save_recording(&sandbox, "superseded", "superseded.rs:1:1");
    let recording = save_recording(&sandbox, "heat", "src/heat.rs:12:5");
    fs::write(recording.dir.join("2.tsv"), "nonsense").unwrap();
    let text = page(&sandbox, "");
    assert_says(&text, &["<h3>heat.rs:12:5", "Threads paid above about 200 iterations", "Damaged recordings"]);
    assert!(text.contains("<h1>heat</h1>") && !text.contains("superseded"));
}

#[test]
fn the_latest_study_is_shown_unless_another_is_named() {
    let sandbox = Sandbox::new();
    save_study(&sandbox, "resumed", "mode", AIMS, 40, 2000);
    save_study(&sandbox, "other", "mode", AIMS, 20, 1000);
    let gist = "The search of resumed tried 40 configs in 40 runs. The best by time is mode=mode0 size=1, at 1.00 s.";
    let more = ["The parameter that mattered most is size.", "The Pareto front has 32 configs.", "more is better"];
    assert_says(&page(&sandbox, ""), &[&[gist], &more[..]].concat());
    assert_says(&page(&sandbox, "--study 2"), &["The search of other tried 20 configs"]);
    let refused = sandbox.trimtab(&["report", "--html", "new.html", "--study", "3"]).assert().code(1);
    assert_says(&stderr(&refused), &["there is no study 3"]);
    assert!(!sandbox.path("new.html").exists());
}

#[test]
fn what_is_damaged_is_named_and_the_rest_is_shown() {
    let sandbox = Sandbox::new();
    let spans = vec![Span { load: Some((-1.0, 1e30)), seen: vec![Seen(Some(7), 0, u16::MAX), Seen(None, 9, 1)] }; 3];
    let odd = |step| Timeline { step, spans: spans.clone(), ..rank(0, Vec::new()).timeline };
    let record = |(pid, step)| ProcessRecord { timeline: odd(step), ..rank(pid, vec![region(16, 0.0)]) };
    save_run(&sandbox, &(0..).zip([0.0, -1.0, 1e-300, 0.5, 1e300]).map(record).collect::<Vec<_>>());
    for name in ["history.sqlite", "model.txt"] {
        fs::write(sandbox.home().path().join(name), "nonsense ".repeat(99)).unwrap();
    }
    let text = page(&sandbox, "--trace trace.json");
    assert_says(&text, &["The history cannot be read", "it is not a trimtab model", "app+0x10"]);
    assert!(!text.contains("NaN"));
}

#[test]
fn a_record_from_before_timelines_is_still_shown() {
    let sandbox = Sandbox::new();
    save_run(&sandbox, &[process(1, vec![region(16, 1.0)])]);
    sandbox.output(r#"sed -i 's/,"timeline":{[^}]*}//; s/,"sizes":\[\]//' state/runs/*/*.json"#);
    sandbox.output("! grep -q 'timeline\\|sizes' state/runs/*/*.json");
    assert_says(&page(&sandbox, ""), &["The longest is app+0x10", "The last run has no samples"]);
}

#[test]
fn a_large_run_and_a_large_study_give_a_small_page() {
    let sandbox = Sandbox::new();
    let regions = |rank: u64| (0..1000).map(|index| region(1000 * rank + index, 1.0 / (1 + index) as f64)).collect();
    let ranks = (0..40).map(|index| rank(index, if index < 3 { regions(index.into()) } else { vec![region(0, 1.0)] }));
    save_run(&sandbox, &ranks.collect::<Vec<_>>());
    save_study(&sandbox, "large", "mode", ["time", "memory"], 2000, 1);
    let text = page(&sandbox, "");
    assert_says(&text, &["3,000 parallel regions", "2,900 further regions", "of the 40 processes", "2,000 configs"]);
    assert!(text.len() < 250_000, "{} bytes", text.len());
}

#[test]
fn a_large_model_is_drawn_in_part() {
    let sandbox = Sandbox::new();
    let leaf = || Tree::of(Advice { action: Action::SERIAL, confidence: 0.5, cases: 2 });
    let tree = (0..40).fold(leaf(), |above, step| Tree::split(Feature::Iterations as u8, step as f32, leaf(), above));
    let rules = vec![Rule { door: Door::Loop, stage: Stage::Timed, covers: Vec::new(), tree }];
    let known = vec![Known { name: "site".into(), sites: Vec::new(), likeness: Vec::new(), rules }; 300];
    fs::write(sandbox.path("large"), Model { known, ..Model::empty(Objective::Time, 2) }.to_string()).unwrap();
    let text = sandbox.output("TRIMTAB_MODEL=large $T report --html -");
    assert_says(&text, &["rules for 300 recorded sites", "more questions, not drawn", "The rest of this model"]);
    assert!(text.len() < 300_000, "{} bytes", text.len());
    assert_says(&sandbox.output("TRIMTAB_MODEL=none $T report --html -"), &["no model is in use"]);
}

#[test]
fn an_imported_cost_is_given_no_unit() {
    let sandbox = Sandbox::new();
    fs::write(sandbox.path("kernel.csv"), "block size,time\n32,2.5\n64,1.25\n").unwrap();
    sandbox.output("$T history import kernel.csv");
    assert_says(&page(&sandbox, ""), &["is block size=64, at 1.250.", "Effect of block size", "no Pareto front"]);
}
