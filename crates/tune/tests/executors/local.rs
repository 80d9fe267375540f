use std::fs;
use std::path::Path;
use std::time::Duration;

use tempfile::tempdir;
use trimtab_tune::job::{End, Executor, Job, Ran};
use trimtab_tune::local::Local;

use crate::support::*;

fn run(job: Job) -> Ran {
    finish(&mut Local::new(1, SUPERVISOR), job)
}

fn failed(why: &str) -> End {
    End::Failed(why.into())
}

#[test]
fn steps_run_in_turn_and_text_stays_text() {
    let dir = tempdir().unwrap();
    let own = dir.path().join("trials/1");
    let ran = run(Job {
        directory: own.clone(),
        owns_directory: true,
        files: vec![("bin/app".into(), "#!/bin/sh\ncat; echo \"$1\" \"$V\"; echo made > out\n".into())],
        environment: vec![("V".into(), "$(false)".into())],
        build: Some(sh("echo build > in")),
        prepare: Some(sh("echo prepare >> in")),
        run: vec!["bin/app".into(), "a; b *".into()],
        stdin: Some("in".into()),
        check: Some(sh("cat > ../log")),
        clean_up: Some(sh("echo clean >> ../log")),
        output_files: vec!["out".into(), "absent".into()],
        ..Job::default()
    });
    assert_eq!(ran.end, End::Finished);
    assert_eq!(ran.stdout.text.unwrap(), "build\nprepare\na; b * $(false)\n");
    assert_eq!(read(dir.path().join("trials/log")), "build\nprepare\na; b * $(false)\nclean\n");
    assert!(matches!(&ran.files[..], [Some(out), None] if out.tail == "made\n"));
    assert!(!own.exists());
}

#[test]
fn failures_say_why_and_are_cleaned_up_after() {
    let dir = tempdir().unwrap();
    let job = |script| Job { clean_up: Some(sh("printf x >> cleaned")), ..job(dir.path(), script) };
    let cases = [
        (job("echo one >&2; echo two >&2; echo >&2; exit 3"), failed("exit status 3: two")),
        (job("kill -KILL $$"), failed("killed by SIGKILL")),
        (Job { run: vec!["no-such-program".into()], ..job("") }, failed("command not found: no-such-program")),
        (Job { build: Some(sh("echo oh; false")), ..job("") }, failed("the build step failed: exit status 1: oh")),
        (Job { check: Some(sh("echo off >&2; false")), ..job("") }, End::Wrong("exit status 1: off".into())),
        (Job { limit: Some(Duration::from_millis(50)), ..job("sleep 600") }, End::TimedOut),
    ];
    for (job, end) in cases {
        assert_eq!(run(job).end, end);
    }
    assert_eq!(read(dir.path().join("cleaned")), "xxxxxx");
}

#[test]
fn what_was_there_is_neither_used_nor_lost() {
    let dir = tempdir().unwrap();
    for name in ["out", "stale", "deck"] {
        fs::write(dir.path().join(name), "old").unwrap();
    }
    let ran = run(Job {
        files: vec![("deck".into(), "new".into())],
        output_files: vec!["out".into(), "stale".into()],
        ..job(dir.path(), "cat deck >> out")
    });
    assert!(matches!(&ran.files[..], [Some(out), None] if out.tail == "new"));

    let mut local = Local::new(1, SUPERVISOR);
    local.submit(0, Job { owns_directory: true, ..job(dir.path(), "") }).unwrap();
    assert!(local.wait(PATIENCE).unwrap_err().to_string().contains("cannot make the directory"));
    let left: Vec<_> = fs::read_dir(&dir).unwrap().map(|entry| read(entry.unwrap().path())).collect();
    assert_eq!(left, ["old"; 3]);
}

#[test]
fn a_directory_that_took_the_place_of_ours_is_kept() {
    let dir = tempdir().unwrap();
    let own = dir.path().join("own");
    run(Job { owns_directory: true, ..job(&own, "cd ..; rmdir own; mkdir own") });
    assert!(own.exists());
}

#[test]
fn no_process_outlives_its_job_and_a_neighbour_keeps_its_own() {
    let mut local = Local::new(2, SUPERVISOR);
    let neighbour = tempdir().unwrap();
    local.submit(9, job(neighbour.path(), &format!("{ESCAPE}; sleep 600"))).unwrap();
    eventually(|| neighbour.path().join("pids").exists());
    for ending in ["true", "kill -KILL $$"] {
        let dir = tempdir().unwrap();
        finish(&mut local, job(dir.path(), &format!("{ESCAPE}; {ending}")));
        assert_eq!([alive(dir.path()), alive(neighbour.path())], [0, 3]);
    }
    drop(local);
    assert_eq!(alive(neighbour.path()), 0);
}

#[test]
fn a_time_out_ends_even_what_ignores_it() {
    // A loaded machine may need longer to get the processes started.
    for limit in [0.5, 5.0, 50.0].map(Duration::from_secs_f64) {
        let dir = tempdir().unwrap();
        let ran = run(Job { limit: Some(limit), ..job(dir.path(), &format!("{ESCAPE}; trap '' TERM; sleep 600")) });
        assert_eq!((ran.end, ran.seconds), (End::TimedOut, limit.as_secs_f64()));
        if dir.path().join("pids").exists() {
            return assert_eq!(alive(dir.path()), 0);
        }
    }
    panic!("the processes never started");
}

#[test]
fn a_killed_tuner_leaves_nothing_behind() {
    if let Some(dir) = std::env::var_os(TUNER_DIRECTORY) {
        let job = job(&Path::new(&dir).join("own"), &format!("cd ..; {ESCAPE}; sleep 600"));
        run(Job { owns_directory: true, clean_up: Some(sh(": > ../cleaned")), ..job });
        return;
    }
    let dir = tempdir().unwrap();
    let mut tuner = tuner(dir.path()).spawn().unwrap();
    eventually(|| dir.path().join("pids").exists());
    tuner.kill().unwrap();
    tuner.wait().unwrap();
    eventually(|| !dir.path().join("own").exists());
    assert_eq!((alive(dir.path()), dir.path().join("cleaned").exists()), (0, true));
}

#[test]
fn a_server_from_the_prepare_step_lives_until_the_job_ends() {
    let dir = tempdir().unwrap();
    let server = "(head -c 3000000 /dev/zero && : > up; exec sleep 600) & echo $! > pids";
    let ran = run(Job {
        prepare: Some(sh(server)),
        clean_up: Some(sh("kill -0 $(cat pids)")),
        ..job(dir.path(), "until [ -e up ]; do sleep 0.01; done")
    });
    assert_eq!((ran.end, alive(dir.path())), (End::Finished, 0));
}

#[test]
fn only_the_run_is_measured() {
    let dir = tempdir().unwrap();
    let fill = |megabytes| format!("dd if=/dev/zero of=/dev/null bs={megabytes}M count=1");
    let ballast = std::hint::black_box(vec![1u8; 100 << 20]);
    let small = run(Job { build: Some(sh(&fill(100))), ..job(dir.path(), "head -c 20000000 /dev/zero") });
    assert!(small.peak_bytes < 10 << 20 && small.stdout.text.is_none(), "{}", small.peak_bytes);
    drop(ballast);

    let large = run(job(dir.path(), &format!("{}; sleep 0.1", fill(50))));
    assert!((50 << 20..60 << 20).contains(&large.peak_bytes));
    assert!(large.seconds >= 0.1 && large.cpu_seconds > 0.0);
}

#[test]
fn memory_is_that_of_all_processes_together() {
    let dir = tempdir().unwrap();
    // Each holds its buffer while its reader, which has taken one byte of it, waits for all the others.
    let hold = |megabytes, then| format!("dd if=/dev/zero bs={megabytes}M count=1 | (head -c 1; {then})");
    let meet = "echo >> met; until [ $(wc -l < met) = 3 ]; do sleep 0.05; done; sleep 2";
    let server = format!("{} &", hold(100, "sleep 600"));
    let job = job(dir.path(), &format!("for rank in 1 2 3; do {} & done; wait", hold(30, meet)));
    let ran = run(Job { measures_memory: true, prepare: Some(sh(&server)), ..job });
    assert!((90 << 20..110 << 20).contains(&ran.peak_bytes), "{}", ran.peak_bytes);
}

#[test]
fn a_build_is_skipped_only_if_it_is_the_one_in_the_directory() {
    let dir = tempdir().unwrap();
    let mut local = Local::new(3, SUPERVISOR);
    let values = ["a", "a", "b", "bad", "bad", "b", "a"];
    for (id, value) in (0..).zip(values) {
        let build = sh("echo $V >> builds; echo $V > built; [ $V != bad ]");
        let environment = vec![("V".into(), value.into())];
        local.submit(id, Job { build: Some(build), environment, ..job(dir.path(), "cat built") }).unwrap();
    }
    for value in values {
        assert_eq!(next(&mut local).1.stdout.tail.trim(), value.replace("bad", ""));
    }
    assert_eq!(read(dir.path().join("builds")), "a\nb\nbad\nbad\nb\na\n");
}
