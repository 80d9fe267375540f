use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use trimtab_space::home::ProcessStat;
use trimtab_tune::job::{Executor, Job, Ran, Words};

pub const SUPERVISOR: &str = env!("CARGO_BIN_EXE_trimtab-supervisor");
pub const PATIENCE: Duration = Duration::from_secs(120);
/// Where a test that [`tuner`] runs is to work.
pub const TUNER_DIRECTORY: &str = "TEST_TUNER_DIRECTORY";

/// Starts processes that leave the group, the session and their parent, and that hold the pipes. Lists them in `pids`.
pub const ESCAPE: &str = "trap '' TERM; sleep 600 & echo $! >> new; setsid sleep 600 & echo $! >> new; \
    (setsid sh -c 'sleep 600 & echo $! >> new; : > up; wait' &); until [ -e up ]; do sleep 0.01; done; \
    trap - TERM; mv new pids";

pub fn sh(script: &str) -> Words {
    ["sh", "-c", script].map(String::from).into()
}

pub fn job(directory: &Path, script: &str) -> Job {
    Job { directory: directory.into(), run: sh(script), ..Job::default() }
}

pub fn next(executor: &mut impl Executor) -> (u64, Ran) {
    executor.wait(PATIENCE).unwrap().expect("no job ended")
}

pub fn finish(executor: &mut impl Executor, job: Job) -> Ran {
    executor.submit(0, job).unwrap();
    next(executor).1
}

#[track_caller]
pub fn eventually(mut condition: impl FnMut() -> bool) {
    let began = Instant::now();
    while !condition() {
        assert!(began.elapsed() < PATIENCE);
        std::thread::sleep(Duration::from_millis(20));
    }
}

pub fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(path).unwrap()
}

/// How many of the processes in `pids` live.
pub fn alive(directory: &Path) -> usize {
    read(directory.join("pids")).lines().filter(|pid| ProcessStat::of(pid).is_some_and(|stat| !stat.exited)).count()
}

/// Runs the calling test again in a process of its own, with [`TUNER_DIRECTORY`] set.
pub fn tuner(directory: &Path) -> Command {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args(["--exact", "--include-ignored", std::thread::current().name().unwrap()]);
    command.env(TUNER_DIRECTORY, directory).stdout(Stdio::null());
    command
}
