use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::ExitStatusExt;

use crate::sandbox::{Sandbox, assert_says, stderr};

#[test]
fn the_pid_streams_and_status_are_the_commands_own() {
    let sandbox = Sandbox::new();
    let script = r#"exec "$T" run sh -c 'test $$ = $0 && cat; echo err >&2; exit 7' $$"#;
    sandbox.shell(script).write_stdin("in").assert().code(7).stdout("in").stderr("err\n");
    let killed = sandbox.trimtab(&["run", "--", "sh", "-c", "kill $$"]).output().unwrap();
    assert_eq!(killed.status.signal(), Some(libc::SIGTERM));
}

#[test]
fn signal_dispositions_and_mask_pass_through() {
    let sandbox = Sandbox::new();
    for setting in ["--default-signal", "--ignore-signal=PIPE,HUP --block-signal=USR1"] {
        let signals =
            |through| sandbox.output(&format!("env {setting} {through} grep -E 'Sig(Blk|Ign)' /proc/self/status"));
        assert_eq!(signals(r#""$T" run --"#), signals(""));
    }
}

#[test]
fn closed_streams_stay_closed_and_nothing_else_is_open() {
    let sandbox = Sandbox::new();
    let open = |through| sandbox.output(&format!("{through} sh -c 'ls /proc/$$/fd; :' <&- 2>&-"));
    assert_eq!(open(r#""$T" run --"#), open(""));
}

#[test]
fn arguments_pass_through_as_bytes() {
    let sandbox = Sandbox::new();
    let mut command = sandbox.trimtab(&["run", "printf", "%s|", "--help", "--", ""]);
    command.arg(OsStr::from_bytes(b"\xff")).assert().success().stdout(&b"--help|--||\xff|"[..]);
}

#[test]
fn a_command_that_cannot_start_gives_a_shells_status_and_is_no_run() {
    let sandbox = Sandbox::new();
    sandbox.output("touch plain");
    for (name, status, why) in [
        ("no-such-command", 127, "not found"),
        ("./gone", 127, "not found"),
        ("", 127, "not found"),
        ("./plain", 126, "denied"),
        ("./tmp", 126, "denied"),
    ] {
        assert_says(&stderr(&sandbox.trimtab(&["run", "--", name]).assert().code(status).stdout("")), &[name, why]);
    }
    assert_eq!(sandbox.home().runs(), []);
}

#[test]
fn other_preloads_stay_in_front_and_ours_is_there_once() {
    let sandbox = Sandbox::new();
    let script = r#"LD_PRELOAD='libm.so.6 libc.so.6' ASAN_OPTIONS=a=1 "$T" run env TRIMTAB_HOME=other "$T" run printenv LD_PRELOAD ASAN_OPTIONS TRIMTAB_HOME"#;
    let output = sandbox.output(script);
    let other = sandbox.path("other").display().to_string();
    assert!(output.starts_with(&format!("libm.so.6:libc.so.6:{other}/lib/")), "{output}");
    assert!(output.ends_with(&format!("/libgomp-trimtab.so\nverify_asan_link_order=0:a=1\n{other}\n")), "{output}");
    assert_eq!(output.matches("libgomp-trimtab").count(), 1);
}

#[test]
fn off_leaves_the_command_untouched() {
    let sandbox = Sandbox::new();
    for word in ["off", "OFF", "0", "False", "no"] {
        assert_eq!(
            sandbox.output(&format!(r#"TRIMTAB={word} "$T" run env"#)),
            sandbox.output(&format!("TRIMTAB={word} env"))
        );
    }
    assert!(!sandbox.home().path().exists());
}

#[test]
fn a_job_is_one_run_and_successive_commands_are_not() {
    let sandbox = Sandbox::new();
    for (script, runs) in [
        ("$ID; $ID", 2),
        (r#""$T" run sh -c "$ID; $ID""#, 1),
        ("seq 4 | xargs -P 4 -I{} $ID", 1),
        ("echo 1 | xargs -I{} $ID; echo 1 | xargs -I{} $ID", 2),
        ("export PMIX_NAMESPACE=7; PMIX_RANK=0 $ID; PMIX_RANK=1 $ID; PMIX_NAMESPACE=8 $ID", 2),
        ("export SLURM_JOB_ID=7; $ID; $ID; SLURM_STEP_ID=0 $ID; SLURM_STEP_ID=0 $ID", 3),
    ] {
        let ids = sandbox.output(&format!(r#"ln -sf "$T" trimtab; ID='./trimtab run printenv TRIMTAB_RUN'; {script}"#));
        assert_eq!(ids.lines().collect::<BTreeSet<_>>().len(), runs, "{script}");
    }
}

#[test]
fn what_is_left_behind_is_private_bounded_and_tells_no_secret() {
    let sandbox = Sandbox::new();
    sandbox.output(r#"umask 0; for i in $(seq 40); do TRIMTAB_RUN=hush$i "$T" run true hush; done"#);
    assert!((24..=32).contains(&sandbox.home().runs().len()));
    assert_eq!(sandbox.output("find state -perm /077 -o -name '*hush*'; grep -r hush state/starts; :"), "");
}

#[test]
fn a_file_size_limit_does_not_stop_the_command() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.output(r#"ulimit -f 0; "$T" run echo ran; find state tmp -type f"#), "ran\n");
}
