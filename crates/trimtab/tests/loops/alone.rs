//! Runs a test in a process of its own, where no other test uses the pool or its settings.

use std::process::{Command, exit};
use std::sync::Barrier;
use std::time::Duration;
use std::{env, fs, thread};

const IS_CHILD: &str = "LOOPS_TEST_IS_ALONE";

pub fn alone(test: impl FnOnce()) {
    alone_with(&[], test);
}

/// The child also has these variables. It fails if it leaves a file in its working, home or temporary directory.
pub fn alone_with(variables: &[(&str, &str)], test: impl FnOnce()) {
    attempt(variables, test).unwrap_or_else(|failure| panic!("{failure}"));
}

/// In the child, this runs the test. In the parent, it says how the child fared.
pub fn attempt(variables: &[(&str, &str)], test: impl FnOnce()) -> Result<(), String> {
    if env::var_os(IS_CHILD).is_some() {
        // Tests count threads and memory, so the watchdog has settled before they begin.
        static STARTED: Barrier = Barrier::new(2);
        thread::spawn(|| {
            STARTED.wait();
            thread::sleep(Duration::from_secs(120));
            eprintln!("the test hangs");
            exit(1);
        });
        STARTED.wait();
        test();
        return Ok(());
    }
    let (name, home) = (thread::current().name().unwrap().to_owned(), tempfile::tempdir().unwrap());
    let places = ["HOME", "TMPDIR", "XDG_CACHE_HOME", "XDG_STATE_HOME", "XDG_DATA_HOME", "XDG_RUNTIME_DIR"];
    let output = Command::new(env::current_exe().unwrap())
        .args(["--exact", &name, "--nocapture"])
        .current_dir(home.path())
        .env(IS_CHILD, "1")
        .env_remove("TRIMTAB_THREADS")
        .envs(places.map(|place| (place, home.path())))
        .envs(variables.iter().copied())
        .output()
        .unwrap();
    let said = format!("{}{}", String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    let files: Vec<_> = fs::read_dir(home.path()).unwrap().collect();
    assert!(files.is_empty(), "it left {files:?}");
    if output.status.success() && said.contains(" 1 passed") {
        Ok(())
    } else {
        Err(format!("{}\n{said}", output.status))
    }
}

/// All of this process's threads. They are counted, since a new one has no name until it has run.
#[cfg(target_os = "linux")]
pub fn thread_count() -> usize {
    fs::read_dir("/proc/self/task").unwrap().count()
}
