use std::fs;
use std::io::{BufRead, BufReader, Read};
use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;

use trimtab_space::home::{About, Recording};

use crate::sandbox::{Sandbox, assert_says, stderr, stdout};

/// A sandbox in which `./app` prints its arguments and turn, and leaves a table of 7 launches at 2 sites.
fn with_app() -> Sandbox {
    let sandbox = Sandbox::new();
    let app = r#"#!/bin/sh
echo "$* $TRIMTAB_RECORD_TURN"
cd / && cp "$TMPDIR/table" "$TRIMTAB_RECORD/$$.tsv"
"#;
    let row = |site, launches| format!("region\t{site}\tapp\t1\tspin\tspread\tcoarse\t0\t{launches}\t9\t9\n");
    let heading = format!("trimtab observations 1 exploring\n{}\n", trimtab_space::recording::COLUMNS.join("\t"));
    fs::write(sandbox.path("tmp/table"), heading + &row("a+1", 4) + &row("a+1", 2) + &row("a+2", 1)).unwrap();
    fs::write(sandbox.path("app"), app).unwrap();
    sandbox.output("chmod +x app");
    sandbox
}

fn printed(sandbox: &Sandbox, script: &str) -> String {
    stdout(&sandbox.shell(script).assert().success())
}

fn kept(sandbox: &Sandbox) -> Vec<About> {
    sandbox.home().recordings().into_iter().map(|recording| recording.about).collect()
}

#[test]
fn recordings_add_up_and_are_listed_and_forgotten() {
    let sandbox = with_app();
    let first = sandbox.trimtab(&["record", "--", "./app", "hush"]).assert().success().stdout("hush 0\n");
    assert_says(&stderr(&first), &["recorded 7 launches at 2 sites of app in 1 run", "next: trimtab train"]);
    assert_eq!(printed(&sandbox, "$T record --runs 2 ./app; $T record --name other ./app"), " 1\n 2\n 0\n");
    assert_eq!(sandbox.output("find state/recordings -type d -perm /077; grep -r hush state/recordings; :"), "");
    assert_says(&sandbox.output("$T record --list"), &["app: 3 runs, 21 launches at 2 sites", "other: 1 run"]);
    sandbox.trimtab(&["record", "--forget", "app"]).assert().success();
    assert_says(&stderr(&sandbox.trimtab(&["record", "--forget", "app"]).assert().code(1)), &["no recording of `app`"]);
    assert_eq!(kept(&sandbox).iter().map(|about| &about.program).collect::<Vec<_>>(), ["other"]);
}

#[test]
fn a_series_covers_every_load_size_and_team_and_each_moves_through_the_turns() {
    let sandbox = with_app();
    let series = r#"$T record --to 'my dir' --runs 2 --load 0,1 --sizes 5 --teams 3 --feature n={size} \
        sh -c './app $0 $OMP_NUM_THREADS $TRIMTAB_FEATURES $(cat) $(ls /proc/$PPID/task | wc -l)' '{size}x{size}'"#;
    let result = sandbox.shell(series).write_stdin("in").assert().success();
    assert_eq!(stdout(&result), "5x5 3 n=5 in 1 0\n5x5 3 n=5 in 2 1\n5x5 3 n=5 in 1 1\n5x5 3 n=5 in 2 2\n");
    assert_says(&stderr(&result), &["run 2 of 4, size 5, team of 3, beside 1 busy loop", "trimtab train 'my dir'"]);
    let loads: Vec<_> = Recording::all_in(&sandbox.path("my dir")).iter().map(|it| it.about.beside).collect();
    assert_eq!(loads, [0, 1, 0, 1].map(Some));
    assert_eq!(kept(&sandbox), []);
}

#[test]
fn a_name_has_the_program_and_its_script_and_nothing_else() {
    let sandbox = with_app();
    printed(&sandbox, "$T record sh ./app x; $T record sh -c './app hush'; $T record nice -n 1 env A=hush ./app x");
    assert_eq!(kept(&sandbox).iter().map(|about| &about.program).collect::<Vec<_>>(), ["sh app", "sh", "app"]);
}

#[test]
fn a_failed_run_stops_the_series_and_gives_its_status() {
    let sandbox = with_app();
    let result = sandbox.shell("$T record --runs 3 sh -c './app; exit 7'").assert().code(7).stdout(" 0\n");
    assert_says(&stderr(&result), &["failed", "2 runs to go", "recorded 7 launches"]);
    let killed = sandbox.trimtab(&["record", "sh", "-c", "kill -USR1 $$"]).output().unwrap();
    assert_eq!(killed.status.signal(), Some(libc::SIGUSR1));
    assert_says(&stderr(&sandbox.trimtab(&["record", "./gone"]).assert().code(127)), &["not found"]);
    assert_eq!(fs::read_dir(sandbox.home().recordings_path()).unwrap().count(), 1);
}

#[test]
fn the_command_inherits_what_it_would_without_us() {
    let sandbox = Sandbox::new();
    for setting in ["--default-signal", "--ignore-signal=PIPE,HUP,CHLD --block-signal=USR1"] {
        let signals = |through| printed(&sandbox, &format!("env {setting} {through} grep ^Sig[BI] /proc/self/status"));
        assert_eq!(signals("$T record"), signals(""));
        assert_eq!(signals("$T record --runs 2"), signals("").repeat(2));
    }
    let open = |through| sandbox.output(&format!("{through} sh -c 'ls /proc/$$/fd; :' <&- 2>&-"));
    assert_eq!(open("$T record"), open(""));
}

#[test]
fn a_signal_reaches_the_command_and_ends_the_series() {
    let sandbox = Sandbox::new();
    let script = "trap 'echo told; exit' TERM; echo ready; while :; do sleep 0.05; done";
    for (signal, last_words) in [(libc::SIGTERM, "told\n"), (libc::SIGKILL, "")] {
        let mut command = sandbox.process(crate::sandbox::TRIMTAB);
        command.args(["record", "--runs", "2", "--load", "1", "sh", "-c", script]);
        let mut child = command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let (mut output, mut rest) = (BufReader::new(child.stdout.take().unwrap()), String::new());
        output.read_line(&mut String::new()).unwrap();
        sandbox.output(&format!("kill -{signal} {}", child.id()));
        // The pipe ends only once the command is gone too.
        output.read_to_string(&mut rest).unwrap();
        assert_eq!((&*rest, child.wait().unwrap().signal()), (last_words, Some(signal)));
    }
}

#[test]
fn it_says_why_nothing_was_recorded() {
    let sandbox = Sandbox::new();
    for (script, why) in [("$T record true", "seem not to use OpenMP"), ("TRIMTAB=off $T record true", "trimtab off")] {
        assert_says(&stderr(&sandbox.shell(script).assert().success()), &["nothing was recorded", why]);
    }
    assert_eq!(kept(&sandbox), []);
}

#[test]
fn bad_options_and_a_full_directory_are_refused_before_any_run() {
    let sandbox = with_app();
    printed(&sandbox, "$T record --to full ./app && truncate -s 1G full/*/*.tsv; $T record --to one ./app");
    for (options, why) in [
        ("--sizes 1,2", "no {size}"),
        ("--runs 1000 --teams 1,2,3,4,5", "5,000 runs"),
        ("--runs 512 --teams 1,2,3,4 --load 0,1 --to one", "no room for 4,096 more"),
        ("--to full", "Nothing was dropped"),
        ("--to app", "cannot record into"),
        ("--feature deck", "NAME=VALUE"),
        ("--feature a=1,b=2", "no comma"),
        ("--model gone.txt", "no such file"),
        ("--name ' '", "characters"),
        ("--list", "cannot be used with"),
    ] {
        assert_says(
            &stderr(&sandbox.shell(&format!("$T record {options} ./app")).assert().failure().stdout("")),
            &[why],
        );
    }
}

#[test]
fn features_join_the_inherited_ones_unless_those_would_spoil_them() {
    let sandbox = Sandbox::new();
    let script = |old| format!("TRIMTAB_FEATURES='{old}' $T record --feature b=3 printenv TRIMTAB_FEATURES");
    assert_eq!(printed(&sandbox, &script("a=1, b=2")), "a=1,b=3\n");
    assert_says(&stderr(&sandbox.shell(&script("a")).assert().code(1).stdout("")), &["expected NAME=VALUE"]);
}

#[test]
fn the_model_and_the_mode_reach_the_command() {
    let sandbox = Sandbox::new();
    sandbox.output("$T run true; touch own.txt");
    let seen = |how: &str| printed(&sandbox, &format!("{how} sh -c 'echo $TRIMTAB_MODE $TRIMTAB_MODEL'"));
    assert_eq!(seen("$T run"), "\n");
    fs::write(sandbox.path("state/model.txt"), "").unwrap();
    let [own, trained] = ["own.txt", "state/model.txt"].map(|name| sandbox.path(name).display().to_string());
    for (how, expected) in [
        ("$T run", trained.clone()),
        ("TRIMTAB_MODEL=none $T run", "none".into()),
        ("TRIMTAB_MODEL=none $T run --frozen --model own.txt", format!("frozen {own}")),
        ("TRIMTAB_MODE=frozen $T record", format!("exploring {trained}")),
        ("$T record --watch --model none", "tuned none".into()),
        ("$T record --frozen --model Default", "frozen default".into()),
    ] {
        assert_eq!(seen(how).trim_end(), expected, "{how}");
    }
}
