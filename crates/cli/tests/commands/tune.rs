//! `trimtab tune`, on shell scripts whose costs are known.

use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, TRIMTAB, assert_says, json, stderr, stdout};

/// The cost is least at 7, and the baseline is 1.
const BOWL: &str = "echo cost $((($1 - 7) * ($1 - 7) + 10))";
const COST: &str = "--objective=min:cost ([0-9]+)";

/// The script is given `x`, and logs it. The log is out of the way, so that it is not taken for an input.
fn sandbox(script: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    fs::write(sandbox.path("app.sh"), format!("echo $1 >> \"$TMPDIR/log\"\n{script}\n")).unwrap();
    sandbox
}

fn words<'a>(options: &[&'a str]) -> Vec<&'a str> {
    [&["tune", "-p", "x=1..12", "--default", "x=1"], options, &["--", "sh", "app.sh", "{x}"]].concat()
}

fn tune(sandbox: &Sandbox, options: &[&str]) -> Value {
    json(&sandbox.trimtab(&words(&[options, &["--json"]].concat())).assert().success())
}

fn runs(sandbox: &Sandbox) -> Vec<String> {
    fs::read_to_string(sandbox.path("tmp/log")).unwrap().lines().map(Into::into).collect()
}

fn trials(result: &Value) -> &[Value] {
    result["trials"].as_array().unwrap()
}

#[test]
fn it_finds_the_best_and_accounts_for_failures() {
    let sandbox = sandbox(&format!("[ $1 = 3 ] && exit 9; [ $1 = 4 ] && echo oops; echo answer; {BOWL}"));
    let result = tune(&sandbox, &[COST, "--t4", "out.json"]);
    assert_eq!((&result["best"]["config"], &result["best"]["cost"]), (&json!({"x": 7}), &json!(10.0)));
    assert_eq!((trials(&result).len(), &result["verdict"]), (12, &json!("exact")));
    let failed = trials(&result).iter().filter(|trial| trial["cost"].is_null());
    let mut failed: Vec<_> = failed.map(|trial| format!("{} {}", trial["config"]["x"], trial["status"])).collect();
    failed.sort();
    assert_eq!(failed, [r#"3 "crashed""#, r#"4 "wrong_output""#]);

    let t4: Value = serde_json::from_slice(&fs::read(sandbox.path("out.json")).unwrap()).unwrap();
    let count = |kind| t4["results"].as_array().unwrap().iter().filter(|result| result["invalidity"] == kind).count();
    assert_eq!(["correct", "runtime", "correctness"].map(count), [10, 1, 1]);

    let text = stdout(&sandbox.trimtab(&words(&[COST])).assert().success());
    assert_says(&text, &["best x=7", "10 against 46, -78.3%", "1 run failed with x=3", "changed output with x=4"]);
    assert!(text.ends_with("\nsh app.sh 7\n"), "{text}");
}

#[test]
fn it_says_when_nothing_beats_the_baseline() {
    let sandbox = sandbox("echo cost $1");
    assert_says(&stdout(&sandbox.trimtab(&words(&[COST])).assert().success()), &["Nothing beats the baseline."]);
    let best = &tune(&sandbox, &[COST])["best"];
    assert_eq!((&best["config"], &best["is_baseline"]), (&json!({"x": 1}), &json!(true)));
}

#[test]
fn a_hang_is_ended() {
    let result = tune(&sandbox("[ $1 = 1 ] || sleep 1000"), &["--budget", "2"]);
    assert_eq!((&trials(&result)[1]["status"], &result["verdict"]), (&json!("cut_short"), &json!("no_gain")));
}

#[test]
fn mistakes_cost_at_most_one_run() {
    let sandbox = sandbox("echo no licence >&2; exit 3");
    let failure = |options| stderr(&sandbox.trimtab(&words(options)).assert().code(1).stdout(""));
    assert_says(&failure(&["-c", "y > 1"]), &["`y`"]);
    assert_says(&failure(&["--t4", "nowhere/out.json"]), &["cannot write nowhere/out.json"]);
    assert_says(&failure(&["--json"]), &["the baseline failed", "no licence"]);
    assert_eq!(runs(&sandbox), ["1"]);
    assert!(!stdout(&sandbox.trimtab(&["history"]).assert().success()).contains("app.sh"));
}

#[test]
fn a_study_goes_on_until_it_is_forgotten_or_the_program_changes() {
    let sandbox = sandbox(BOWL);
    let first = tune(&sandbox, &[COST, "--budget", "4"]);
    let so_far = runs(&sandbox).len();
    assert_eq!((&tune(&sandbox, &[COST, "--budget", "4"]), runs(&sandbox).len()), (&first, so_far));
    let more = tune(&sandbox, &[COST, "--budget", "6"]);
    assert_eq!((trials(&more).len(), &trials(&more)[..4]), (6, trials(&first)));
    assert_eq!(trials(&tune(&sandbox, &[COST, "--budget", "3", "--fresh"])).len(), 3);

    fs::write(sandbox.path("app.sh"), "echo cost 5").unwrap();
    assert!(trials(&tune(&sandbox, &[COST, "--budget", "3"])).iter().all(|trial| trial["cost"] == 5.0));
}

#[test]
fn a_study_whose_build_has_one_digest_is_resumed() {
    let sandbox = sandbox(BOWL);
    let first = tune(&sandbox, &[COST]);
    sandbox.output("$T history export --json | sed -E 's/[+][0-9a-f]{32}//' > old.json; rm -r state");
    assert!(!sandbox.output("$T history import old.json > said; $T history show 1 | grep build").contains('+'));
    assert_eq!(tune(&sandbox, &[COST]), first);
}

#[test]
fn a_program_that_changes_during_the_search_stops_it() {
    let sandbox = sandbox(&format!("{BOWL}; [ $(wc -l < \"$TMPDIR/log\") != 6 ] || echo >> app.sh"));
    let error = stderr(&sandbox.trimtab(&words(&[COST])).assert().code(1).stdout(""));
    assert_says(&error, &["app.sh changed during the search"]);
    assert_says(&sandbox.output("$T history"), &["5 trials"]);
}

#[test]
fn an_input_that_is_edited_and_put_back_leaves_no_stale_trial() {
    let sandbox = sandbox("[ $(wc -l < \"$TMPDIR/log\") = 6 ] && echo 1 > $2; echo cost $(($1 + $(cat $2)))");
    let search = || {
        fs::write(sandbox.path("data"), "100").unwrap();
        sandbox.trimtab(&words(&[COST, "--json"])).arg("data").assert().success()
    };
    assert_says(&stderr(&search()), &["data has changed", "will not be resumed"]);
    assert!(trials(&json(&search())).iter().all(|trial| trial["cost"].as_f64() > Some(100.0)));
}

#[test]
fn a_variable_that_the_command_expands_belongs_to_the_search() {
    let sandbox = Sandbox::new();
    let best = |size| {
        let arguments = ["tune", "-p", "x=1,2", "--objective=min", "--json", "--", "sh", "-c", "echo ${SIZE}{x}"];
        json(&sandbox.trimtab(&arguments).env("SIZE", size).assert().success())["best"]["cost"].clone()
    };
    assert_eq!(["5", "7"].map(best), [51.0, 71.0]);
}

#[test]
fn a_changed_shared_library_starts_a_new_search() {
    let sandbox = Sandbox::new();
    let best = |cost| {
        sandbox.output(&format!("echo 'int cost = {cost};' | gcc -xc -shared -fPIC -o libcost.so -"));
        if !sandbox.path("app").exists() {
            let source = "#include <stdio.h>\nextern int cost; int main() { printf(\"%d\", cost); }";
            sandbox.compile(source, "-L. -lcost -Wl,-rpath,'$ORIGIN'");
        }
        let arguments = ["tune", "-p", "x=1,2", "--objective=min", "--json", "--", "./app", "{x}"];
        json(&sandbox.trimtab(&arguments).assert().success())["best"]["cost"].clone()
    };
    assert_eq!([5, 7].map(best), [5.0, 7.0]);
}

#[test]
fn a_signal_loses_no_finished_trial_and_stores_no_failure() {
    for signal in [libc::SIGINT, libc::SIGKILL] {
        // The eighth run signals the tuner that started it, and hangs.
        let stop = format!("[ $(wc -l < \"$TMPDIR/log\") = 8 ] && kill -{signal} $(cat \"$TMPDIR/pid\") && sleep 1000");
        let sandbox = sandbox(&format!("{stop}\n{BOWL}"));
        let mut command = sandbox.process("sh");
        command.args(["-c", "echo $$ > \"$TMPDIR/pid\"; exec env --default-signal=INT \"$T\" \"$@\"", "sh"]);
        let stopped = command.args(words(&[COST, "--json"])).output().unwrap();
        assert_eq!(stopped.status.signal(), Some(signal));
        if signal == libc::SIGINT {
            let result: Value = serde_json::from_slice(&stopped.stdout).unwrap();
            assert_eq!((trials(&result).len(), &result["verdict"]), (5, &json!("unconfirmed")));
        }

        let result = tune(&sandbox, &[COST]);
        assert_eq!(trials(&result).iter().filter(|trial| trial["cost"].is_number()).count(), 12);
        let log = runs(&sandbox);
        assert!(log[3..7].iter().all(|done| done == "7" || !log[8..].contains(done)), "{log:?}");
    }
}

#[test]
fn tuners_of_one_study_take_turns() {
    let sandbox = sandbox(BOWL);
    let start = |_| {
        let mut command = sandbox.process(TRIMTAB);
        command.args(words(&[COST, "--json", "--quiet"])).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap()
    };
    let outputs = [0; 4].map(start).map(|child| child.wait_with_output().unwrap());
    assert!(outputs.iter().all(|output| output.status.success() && output.stdout == outputs[0].stdout));
    assert_eq!(runs(&sandbox).len(), 20);
}

#[test]
fn an_unusable_history_gives_one_warning() {
    let sandbox = sandbox(BOWL);
    fs::write(sandbox.path("state"), "not a directory").unwrap();
    let result = sandbox.trimtab(&words(&[COST, "--json"])).assert().success();
    assert_eq!((stderr(&result).matches("warning").count(), &json(&result)["best"]["cost"]), (1, &json!(10.0)));
}

#[test]
fn the_worst_regression_is_shown() {
    let sandbox = sandbox("case $1$2 in 2a) echo cost 12;; 2b) echo cost 2;; *) echo cost 10;; esac");
    let words = [words(&[COST, "--input", "a", "--input", "b", "--jobs", "3"]), vec!["{input}"]].concat();
    assert_says(
        &stdout(&sandbox.trimtab(&words).assert().success()),
        &["best x=2", "worst regression is on a: +20.0%"],
    );
}
