use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;
use std::time::{Duration, Instant};

use assert_cmd::Command;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;
use trimtab_space::home::ProcessStat;

use crate::sandbox::{PATIENCE, Sandbox, TRIMTAB, assert_says, json, stderr, stdout};

const SIDE: &str = "case $LD_PRELOAD in *trimtab*) side=t;; *) side=s;; esac";

fn compare(sandbox: &Sandbox, options: &[&str], script: &str) -> Command {
    let mut command = sandbox.trimtab(&["compare", "--rounds=2", "--load=0"]);
    command.args(options).args(["--", "sh", "-c", &format!("{SIDE}; {script}")]);
    command
}

fn eventually(condition: impl Fn() -> bool) {
    let began = Instant::now();
    while !condition() {
        assert!(began.elapsed() < PATIENCE);
        std::thread::sleep(Duration::from_millis(10));
    }
}

fn all_end(sandbox: &Sandbox) {
    let pids = fs::read_to_string(sandbox.path("pids")).unwrap();
    eventually(|| pids.lines().all(|pid| ProcessStat::of(pid).is_none_or(|stat| stat.exited)));
}

#[test]
fn it_warns_alternates_and_leaves_nothing_behind() {
    let sandbox = Sandbox::new();
    fs::write(sandbox.path("app"), format!("{SIDE}; printf $side >> order; echo pid $$")).unwrap();
    let script = r#"eval "$("$T" env)"; "$T" compare --json --rounds 2 --load 1 -- sh app"#;
    let result = sandbox.shell(script).assert().success();
    assert_says(stderr(&result).lines().next().unwrap(), &["many times (9)"]);
    assert_eq!(sandbox.output("cat order; ls tmp state/runs state/starts 2>&- | grep -v : ; :"), "ststsstst");

    let outcome = json(&result);
    let (loaded, output) = (&outcome["settings"][1], &outcome["output"]);
    assert_eq!(json!([loaded["busy_loops"], output["verdict"], output["varying_lines"]]), json!([1, "same", 1]));
    assert!(loaded["speedup"]["low"].as_f64().unwrap() <= loaded["speedup"]["high"].as_f64().unwrap());
    assert_eq!(outcome["saw_regions"], false);
}

#[test]
fn a_different_answer_is_shown() {
    let text = stdout(&compare(&Sandbox::new(), &[], "echo pid $$; echo answer $side").assert().success());
    assert_says(&text, &["DIFFERENT", "line 2, stock: answer s", "line 2, trimtab: answer t", "left out of 1 line"]);
}

#[test]
fn a_difference_after_much_output_is_found() {
    let outcome =
        json(&compare(&Sandbox::new(), &["--json"], "head -c 30000000 /dev/zero; echo $side").assert().success());
    assert_eq!(outcome["output"]["verdict"], "different");
}

#[test]
fn a_failure_stops_it() {
    let sandbox = Sandbox::new();
    let text = stdout(&compare(&sandbox, &[], "printf $side >> order; echo broken >&2; exit 3").assert().code(1));
    assert_says(&text, &["failed without trimtab (exit status 3)", "broken"]);
    assert_eq!(sandbox.output("cat order"), "s");
    assert_says(
        &stdout(&compare(&sandbox, &[], "test $side = s || kill $$").assert().code(1)),
        &["with trimtab (signal 15)"],
    );
    assert_says(&stderr(&sandbox.trimtab(&["compare", "no-such-command"]).assert().code(127)), &["not found"]);
}

#[test]
fn bad_options_are_refused() {
    for option in ["--rounds=1", "--limit=0", "--limit=-1", "--limit=nan", "--load=x"] {
        Sandbox::new().trimtab(&["compare", option, "true"]).assert().code(2);
    }
}

#[test]
fn every_run_gets_the_same_input() {
    let sandbox = Sandbox::new();
    compare(&sandbox, &[], "cat >> seen").write_stdin("p").assert().success();
    sandbox.shell(r#"printf f > in; "$T" compare --rounds 2 --load 0 sh -c 'cat >> seen' < in"#).assert().success();
    assert_eq!(sandbox.output("cat seen"), "pppppfffff");
}

#[test]
fn an_input_that_never_ends_is_closed() {
    let sandbox = Sandbox::new();
    let (reader, _writer) = std::io::pipe().unwrap();
    let output = sandbox.process(TRIMTAB).args(["compare", "--load=0", "cat"]).stdin(reader).output().unwrap();
    assert!(output.status.success());
    assert_says(&String::from_utf8_lossy(&output.stderr), &["each run gets none"]);
}

#[test]
fn a_time_out_is_a_bound_and_ends_the_whole_group() {
    let sandbox = Sandbox::new();
    let script = "(trap '' TERM; exec sleep 600) & echo $! >> pids; wait";
    let outcome = json(&compare(&sandbox, &["--json", "--limit=0.2"], script).assert().success());
    assert_eq!(outcome["settings"][0]["stock"][0], json!({"seconds": 0.2, "timed_out": true}));
    assert_eq!(
        json!([outcome["settings"][0]["speedup"]["bound"], outcome["output"]["verdict"]]),
        json!(["unknown", "unknown"])
    );
    all_end(&sandbox);
}

#[test]
fn a_signal_ends_the_command_too() {
    let sandbox = Sandbox::new();
    let mut command = sandbox.process("env");
    command.args(["--default-signal", TRIMTAB, "compare", "sh", "-c", "sleep 600 & echo $! > new; mv new pids; wait"]);
    let mut child = command.stdin(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    eventually(|| sandbox.path("pids").exists());
    kill_process(Pid::from_child(&child), Signal::INT).unwrap();
    assert_eq!(child.wait().unwrap().signal(), Some(libc::SIGINT));
    all_end(&sandbox);
    assert_eq!(sandbox.output("ls tmp"), "");
}

#[test]
fn the_demo_needs_no_other_program() {
    let outcome = json(&Sandbox::new().trimtab(&["demo", "--json"]).env("PATH", "/nowhere").assert().success());
    assert_eq!(outcome["settings"][1]["trimtab"].as_array().unwrap().len(), 8);
    // On a busy machine every run of one side may time out, which leaves the output unknown.
    assert!(outcome["output"]["difference"].is_null());
}
