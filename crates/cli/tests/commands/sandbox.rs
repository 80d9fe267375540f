//! A fresh working, state and temporary directory for one test.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process;
use std::time::Duration;

use assert_cmd::Command;
use assert_cmd::assert::Assert;
use serde_json::Value;
use tempfile::TempDir;
use trimtab_space::home::{Home, create_private_dir};

pub const TRIMTAB: &str = env!("CARGO_BIN_EXE_trimtab");
/// Turns a hang into a failure.
pub const PATIENCE: Duration = Duration::from_secs(120);

pub struct Sandbox(TempDir);

impl Sandbox {
    pub fn new() -> Sandbox {
        let sandbox = Sandbox(tempfile::Builder::new().permissions(Permissions::from_mode(0o700)).tempdir().unwrap());
        create_private_dir(&sandbox.path("tmp")).unwrap();
        sandbox
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().canonicalize().unwrap().join(name)
    }

    pub fn home(&self) -> Home {
        Home::at(self.path("state"))
    }

    /// A command that inherits only `PATH`. `$T` names the binary.
    pub fn process(&self, program: &str) -> process::Command {
        let mut command = process::Command::new(program);
        command.current_dir(self.path("")).env_clear().env("PATH", std::env::var_os("PATH").unwrap()).env("T", TRIMTAB);
        command.env("TRIMTAB_HOME", self.home().path()).env("TMPDIR", self.path("tmp"));
        command
    }

    pub fn trimtab(&self, arguments: &[&str]) -> Command {
        let mut command = Command::from_std(self.process(TRIMTAB));
        command.args(arguments).timeout(PATIENCE);
        command
    }

    pub fn shell(&self, script: &str) -> Command {
        let mut command = Command::from_std(self.process("sh"));
        command.args(["-c", script]).timeout(PATIENCE);
        command
    }

    /// What a script prints, given that it succeeds without a complaint.
    pub fn output(&self, script: &str) -> String {
        stdout(&self.shell(script).assert().success().stderr(""))
    }

    pub fn report(&self) -> Value {
        json(&self.trimtab(&["report", "--json"]).assert().success())
    }

    /// Builds `source` as the program `app`.
    pub fn compile(&self, source: &str, flags: &str) {
        fs::write(self.path("app.c"), source).unwrap();
        self.shell(&format!("gcc app.c -o app {flags}")).assert().success();
    }
}

pub fn stdout(result: &Assert) -> String {
    String::from_utf8_lossy(&result.get_output().stdout).into()
}

pub fn stderr(result: &Assert) -> String {
    String::from_utf8_lossy(&result.get_output().stderr).into()
}

pub fn json(result: &Assert) -> Value {
    serde_json::from_slice(&result.get_output().stdout).unwrap()
}

/// Checks for phrases, wherever lines were wrapped.
#[track_caller]
pub fn assert_says(text: &str, phrases: &[&str]) {
    let flat = text.split_whitespace().collect::<Vec<_>>().join(" ");
    for phrase in phrases {
        assert!(flat.contains(phrase), "no {phrase:?} in:\n{text}");
    }
}
