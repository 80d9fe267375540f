//! Real OpenMP programs, for the tests in which the runtime writes what the commands read.

use serde_json::Value;

use crate::sandbox::Sandbox;

pub const DEEP_BIND: &str = include_str!("programs/deep_bind.c");
pub const ENDLESS: &str = include_str!("programs/endless.c");
pub const FORKS: &str = include_str!("programs/forks.c");
pub const REGIONS: &str = include_str!("programs/regions.c");

/// How often [`REGIONS`] launches its region in `plain`.
pub const PLAIN_LAUNCHES: u64 = 20011;
/// What [`REGIONS`] prints.
pub const ANSWER: &str = "60137\n";

/// A sandbox in which `./app` is this program.
pub fn built(source: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.compile(source, "-O2 -g -fopenmp");
    sandbox
}

/// The one region of `function` in a report.
#[track_caller]
pub fn region<'a>(report: &'a Value, function: &str) -> &'a Value {
    let named = |region: &&Value| region["name"].as_str().unwrap().starts_with(&format!("{function} "));
    let found: Vec<_> = report["regions"].as_array().unwrap().iter().filter(named).collect();
    assert_eq!(found.len(), 1, "regions of {function} in {report:#}");
    found[0]
}

/// One field of each object in a list.
pub fn each(list: &Value, field: &str) -> Vec<Value> {
    list.as_array().unwrap().iter().map(|item| item[field].clone()).collect()
}
