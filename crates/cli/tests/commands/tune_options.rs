//! The options of `trimtab tune`, its file, and its replays.

use std::fs;

use serde_json::json;

use crate::sandbox::{Sandbox, assert_says, json, stderr, stdout};

#[test]
fn a_replay_lists_every_evaluation_and_keeps_no_history() {
    let sandbox = Sandbox::new();
    fs::write(sandbox.path("t.csv"), "n,mode,time\n1,a,4\n2,a,\n2,b,1.5\n").unwrap();
    let arguments = ["tune", "--replay", "t.csv", "--history", "t.csv", "--seed", "1"];
    let found = json(&sandbox.trimtab(&arguments).arg("--json").assert().success());
    assert_eq!(found["best"], json!({"config": {"n": 2, "mode": "b"}, "cost": 1.5}));
    let trials = found["trials"].as_array().unwrap();
    assert!(trials.len() == 3 && trials.contains(&json!({"config": {"n": 2, "mode": "a"}, "cost": null})));
    assert_says(&stdout(&sandbox.trimtab(&arguments).assert().success()), &["mode=b n=2", "1 failed", "used up"]);
    assert!(!sandbox.home().path().exists());
}

#[test]
fn an_exhaustive_replay_takes_the_whole_table() {
    let script = "(echo n,time; seq -f '%g,1' 300) > t.csv; $T tune --replay t.csv --method exhaustive";
    assert_says(&Sandbox::new().output(script), &["300 evaluations of 300 rows"]);
}

#[test]
fn options_override_a_file_whose_paths_start_at_its_directory() {
    let sandbox = Sandbox::new();
    fs::create_dir(sandbox.path("case")).unwrap();
    fs::write(sandbox.path("case/deck.in"), "mine").unwrap();
    fs::write(sandbox.path("case/deck.tpl"), "cost {n}\n").unwrap();
    let toml = "command = 'cat deck.in'\nobjective = 'min'\nparameters.n = '1..9'\ntemplates.'deck.in' = 'deck.tpl'";
    fs::write(sandbox.path("case/trimtab.toml"), toml).unwrap();
    for place in ["--trial-directory", "--in-place"] {
        let arguments = ["tune", "case/trimtab.toml", "-p", "n=8,007,1e3", "--json", place];
        assert_eq!(json(&sandbox.trimtab(&arguments).assert().success())["best"]["config"], json!({"n": "007"}));
        assert_eq!(fs::read_to_string(sandbox.path("case/deck.in")).unwrap(), "mine");
    }
}

#[test]
fn a_log_that_trials_write_does_not_stop_a_resume_but_a_new_script_does() {
    let sandbox = Sandbox::new();
    let script = "echo $1 >> $2; echo $1\n";
    fs::write(sandbox.path("app.sh"), script).unwrap();
    fs::write(sandbox.path("log"), "").unwrap();
    let runs = || {
        let arguments = ["tune", "-p", "n=3,2,1", "--objective", "min", "--", "sh", "app.sh", "{n}", "log"];
        sandbox.trimtab(&arguments).assert().success();
        fs::read_to_string(sandbox.path("log")).unwrap().lines().count()
    };
    let first = runs();
    assert_eq!(runs(), first);
    fs::write(sandbox.path("app.sh"), format!("{script}# changed\n")).unwrap();
    assert!(runs() >= first + 3);
}

#[test]
fn mistaken_options_are_explained() {
    let sandbox = Sandbox::new();
    for (arguments, phrase) in [
        ("", "nothing to tune"),
        ("-p n=1..4 echo {n}", "put `--` before the command"),
        ("-p n -- echo {n}", "expected -p NAME=VALUES"),
        ("-p size=1..4 --default sise=2 -- echo {size}", "did you mean `size`?"),
        ("-p n=1..4 --budget 0 -- echo {n}", "above 0"),
        ("--replay t.csv -p n=1..4", "cannot be used with"),
        ("--replay t.csv --budget 10m", "not a time"),
    ] {
        let result = sandbox.trimtab(&["tune"]).args(arguments.split_whitespace()).assert().failure();
        assert_says(&stderr(&result), &[phrase]);
    }
}
