//! The Chrome trace.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use trimtab_space::record::ProcessRecord;

use crate::programs::built;
use crate::report::region;
use crate::report_sources::{rank, save_run};
use crate::sandbox::{Sandbox, assert_says, stderr};

/// Its second region lasts until the sentinel has dozed off, and has no barrier that would wake it.
const SLEEPER: &str = "#include <unistd.h>
__attribute__((noinline)) void brief(void) {
#pragma omp parallel num_threads(2)
  usleep(1000);
}
__attribute__((noinline)) void lasting(void) {
#pragma omp parallel num_threads(2)
  usleep(900000);
}
int main(void) {
  for (int launch = 0; launch < 200; launch++) brief();
  lasting();
}
";

/// The events, once they are known to have the fields that the format asks for, and no slices that overlap.
fn events(sandbox: &Sandbox) -> Vec<Value> {
    let trace: Value = serde_json::from_str(&sandbox.output("$T report --trace -")).unwrap();
    let (events, mut ends) = (trace["traceEvents"].as_array().unwrap(), BTreeMap::new());
    for event in events {
        let [pid, tid, from] = ["pid", "tid", "ts"].map(|field| event[field].as_u64().unwrap());
        assert!(event["name"].is_string());
        match event["ph"].as_str().unwrap() {
            "X" => assert!(ends.insert((pid, tid), from + event["dur"].as_u64().unwrap()) <= Some(from), "{event}"),
            "C" => assert!(event["args"].as_object().unwrap().values().all(Value::is_number)),
            phase => assert_eq!(phase, "M"),
        }
    }
    events.clone()
}

#[test]
fn each_rank_has_its_regions_choices_and_load() {
    let sandbox = Sandbox::new();
    let first = ProcessRecord { pid: 7, host: "a".into(), started: 1000.0, ..rank(0, vec![region(16, 2.0)]) };
    let second = ProcessRecord { rank: Some(1), host: "b\"".into(), started: 1000.5, ..first.clone() };
    save_run(&sandbox, &[second, first]);
    let events = events(&sandbox);
    let names: Vec<_> = events.iter().filter(|event| event["name"] == "process_name").collect();
    assert_eq!(names[0]["args"]["name"], "rank 0: app (pid 7 on a)");
    assert_eq!(names[1]["args"]["name"], "rank 1: app (pid 7 on b\")");
    let of_second = |field: &str, value: &str, more: &str| {
        let found = events.iter().filter(|event| event["pid"] == names[1]["pid"] && event[field] == value);
        found.map(|event| json!([event["name"], event["ts"], event[more]])).collect::<Value>()
    };
    let slices = json!([
        ["app+0x10", 500_000, 1_500_000],
        ["app+0x10", 2_000_000, 500_000],
        ["2 threads, spinning, spread out", 500_000, 1_500_000],
        ["1 thread", 2_000_000, 500_000]
    ]);
    assert_eq!(of_second("cat", "sampled", "dur"), slices);
    assert_eq!(of_second("ph", "C", "args")[1], json!(["cores", 2_000_000, { "usable": 4.0, "free": 2.0 }]));
    assert_says(&of_second("name", "thread_name", "args").to_string(), &["regions (sampled", "choices (sampled"]);
}

#[test]
fn a_real_run_is_sampled_to_its_end() {
    let sandbox = built(SLEEPER);
    sandbox.output("$T run -- ./app");
    let (events, report) = (events(&sandbox), sandbox.report());
    assert!(events.iter().any(|event| event["ph"] == "C" && event["args"]["free"].as_f64() >= Some(1.0)));
    for function in ["brief", "lasting"] {
        let region = crate::programs::region(&report, function);
        let slices = events.iter().filter(|event| event["name"] == region["name"]);
        let sampled = slices.map(|event| event["dur"].as_f64().unwrap()).sum::<f64>() / 1e6;
        assert!(sampled > region["seconds"].as_f64().unwrap() / 2.0, "{sampled} s of {region}");
    }
}

#[test]
fn with_no_run_nothing_is_written() {
    let sandbox = Sandbox::new();
    let refused = sandbox.trimtab(&["report", "--trace", "trace.json", "--html", "page.html"]).assert().code(1);
    assert_says(&stderr(&refused), &["no run is recorded"]);
    assert_eq!(sandbox.output("ls -A"), "tmp\n");
}
