//! Those that need a Slurm are ignored, and run only on the one that `scripts/slurm` starts.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;
use std::sync::{PoisonError, RwLock};
use std::time::Duration;

use tempfile::tempdir;
use trimtab_tune::job::{End, Executor, Job};
use trimtab_tune::slurm::{Pace, Slurm, SlurmOptions};

use crate::support::*;

/// Written by the test that disturbs the whole node.
static NODE: RwLock<()> = RwLock::new(());

fn share_node() -> impl Sized {
    NODE.read().unwrap_or_else(PoisonError::into_inner)
}

fn need_test_slurm() {
    assert!(std::env::var_os("TEST_SLURM").is_some(), "run this under scripts/slurm");
}

fn options(directory: &Path, jobs: usize, sbatch: &[&str]) -> SlurmOptions {
    SlurmOptions { jobs, sbatch: sbatch.iter().map(|&word| word.into()).collect(), spool: directory.join("spool") }
}

fn start_with(options: SlurmOptions, supervisor: impl AsRef<Path>) -> Slurm {
    need_test_slurm();
    let pace = Pace { query: Duration::from_millis(20), lag: Duration::ZERO };
    Slurm::new(options, supervisor).unwrap().paced(pace)
}

fn start(directory: &Path, jobs: usize, sbatch: &[&str]) -> Slurm {
    start_with(options(directory, jobs, sbatch), SUPERVISOR)
}

fn call(words: &[&str]) -> String {
    need_test_slurm();
    let output = Command::new(words[0]).args(&words[1..]).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// How many queued or running jobs have this comment.
fn queued(comment: &str) -> usize {
    call(&["squeue", "--noheader", "--format=%k"]).lines().filter(|line| *line == comment).count()
}

/// Keeps the executor going until the file has `count` lines, and returns the last.
fn await_line(slurm: &mut Slurm, file: &Path, count: usize) -> String {
    eventually(|| {
        assert_eq!(slurm.wait(Duration::ZERO).unwrap(), None);
        fs::read_to_string(file).is_ok_and(|text| text.lines().count() == count)
    });
    read(file).lines().last().unwrap().into()
}

fn spooled(directory: &Path) -> usize {
    fs::read_dir(directory.join("spool")).unwrap().count()
}

#[test]
fn a_missing_sbatch_is_named() {
    if let Some(dir) = std::env::var_os(TUNER_DIRECTORY) {
        let mut slurm = Slurm::new(options(dir.as_ref(), 1, &[]), SUPERVISOR).unwrap();
        return fs::write(Path::new(&dir).join("error"), slurm.submit(0, Job::default()).unwrap_err().to_string())
            .unwrap();
    }
    let dir = tempdir().unwrap();
    assert!(tuner(dir.path()).env("PATH", dir.path()).status().unwrap().success());
    assert!(read(dir.path().join("error")).starts_with("`sbatch` was not found"));
    assert_eq!(spooled(dir.path()), 0);
}

#[test]
#[ignore = "needs scripts/slurm"]
fn jobs_run_at_once_and_text_stays_text() {
    let _node = share_node();
    let dir = tempfile::Builder::new().prefix("a b%j'$(false)").tempdir().unwrap();
    let mut slurm = start(dir.path(), 3, &["-J", "mine", "--ntasks=1"]);
    let together = ": > ../up$ID; until [ -e ../up0 -a -e ../up1 -a -e ../up2 ]; do sleep 0.05; done";
    let script = format!("{together}; echo $SLURM_NTASKS \"$0\" | tee out; exit $ID");
    for id in 0..3 {
        let mut job = job(&dir.path().join(id.to_string()), &script);
        job.run.push("'; `id` $HOME".into());
        (job.owns_directory, job.ranks, job.output_files) = (true, Some(2 - id as u32 % 2), vec!["out".into()]);
        slurm.submit(id, Job { environment: vec![("ID".into(), id.to_string())], ..job }).unwrap();
    }
    let mut ended = [(); 3].map(|()| next(&mut slurm));
    ended.sort_by_key(|(id, _)| *id);
    let [first, second, third] = ended.map(|(_, ran)| ran);
    assert_eq!([first.end, third.end], [End::Finished, End::Failed("exit status 2".into())]);
    assert_eq!([&*first.stdout.tail, &*second.stdout.tail], ["2 '; `id` $HOME\n", "1 '; `id` $HOME\n"]);
    assert_eq!(first.files, [Some(first.stdout)]);
    drop(slurm);
    assert_eq!((spooled(dir.path()), dir.path().join("0").exists()), (0, false));
}

#[test]
#[ignore = "needs scripts/slurm"]
fn a_pre_empted_job_and_one_on_a_failed_node_are_run_again() {
    let _node = NODE.write().unwrap_or_else(PoisonError::into_inner);
    let dir = tempdir().unwrap();
    let attempts = dir.path().join("attempts");
    let mut slurm = start(dir.path(), 1, &[]);
    let script = "echo $SLURM_JOB_ID >> ../attempts; [ $(wc -l < ../attempts) = 3 ] || exec sleep 600";
    slurm.submit(7, Job { owns_directory: true, ..job(&dir.path().join("own"), script) }).unwrap();

    let first = await_line(&mut slurm, &attempts, 1);
    call(&["sbatch", "--partition=urgent", "--exclusive", "--output=/dev/null", "--wrap=true"]);
    let second = await_line(&mut slurm, &attempts, 2);
    call(&["scontrol", "update", "NodeName=node", "State=down", "Reason=test"]);
    call(&["scontrol", "update", "NodeName=node", "State=resume"]);

    let (id, ran) = next(&mut slurm);
    assert_eq!((id, ran.end), (7, End::Finished));
    let state = |id| call(&["squeue", "--noheader", "--states=all", "--format=%T", "--jobs", id]);
    assert_eq!([state(&first), state(&second)], ["PREEMPTED\n", "NODE_FAIL\n"]);
}

#[test]
#[ignore = "needs scripts/slurm"]
fn a_job_that_keeps_getting_lost_fails() {
    let _node = share_node();
    let dir = tempdir().unwrap();
    let script = "printf x >> attempts; scancel $SLURM_JOB_ID; sleep 600";
    let ran = finish(&mut start(dir.path(), 1, &[]), job(dir.path(), script));
    assert_eq!(ran.end, End::Failed("Slurm lost it 3 times (last: CANCELLED)".into()));
    assert_eq!(read(dir.path().join("attempts")), "xxx");

    let silent = finish(&mut start_with(options(dir.path(), 1, &[]), "/bin/true"), job(dir.path(), ""));
    assert_eq!(silent.end, End::Failed("Slurm lost it 3 times (last: gone without a report)".into()));
}

#[test]
#[ignore = "needs scripts/slurm"]
fn trouble_with_the_cluster_is_an_error_and_no_failed_trial() {
    let _node = share_node();
    let dir = tempdir().unwrap();
    let refusal = start(dir.path(), 1, &["--partition=absent"]).submit(0, job(dir.path(), "")).unwrap_err();
    assert!(refusal.to_string().contains("invalid partition specified: absent"), "{refusal}");

    let unseen = dir.path().join("unseen");
    fs::write(&unseen, "#!/bin/sh\necho no such library >&2; exit 127").unwrap();
    fs::set_permissions(&unseen, PermissionsExt::from_mode(0o700)).unwrap();
    let mut slurm = start_with(options(dir.path(), 1, &[]), unseen);
    slurm.submit(0, job(dir.path(), "")).unwrap();
    let error = slurm.wait(PATIENCE).unwrap_err().to_string();
    assert!(error.contains("check that the nodes see") && error.ends_with("no such library"), "{error}");
}

#[test]
#[ignore = "needs scripts/slurm"]
fn a_refusal_waits_for_the_jobs_that_were_taken() {
    let _node = share_node();
    let dir = tempdir().unwrap();
    let mut slurm = start(dir.path(), 2, &["--partition=closing"]);
    slurm.submit(0, job(dir.path(), "")).unwrap();
    call(&["scontrol", "update", "PartitionName=closing", "State=drain"]);
    slurm.submit(1, job(dir.path(), "")).unwrap();
    assert_eq!(next(&mut slurm).0, 0);
    call(&["scontrol", "update", "PartitionName=closing", "State=up"]);
    assert_eq!(next(&mut slurm).0, 1);
}

/// One job runs, and the other stays queued.
fn start_two(directory: &Path, comment: &str) -> Slurm {
    let mut slurm = start(directory, 2, &["--dependency=singleton", "--comment", comment]);
    (0..2).for_each(|id| slurm.submit(id, job(directory, &format!("{ESCAPE}; sleep 600"))).unwrap());
    slurm
}

#[test]
#[ignore = "needs scripts/slurm"]
fn jobs_are_cancelled_on_exit_and_no_others() {
    let _node = share_node();
    let dir = tempdir().unwrap();
    let slurm = start_two(dir.path(), "dropped");
    eventually(|| dir.path().join("pids").exists());
    let mut neighbour = start(dir.path(), 1, &["--hold", "--comment=neighbour"]);
    neighbour.submit(0, job(dir.path(), "")).unwrap();
    assert_eq!(queued("dropped"), 2);
    drop(slurm);
    eventually(|| queued("dropped") == 0 && alive(dir.path()) == 0);
    assert_eq!([queued("neighbour"), spooled(dir.path())], [1, 1]);
}

#[test]
#[ignore = "needs scripts/slurm"]
fn the_next_tuner_cancels_the_jobs_of_a_killed_one() {
    if let Some(dir) = std::env::var_os(TUNER_DIRECTORY) {
        let mut slurm = start_two(dir.as_ref(), "killed");
        next(&mut slurm);
        return;
    }
    let _node = share_node();
    let dir = tempdir().unwrap();
    let mut tuner = tuner(dir.path()).spawn().unwrap();
    eventually(|| dir.path().join("pids").exists() && queued("killed") == 2);
    tuner.kill().unwrap();
    tuner.wait().unwrap();
    drop(start(dir.path(), 1, &[]));
    eventually(|| queued("killed") == 0 && alive(dir.path()) == 0);
    assert_eq!(spooled(dir.path()), 0);
}
