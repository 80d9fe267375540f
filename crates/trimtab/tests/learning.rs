//! Models and recordings, which a process learns of from its environment. Each test runs this binary again.

#![cfg(all(target_os = "linux", not(feature = "rayon")))]

use std::hint::black_box;
use std::path::Path;
use std::process::{Command, Output};
use std::{env, fs};

use trimtab_space::model::*;
use trimtab_space::{Grain, Placement, Wait};

/// Runs one loop as two materials, and prints its bits and what it settled on. Another loop runs once.
#[test]
#[ignore = "the other tests run it"]
fn program() {
    let values: Vec<f64> = (1..2000).map(|at| 1.0 / f64::from(at)).collect();
    let mut bits = std::collections::BTreeSet::new();
    for material in ["gas", "steel"].into_iter().cycle().take(1600) {
        let sum = || trimtab::reduce(&values, trimtab::Sum, |value| black_box(value).exp());
        bits.insert(
            trimtab::with_feature("cells", 1100, || trimtab::with_feature("material", material, sum)).to_bits(),
        );
    }
    let threads: Vec<_> = trimtab::report().iter().map(|tuned| tuned.threads).collect();
    trimtab::forall(0..77, |item| _ = black_box(item));
    println!("\nbits {bits:?}\nthreads {threads:?}");
}

fn run(variables: &[(&str, &str)]) -> (String, String, String) {
    let mut command = Command::new(env::current_exe().unwrap());
    command.args(["--ignored", "--nocapture", "program"]).env_clear().env("TRIMTAB_THREADS", "2");
    let Output { status, stdout, stderr } = command.envs(variables.iter().copied()).output().unwrap();
    let (stdout, stderr) = (String::from_utf8(stdout).unwrap(), String::from_utf8(stderr).unwrap());
    assert!(status.success(), "{stdout}{stderr}");
    let line = |start| stdout.lines().find_map(|line| line.strip_prefix(start)).unwrap().to_owned();
    (line("bits "), line("threads "), stderr)
}

/// The names and rows of the one table in `dir`.
fn table(dir: &Path) -> Vec<Vec<String>> {
    let text = fs::read_to_string(fs::read_dir(dir).unwrap().next().unwrap().unwrap().path()).unwrap();
    text.lines().skip(1).map(|line| line.split('\t').map(String::from).collect()).collect()
}

fn has_two_cores() -> bool {
    std::thread::available_parallelism().unwrap().get() > 1
}

#[test]
fn a_frozen_model_decides_by_the_programs_features_and_a_damaged_one_is_ignored() {
    let leaf = |share| {
        let action = Action { share, wait: Wait::Spin, placement: Placement::Spread, grain: Grain::Coarse };
        Tree::of(Advice { action, confidence: 1.0, cases: 1 })
    };
    let (dir, plain) = (tempfile::tempdir().unwrap(), run(&[]).0);
    let path = dir.path().join("model");
    let variables = [(MODEL_VARIABLE, path.to_str().unwrap()), (MODE_VARIABLE, "frozen")];
    let both = if has_two_cores() { "[1, 2]" } else { "[1, 1]" };
    for (extra, expected) in [("app:material=steel", both), ("app:material=wood", "[1, 1]")] {
        let tree = Tree::split(Feature::ALL.len() as u8, 0.5, leaf(Share::One), leaf(Share::Cores));
        let rules = vec![Rule { door: Door::Loop, stage: Stage::Timed, covers: Vec::new(), tree }];
        let model = Model { rules, extras: vec![extra.into()], ..Model::empty(Objective::Time, 2) };
        fs::write(&path, model.to_string()).unwrap();
        assert_eq!(run(&variables), (plain.clone(), expected.into(), String::new()));
    }
    fs::write(&path, fs::read_to_string(&path).unwrap().replace("0.5", "0.6")).unwrap();
    let (bits, _, complaint) = run(&variables);
    assert!(bits == plain && complaint.lines().count() == 1 && complaint.contains("changed"), "{complaint}");
}

#[test]
fn exploring_keeps_the_bits_and_records_the_features() {
    let dir = tempfile::tempdir().unwrap();
    let (bits, ..) = run(&[("TRIMTAB_RECORD", dir.path().to_str().unwrap()), (MODE_VARIABLE, "exploring")]);
    assert_eq!(bits, run(&[]).0);
    let rows = table(dir.path());
    assert!(
        rows[0].ends_with(&["app:cells", "app:material=gas", "app:material=steel"].map(String::from)),
        "{:?}",
        rows[0]
    );
    for features in [["1024", "1", ""], ["1024", "", "1"]].map(|values| values.map(String::from)) {
        let has =
            |threads| rows.iter().any(|row| row.ends_with(&features) && row[1].contains(file!()) && row[3] == threads);
        assert!(has("1") && has("2") == has_two_cores(), "{rows:?}");
    }
}

#[test]
fn a_loop_that_runs_once_has_another_setting_in_each_recording() {
    let threads = ["0", "1"].map(|turn| {
        let dir = tempfile::tempdir().unwrap();
        let place = dir.path().to_str().unwrap();
        run(&[("TRIMTAB_RECORD", place), ("TRIMTAB_RECORD_TURN", turn), (MODE_VARIABLE, "exploring")]);
        let rows = table(dir.path());
        let iterations = rows[0].iter().position(|name| name == "iterations").unwrap();
        rows.into_iter().find(|row| row[iterations] == "77").unwrap().swap_remove(3)
    });
    assert_eq!(threads, ["1", if has_two_cores() { "2" } else { "1" }]);
}
