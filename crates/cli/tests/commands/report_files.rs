//! Where the page and the trace may be written.

use std::fs;

use crate::report::region;
use crate::report_sources::{rank, save_recording, save_run, save_study};
use crate::sandbox::{Sandbox, assert_says, stderr};

#[test]
fn no_source_is_overwritten_under_any_name() {
    let sandbox = Sandbox::new();
    save_run(&sandbox, &[rank(0, vec![region(16, 1.0)])]);
    save_recording(&sandbox, "app", "app.rs:1:1");
    save_study(&sandbox, "app", "mode", ["time", "memory"], 3, 1);
    sandbox.compile("int main() {}", "");
    sandbox.output("echo mine > named; echo mine > state/model.txt; ln -s state/history.sqlite link; ln -s state dir");
    let contents = || sandbox.output("find . -type f -exec cksum {} + | sort");
    let before = contents();
    let sources = "state/history.sqlite state/history.sqlite-journal link dir/../dir/model.txt named app \
                   state/runs/*/*.json state/recordings/*/*.tsv state/recordings/*/about.json";
    for (source, option) in sources.split(' ').flat_map(|source| [(source, "html"), (source, "trace")]) {
        let refused = sandbox.shell(&format!("TRIMTAB_MODEL=named $T report --{option} {source}")).assert().code(1);
        assert_says(&stderr(&refused), &["cannot write", "choose another name"]);
    }
    for (options, why) in [
        ("--html one --trace ./one", "both name it"),
        ("--html one --trace nowhere/two", "there is no such directory"),
        ("--html one --trace tmp", "it is a directory"),
    ] {
        assert_says(&stderr(&sandbox.shell(&format!("$T report {options}")).assert().code(1)), &[why]);
    }
    assert_eq!(contents(), before);
}

#[test]
fn a_file_is_replaced_in_one_step_and_a_pipe_is_written() {
    let sandbox = Sandbox::new();
    save_run(&sandbox, &[rank(0, vec![region(16, 1.0)])]);
    for (option, start) in [("html", "<!DOCTYPE html>"), ("trace", "{")] {
        sandbox.output(&format!("echo old > file; ln -f file twin; $T report --{option} file"));
        assert!(fs::read_to_string(sandbox.path("file")).unwrap().starts_with(start));
        assert_eq!(fs::read_to_string(sandbox.path("twin")).unwrap(), "old\n");
        assert!(sandbox.output(&format!("$T report --{option} /dev/stdout")).starts_with(start));
        assert!(sandbox.output(&format!("$T report --{option} -")).starts_with(start));
    }
    assert_eq!(sandbox.output("ls -A"), "file\nstate\ntmp\ntwin\n");
}
