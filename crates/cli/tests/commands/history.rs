//! `trimtab history`.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, assert_says, json, stderr};

/// Study 1 is of `app` and study 2 of `other`.
fn with_two_studies() -> Sandbox {
    let sandbox = Sandbox::new();
    fs::write(sandbox.path("table.csv"), "n,flag,time\n1,-O1,3.5\n2,=1+1,1.25\n4,-O3,\n").unwrap();
    fs::write(sandbox.path("other.csv"), "mode,bytes\n\x1b[2J,12345678\n").unwrap();
    let said = sandbox.output("$T history import table.csv --program app --machine desk; $T history import other.csv");
    assert_says(&said, &["Added 3 trials to study 1 (app on desk, by time).", "study 2 (other on unknown, by bytes)"]);
    sandbox
}

fn studies(sandbox: &Sandbox) -> Vec<Value> {
    json(&sandbox.trimtab(&["history", "--json"]).assert().success())["studies"].as_array().unwrap().clone()
}

#[track_caller]
fn assert_refuses(sandbox: &Sandbox, arguments: &str, phrase: &str) {
    assert_says(&stderr(&sandbox.shell(&format!("$T history {arguments}")).assert().failure().stdout("")), &[phrase]);
}

#[test]
fn looking_at_no_history_makes_none() {
    let sandbox = Sandbox::new();
    assert_says(&sandbox.output("$T history; $T history prune --all"), &["history is empty", "nothing was removed"]);
    assert!(studies(&sandbox).is_empty());
    assert_refuses(&sandbox, "export", "there is no history");
    assert_refuses(&sandbox, "import missing.csv", "cannot import missing.csv");
    assert!(!sandbox.path("state").exists());
}

#[test]
fn studies_are_listed_and_shown_with_their_best() {
    let sandbox = with_two_studies();
    let list = sandbox.output("$T history");
    assert_says(&list, &["1 app on desk, 3 trials (1 failed)", "best time 1.250: flag==1+1 n=2", r"mode=\u{1b}[2J"]);
    assert!(!sandbox.output("$T history list --program other").contains("desk"));
    assert_eq!(sandbox.output("$T history --program other"), sandbox.output("$T history list --program other"));
    assert_refuses(&sandbox, "--program other prune --keep 1", "after the action");
    assert_says(&sandbox.output("$T history show 1"), &["1.250 1 run flag==1+1 n=2 3.500 1 run flag=-O1 n=1"]);
    let first = &studies(&sandbox)[0];
    assert_eq!((&first["trial_count"], &first["best"]["config"]), (&json!(3), &json!({"flag": "=1+1", "n": 2})));
    assert_refuses(&sandbox, "show 7", "there is no study 7");
}

#[test]
fn exports_and_merges_carry_a_history_elsewhere() {
    let sandbox = with_two_studies();
    let original =
        sandbox.output("$T history export -o all.csv; $T history export -o all.json; $T history export -o all.json.gz; $T history export --json");
    assert!(fs::read_to_string(sandbox.path("all.csv")).unwrap().contains("\"'=1+1\""));
    assert_eq!(fs::metadata(sandbox.path("all.json")).unwrap().permissions().mode() & 0o777, 0o600);
    assert_eq!(sandbox.output("gunzip < all.json.gz"), original);
    for (home, add) in [("a", "import all.csv"), ("b", "import all.json.gz"), ("c", "merge state")] {
        let history = |arguments| sandbox.output(&format!("TRIMTAB_HOME={home} $T history {arguments}"));
        history(add);
        assert_says(&history(add), &["Added 0 trials to study 1", "it had 3 trials already"]);
        assert_eq!(history("export --format JSON"), original);
    }
    assert_says(&sandbox.output("$T history export 1 -o a.t4.json; cat a.t4.json"), &["\"invalidity\":\"runtime\""]);
    assert_refuses(&sandbox, "export --format t4", "one study");
    assert_refuses(&sandbox, "export -o state/../state/history.sqlite", "the history itself");
    assert_refuses(&sandbox, "export >/dev/full", "No space left");
    assert_refuses(&sandbox, "import state/history.sqlite", "trimtab history merge");
}

#[test]
fn one_bad_file_stops_the_whole_import() {
    let sandbox = with_two_studies();
    fs::write(sandbox.path("bad.csv"), "n,time\n1,2\n2,slow\n").unwrap();
    assert_refuses(&sandbox, "import table.csv bad.csv", "cannot import bad.csv: line 3");
    assert_eq!(studies(&sandbox).len(), 2);
}

#[test]
fn an_export_may_be_cut_off_by_its_reader() {
    let sandbox = Sandbox::new();
    sandbox.output("(echo n,time; seq -f '%g,1' 5000) >long.csv; $T history import long.csv");
    assert_eq!(sandbox.output("for f in csv json t4; do $T history export --format $f | head -c 1; done"), "\"{{");
}

#[test]
fn pruning_says_what_goes_and_takes_everything_only_when_told() {
    let sandbox = with_two_studies();
    assert_refuses(&sandbox, "prune", "required");
    assert_refuses(&sandbox, "prune --older-than 6m", "a unit of h, d, w or y");
    assert_refuses(&sandbox, "prune --keep 0", "add --all");
    assert_says(&sandbox.output("$T history prune --older-than 1d"), &["nothing was removed"]);
    assert_says(&sandbox.output("$T history prune --program app -n"), &["Would remove study 1: app on desk, 3 trials"]);
    assert_eq!(studies(&sandbox).len(), 2);
    assert_says(&sandbox.output("$T history prune --program app"), &["Removed study 1: app on desk"]);
    let file = fs::read(sandbox.path("state/history.sqlite")).unwrap();
    assert!(!String::from_utf8_lossy(&file).contains("=1+1"));
    assert_says(&sandbox.output("$T history prune --all; $T history"), &["Removed study 2", "history is empty"]);
}
