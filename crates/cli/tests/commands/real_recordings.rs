//! Recordings that the runtime writes.

use std::collections::BTreeSet;
use std::fs;

use crate::programs::{ANSWER, REGIONS, built, each};
use crate::sandbox::{Sandbox, assert_says, json, stderr, stdout};

const ONE_REGION: &str =
    "int main(void) { for (int i = 0; i < 500; i++) {\n#pragma omp parallel\n__asm__(\"nop\"); } }";

#[test]
fn every_rank_under_mpirun_leaves_a_table_in_one_recording() {
    let sandbox = built(REGIONS);
    let script = "$T record --teams 2 -- mpirun --allow-run-as-root --oversubscribe -np 2 ./app";
    let result = sandbox.shell(script).env("HOME", sandbox.path("")).assert().success().stdout(ANSWER.repeat(2));
    assert_says(&stderr(&result), &["of app in 1 run", "counters"]);
    let tables: Vec<_> = sandbox.home().recordings().iter().map(|recording| recording.tables().len()).collect();
    assert_eq!(tables, [2]);
}

#[test]
fn the_corpus_gives_its_serial_checksums_while_configs_are_explored() {
    let sandbox = Sandbox::new();
    sandbox.output(concat!("'", env!("CARGO_MANIFEST_DIR"), "/../../bench/corpus/build' . openmp"));
    let mut checksums = BTreeSet::new();
    for program in fs::read_dir(sandbox.path("openmp")).unwrap() {
        let command = format!("openmp/{}", program.unwrap().file_name().display());
        let command = format!("{command} --launches 20 $({command} --sizes | sed -n 3p)");
        let serial = sandbox.output(&format!("OMP_NUM_THREADS=1 {command}"));
        let recorded = sandbox.shell(&format!("$T record --teams 3 --runs 2 {command}")).assert().success();
        assert_eq!(stdout(&recorded), serial.repeat(2), "{command}");
        checksums.insert(serial);
    }
    assert_eq!((checksums.len(), sandbox.home().recordings().len()), (12, 24));
}

#[test]
fn a_program_that_is_rebuilt_in_place_keeps_its_sites() {
    let sandbox = Sandbox::new();
    for build in ["aaaaaaaa", "bbbbbbbb"] {
        sandbox.compile(ONE_REGION, &format!("-O2 -fopenmp -Wl,--build-id=0x{build}"));
        sandbox.output("$T record --teams 2 --runs 2 ./app 2>&1");
    }
    sandbox.output("rm app; $T train --method apollo");
    let known = json(&sandbox.trimtab(&["explain", "--json"]).assert().success())["known"].clone();
    assert_eq!(each(&known, "name"), ["main #0 in app"]);
    assert_eq!(known[0]["sites"].as_array().unwrap().len(), 2);
    assert_eq!(sandbox.output("$T record --forget app 2>/dev/null; ls state/recordings"), "");
}

#[test]
fn a_run_that_cannot_be_trained_on_says_why() {
    let sandbox = built(ONE_REGION);
    for (options, code, why) in [
        ("--teams 1", 0, "every team had one member"),
        ("--teams 2 --watch", 0, "needs runs without --watch"),
        ("--feature n={size}", 1, "give --sizes"),
    ] {
        assert_says(&stderr(&sandbox.shell(&format!("$T record {options} ./app")).assert().code(code)), &[why]);
    }
}
