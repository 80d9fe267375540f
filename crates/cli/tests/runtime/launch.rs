//! Runs a built program once, in a clean environment and with a limit on hanging.

use std::os::unix::process::CommandExt;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc;
use std::time::Duration;
use std::{env, fs, thread};

use rustix::process::{Pid, Signal, kill_process_group};

use crate::program::Program;

/// Only a hang takes this long.
const PATIENCE: Duration = Duration::from_secs(120);

pub type Variables<'a> = [(&'a str, &'a str)];

/// How a run ended.
#[derive(Debug)]
pub struct Outcome {
    pub status: ExitStatus,
    pub hung: bool,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    /// The output of a run that must have succeeded without a word on standard error.
    pub fn quiet_output(self) -> String {
        assert!(self.status.success() && !self.hung && self.stderr.is_empty(), "{self:#?}");
        self.stdout
    }
}

pub fn under_trimtab(program: &Program, variables: &Variables) -> Outcome {
    launch(&[env!("CARGO_BIN_EXE_trimtab"), "run", "--", Program::FILE], program, variables)
}

pub fn directly(program: &Program, variables: &Variables) -> Outcome {
    launch(&[Program::FILE], program, variables)
}

fn launch(words: &[&str], program: &Program, variables: &Variables) -> Outcome {
    let scratch = tempfile::tempdir_in(program.directory()).unwrap();
    // Files, since a stray child could hold a pipe open for ever.
    let [stdout, stderr] = ["stdout", "stderr"].map(|name| scratch.path().join(name));
    let mut child = Command::new(words[0])
        .args(&words[1..])
        .current_dir(program.directory())
        .env_clear()
        .envs(["PATH", "LD_LIBRARY_PATH"].into_iter().filter_map(|name| Some((name, env::var_os(name)?))))
        .env("TRIMTAB_HOME", scratch.path().join("home"))
        .envs(variables.iter().copied())
        .stdin(Stdio::null())
        .stdout(fs::File::create(&stdout).unwrap())
        .stderr(fs::File::create(&stderr).unwrap())
        .process_group(0)
        .spawn()
        .unwrap();

    let group = Pid::from_child(&child);
    let (ended, end) = mpsc::channel();
    let killer =
        thread::spawn(move || end.recv_timeout(PATIENCE).is_err() && kill_process_group(group, Signal::KILL).is_ok());
    let status = child.wait().unwrap();
    // The killer is gone if it has fired.
    let _ = ended.send(());
    let text = |path| String::from_utf8_lossy(&fs::read(path).unwrap()).into_owned();
    Outcome { status, hung: killer.join().unwrap(), stdout: text(stdout), stderr: text(stderr) }
}
