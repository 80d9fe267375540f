//! Models and recordings in the real runtime.

use std::collections::BTreeSet;
use std::fs;

use trimtab_space::model::*;
use trimtab_space::{Grain, Placement, Wait};

use crate::programs::region;
use crate::sandbox::{Sandbox, assert_says, stderr, stdout};

/// The program, and what it prints on its own runtime.
fn built() -> (Sandbox, String) {
    let sandbox = Sandbox::new();
    sandbox.compile(include_str!("programs/sizes.c"), "-O2 -g -fopenmp -lm");
    let answer = sandbox.output("OMP_WAIT_POLICY=passive ./app");
    (sandbox, answer)
}

/// Gives every member a thread where the feature in `slot` is above `threshold`.
fn model(slot: usize, threshold: f32) -> Model {
    let leaf = |share| {
        let action = Action { share, wait: Wait::Sleep, placement: Placement::Spread, grain: Grain::Coarse };
        Tree::of(Advice { action, confidence: 1.0, cases: 1 })
    };
    let tree = Tree::split(slot as u8, threshold, leaf(Share::One), leaf(Share::Members));
    let rule = |&stage| Rule { door: Door::Region, stage, covers: Vec::new(), tree: tree.clone() };
    let rules = Stage::ALL.iter().map(rule).collect();
    Model { rules, extras: vec!["app:deck=sod".into()], ..Model::empty(Objective::Time, 4096) }
}

/// How many launches of `add` the model gave one thread.
fn advised_serial(sandbox: &Sandbox) -> u64 {
    let report = sandbox.report();
    let choices = region(&report, "add")["choices"].as_array().unwrap();
    assert!(choices.iter().all(|choice| choice["why"] == "advised by the trained model"), "{choices:#?}");
    choices.iter().filter(|choice| choice["threads"] == 1).map(|choice| choice["launches"].as_u64().unwrap()).sum()
}

#[test]
fn a_frozen_model_decides_each_launch_by_its_size() {
    let (sandbox, answer) = built();
    fs::write(sandbox.path("rules"), model(Feature::Iterations as usize, 1000.0).to_string()).unwrap();
    assert_eq!(sandbox.output(r#"TRIMTAB_MODEL=rules TRIMTAB_MODE=Frozen "$T" run ./app"#), answer);
    // On a busy machine a stall may stop the carrying for a while.
    let serial = advised_serial(&sandbox);
    let was_held_back = !region(&sandbox.report(), "add")["not_carried"].as_array().unwrap().is_empty();
    assert!(serial == 1500 || was_held_back && (1..1500).contains(&serial), "{serial}");
}

#[test]
fn the_model_in_the_state_directory_is_told_the_features_of_the_process() {
    let (sandbox, answer) = built();
    fs::create_dir(sandbox.home().path()).unwrap();
    fs::write(sandbox.home().path().join(FILE_NAME), model(Feature::ALL.len(), 0.5).to_string()).unwrap();
    for (features, is_serial) in [("deck = sod", false), ("cells=10,deck=noh", true)] {
        let script = format!(r#"eval "$("$T" env)"; TRIMTAB_FEATURES='{features}' TRIMTAB_MODE=frozen ./app"#);
        assert_eq!(sandbox.output(&script), answer);
        assert_eq!(advised_serial(&sandbox) > 0, is_serial);
    }
}

#[test]
fn a_model_that_cannot_be_used_costs_one_line() {
    let (sandbox, answer) = built();
    let whole = model(0, 1.0).to_string();
    fs::write(sandbox.path("cut"), &whole[..whole.len() / 2]).unwrap();
    fs::write(sandbox.path("newer"), whole.replace("model 1", "model 2")).unwrap();
    sandbox.output("mkfifo pipe");
    let causes = [("cut", "cut short"), ("newer", "version"), ("app", "not a trimtab"), ("pipe", "not a trimtab")];
    for (file, cause) in causes.into_iter().chain([("missing", "No such file")]) {
        let result = sandbox.shell(&format!(r#"TRIMTAB_MODEL={file} "$T" run ./app"#)).assert().success();
        assert_eq!((stdout(&result), stderr(&result).lines().count()), (answer.clone(), 1));
        assert_says(&stderr(&result), &[file, "is ignored", cause]);
    }
}

#[test]
fn exploring_keeps_the_answer_and_times_each_size_on_one_thread_and_two() {
    let (sandbox, answer) = built();
    assert_eq!(sandbox.output(r#"mkdir seen; TRIMTAB_RECORD=seen TRIMTAB_MODE=exploring "$T" run ./app"#), answer);
    let table = sandbox.output("cat seen/*.tsv");
    let mut rows = table.lines().skip(1).map(|line| line.split('\t').collect::<Vec<_>>());
    let names = rows.next().unwrap();
    let column = |name| names.iter().position(|other| *other == name).unwrap();
    let (iterations, threads, grain) = (column("iterations"), column("threads"), column("grain"));
    let seen: BTreeSet<_> = rows.map(|row| (row[iterations], row[threads], row[grain])).collect();
    for size in ["100", "20000", "40000"] {
        assert!(seen.contains(&(size, "1", "coarse")) && seen.contains(&(size, "2", "coarse")), "{seen:?}");
    }
    let regrained: BTreeSet<_> = seen.iter().filter(|row| row.2 != "coarse").map(|row| row.0).collect();
    assert_eq!(regrained, ["20000"].into());
}
