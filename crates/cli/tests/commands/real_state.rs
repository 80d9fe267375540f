//! What real runs keep in the state directory, and that they do without it.

use crate::programs::{ANSWER, PLAIN_LAUNCHES, REGIONS, built, each, region};
use crate::sandbox::Sandbox;

const RUN: &str = r#""$T" run ./app"#;

/// Runs the program, and says whether its short region began from a profile.
fn run_remembers(sandbox: &Sandbox) -> bool {
    assert_eq!(sandbox.output(RUN), ANSWER);
    let report = sandbox.report();
    let plain = region(&report, "plain");
    assert_eq!(plain["launches"], PLAIN_LAUNCHES);
    each(&plain["choices"], "why").contains(&"learned in an earlier run".into())
}

#[test]
fn a_second_run_starts_from_what_the_first_learned() {
    let sandbox = built(REGIONS);
    assert!(!run_remembers(&sandbox));
    assert!(run_remembers(&sandbox));
    sandbox.output("rm -r state/profiles");
    assert!(!run_remembers(&sandbox));
}

#[test]
fn files_are_private_and_hold_no_value_or_argument() {
    let sandbox = built(REGIONS);
    let variables = "TOKEN=hush1 TRIMTAB_RUN=hush2 OMP_SCHEDULE=hush3 TRIMTAB_FORCE=hush4 OMP_AFFINITY_FORMAT=hush5 \
                     OMP_WAIT_POLICY=pAsSiVe GOMP_SPINCOUNT=8675309123";
    sandbox.shell(&format!("{variables} {RUN} --password hush6")).assert().success().stdout(ANSWER);

    let kept = sandbox.output("find state tmp; find state tmp -type f ! -name '*.so' -exec cat {} +").to_lowercase();
    for expected in ["state/profiles/", "state/runs/", "state/starts/", "gomp_spincount"] {
        assert!(kept.contains(expected), "no {expected} in {kept}");
    }
    for secret in ["hush", "password", "passive", "8675309123"] {
        assert!(!kept.contains(secret), "{secret} in {kept}");
    }
    assert_eq!(sandbox.output("find state -perm /077"), "");
}

#[test]
fn damaged_files_change_nothing_and_are_replaced() {
    let sandbox = built(REGIONS);
    assert!(!run_remembers(&sandbox));
    for damage in [": >$file", "truncate -s 40 $file", "head -c 999 app >$file", "rm $file; mkfifo $file"] {
        sandbox.output(&format!("for file in $(find state -type f); do {damage}; done"));
        assert!(!run_remembers(&sandbox), "{damage}");
        assert!(run_remembers(&sandbox), "{damage}");
    }
}

#[test]
fn absurd_figures_in_a_profile_change_nothing() {
    let sandbox = built(REGIONS);
    assert!(!run_remembers(&sandbox));
    for (work, threads) in [("-1.0", "0"), ("1e308", "4294967295"), ("0.0", "4294967295")] {
        let edit = format!(r#"s/("work_ns":)[^,}}]*/\1{work}/g; s/("idle_threads":)[^,}}]*/\1{threads}/g"#);
        sandbox.output(&format!("sed -Ei '{edit}' state/profiles/*; grep -q -e ':{work}' state/profiles/*"));
        assert_eq!(sandbox.output(RUN), ANSWER);
    }
}

/// A script that runs the program, and then shows that the runtime was preloaded all the same.
const STILL_TUNED: &str = r#""$T" run sh -c "./app && grep -q libgomp-trimtab /proc/self/maps""#;

#[test]
fn a_state_directory_that_is_missing_or_no_directory_changes_nothing() {
    for setup in [
        "unset TRIMTAB_HOME",
        "TRIMTAB_HOME=$PWD/app/state",
        "touch state",
        "ln -s nowhere/at/all state",
        "mkdir -m 700 state; touch state/lib state/runs state/profiles state/starts",
    ] {
        assert_eq!(built(REGIONS).output(&format!("{setup}; {STILL_TUNED}")), ANSWER, "{setup}");
    }
}

#[test]
fn a_read_only_state_directory_changes_nothing() {
    let sandbox = built(REGIONS);
    let list = "find state -type f | sort";
    let before = sandbox.output(&format!("{RUN} >/dev/null; chmod -R a-w state; {list}"));
    // Root ignores modes unless it gives up its capabilities.
    let meek = if rustix::process::geteuid().is_root() { "setpriv --bounding-set -all --inh-caps -all" } else { "" };
    assert_eq!(sandbox.output(&format!("{meek} {STILL_TUNED}")), ANSWER);
    assert_eq!(sandbox.output(&format!("chmod -R u+w state; {list}")), before);
}

#[test]
fn a_limit_on_file_size_changes_nothing() {
    let sandbox = built(REGIONS);
    assert_eq!(sandbox.output(&format!(r#""$T" env >/dev/null; ulimit -f 0; {STILL_TUNED}"#)), ANSWER);
    assert_eq!(sandbox.output("find state -type f ! -name '*.so'"), "");
}

#[test]
fn a_full_file_system_changes_nothing() {
    let sandbox = built(REGIONS);
    // In a namespace of its own, so the mount needs no privilege and ends with the script.
    let within =
        |script: &str| format!("unshare -rm sh -ec 'mount -t tmpfs -o size=16k,mode=700 none state; {script}'");
    if sandbox.shell(&format!("mkdir state; {}", within("true"))).ok().is_err() {
        return eprintln!("skipped: this system allows no private mount");
    }
    let script = format!("head -c 16384 /dev/zero >state/filler; {STILL_TUNED}; find state -type f");
    assert_eq!(sandbox.output(&within(&script)), format!("{ANSWER}state/filler\n"));
}
