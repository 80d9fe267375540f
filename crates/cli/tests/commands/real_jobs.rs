//! What the report says of real jobs that are killed, fork or have ranks.

use std::process::Child;
use std::thread;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::programs::{ANSWER, ENDLESS, FORKS, PLAIN_LAUNCHES, REGIONS, built, each, region};
use crate::sandbox::{PATIENCE, Sandbox, TRIMTAB, assert_says};

/// Gets SIGKILL when dropped, so also when a test fails.
struct Doomed(Child);

impl Drop for Doomed {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

fn await_region(sandbox: &Sandbox) -> Value {
    let began = Instant::now();
    loop {
        let printed = sandbox.trimtab(&["report", "--json"]).output().unwrap().stdout;
        let report: Value = serde_json::from_slice(&printed).unwrap_or_default();
        if report["regions"][0].is_object() {
            return report;
        }
        assert!(began.elapsed() < PATIENCE, "no region was saved: {report:#}");
        thread::sleep(Duration::from_millis(20));
    }
}

/// The launches that the report counts once the endless program has been killed.
fn launches_when_killed(arguments: &[&str]) -> u64 {
    let sandbox = built(ENDLESS);
    let job = Doomed(sandbox.process(TRIMTAB).args(["run", "./app"]).args(arguments).spawn().unwrap());
    let running = await_region(&sandbox);
    assert_eq!(running["state"], "running");
    assert_eq!(each(&running["processes"], "pid"), [job.0.id()]);
    drop(job);

    let report = sandbox.report();
    assert_eq!((&report["state"], &report["damaged_files"]), (&json!("killed"), &json!(0)));
    assert_says(&sandbox.output(r#""$T" report"#), &["killed", "app.c:"]);
    region(&report, "main")["launches"].as_u64().unwrap()
}

#[test]
fn a_job_killed_among_short_regions_has_a_report() {
    assert_ne!(launches_when_killed(&[]), 0);
}

#[test]
fn a_job_killed_in_its_first_region_has_a_report() {
    assert_eq!(launches_when_killed(&["one"]), 1);
}

#[test]
fn forked_children_add_only_their_own_launches() {
    let sandbox = built(FORKS);
    sandbox.output(r#""$T" run ./app"#);
    let report = sandbox.report();
    let work = region(&report, "work");
    assert_eq!((&work["launches"], &work["processes"]), (&json!(121), &json!(3)));
    assert_eq!(each(&report["processes"], "state"), ["finished"; 3]);
}

#[test]
fn mpi_ranks_are_one_run_and_a_shared_core_is_pointed_out() {
    let sandbox = built(REGIONS);
    let cpu: u32 =
        sandbox.output(r"sed -n 's/^Cpus_allowed_list:\s*\([0-9]*\).*/\1/p' /proc/self/status").trim().parse().unwrap();
    let mpirun = "HOME=$PWD mpirun --allow-run-as-root --oversubscribe --bind-to none -np 2";
    // The second launch must not be merged with the first.
    for _ in 0..2 {
        let script = format!(r#"{mpirun} taskset -c {cpu} "$T" run ./app"#);
        sandbox.shell(&script).assert().success().stdout(ANSWER.repeat(2));
    }

    let report = sandbox.report();
    let plain = region(&report, "plain");
    assert_eq!((&plain["launches"], &plain["processes"]), (&json!(2 * PLAIN_LAUNCHES), &json!(2)));
    assert_eq!(each(&report["shared_cpus"], "ranks"), [json!([0, 1])]);
    assert_eq!(each(&report["shared_cpus"], "cpus"), [json!([cpu])]);
    assert_says(&sandbox.output(r#""$T" report"#), &["Ranks 0-1 on"]);
}
