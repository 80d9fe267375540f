//! Recordings that the runtime writes.

use std::collections::BTreeSet;
use std::fs;

use crate::programs::{ANSWER, REGIONS, built};
use crate::sandbox::{Sandbox, assert_says, stderr, stdout};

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
