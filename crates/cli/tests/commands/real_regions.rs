//! What the report says of one real process.

use serde_json::json;

use crate::programs::{ANSWER, DEEP_BIND, PLAIN_LAUNCHES, REGIONS, built, each, region};
use crate::sandbox::{Sandbox, assert_says};

fn pragma_line(function: &str) -> usize {
    REGIONS.lines().position(|line| line.contains(&format!("void {function}("))).unwrap() + 2
}

#[test]
fn regions_have_their_names_counts_and_reasons() {
    let sandbox = built(REGIONS);
    assert_eq!(sandbox.output(r#""$T" run ./app"#), ANSWER);
    let (report, text) = (sandbox.report(), sandbox.output(r#""$T" report"#));
    assert_eq!((&report["command"], &report["state"]), (&json!("app"), &json!("finished")));
    assert_eq!(each(&report["regions"], "name").len(), 3);
    assert_eq!(report["limits"], json!([]));

    for (function, launches, members, refusal) in [
        ("plain", PLAIN_LAUNCHES, 3, None),
        ("indirect", 37, 2, Some("indirect call")),
        ("thread_state", 5, 2, Some("thread-local storage")),
    ] {
        let region = region(&report, function);
        let line = pragma_line(function);
        assert_eq!((&region["file"], &region["line"]), (&json!(sandbox.path("app.c")), &json!(line)));
        assert_eq!((&region["launches"], &region["members"]), (&json!(launches), &json!([members])));
        let chosen: u64 = each(&region["choices"], "launches").iter().map(|count| count.as_u64().unwrap()).sum();
        assert_eq!(chosen, launches, "{region:#}");
        assert_says(&text, &[&format!("{function} #0 at app.c:{line}")]);
        match refusal {
            Some(why) => [&region["not_carried"].to_string(), &text].iter().for_each(|said| assert_says(said, &[why])),
            None => assert_eq!(region["not_carried"], json!([])),
        }
    }
}

#[test]
fn a_wait_policy_is_obeyed_and_named_as_a_limit() {
    let sandbox = built(REGIONS);
    assert_eq!(sandbox.output(r#"OMP_WAIT_POLICY=passive "$T" run ./app"#), ANSWER);
    let report = sandbox.report();
    assert_says(&report["limits"].to_string(), &["OMP_WAIT_POLICY"]);
    assert_says(&sandbox.output(r#""$T" report"#), &["OMP_WAIT_POLICY"]);
    let mut waits = each(&region(&report, "indirect")["choices"], "wait");
    waits.dedup();
    assert_eq!(waits, ["sleep"]);
}

#[test]
fn an_evaluated_env_tunes_later_commands_until_it_is_turned_off() {
    let sandbox = built(REGIONS);
    assert_eq!(sandbox.output(r#"eval "$("$T" env)"; ./app; TRIMTAB=off ./app; ./app"#), ANSWER.repeat(3));
    let report = sandbox.report();
    let plain = region(&report, "plain");
    assert_eq!((&plain["launches"], &plain["processes"]), (&json!(2 * PLAIN_LAUNCHES), &json!(2)));
}

#[track_caller]
fn assert_unseen(sandbox: &Sandbox, why: &str) {
    assert_eq!(sandbox.output(r#""$T" run ./app"#), ANSWER);
    assert_eq!(sandbox.report()["regions"], json!([]));
    assert_says(&sandbox.output(r#""$T" report"#), &["No OpenMP region was seen", why]);
}

#[test]
fn a_deeply_bound_runtime_gives_the_answer_and_is_explained() {
    let sandbox = Sandbox::new();
    sandbox.compile(REGIONS, "-O2 -fopenmp -shared -fPIC -Wl,-Bsymbolic");
    sandbox.output("mv app library.so");
    sandbox.compile(DEEP_BIND, "-ldl");
    assert_unseen(&sandbox, "RTLD_DEEPBIND");
}

#[test]
fn a_static_runtime_gives_the_answer_and_is_explained() {
    let sandbox = Sandbox::new();
    sandbox.compile(REGIONS, "-O2 -fopenmp -Wl,-Bstatic -lgomp -Wl,-Bdynamic,--as-needed");
    assert_unseen(&sandbox, "statically linked in");
}
