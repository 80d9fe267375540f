//! Which changes to a named file, `d`, let a search resume.

use std::fs;
use std::path::PathBuf;

use rustix::process::{Pid, Signal, kill_process};
use tempfile::{TempDir, tempdir};
use trimtab_space::home::Home;
use trimtab_store::Key;
use trimtab_tune::job::Executor;
use trimtab_tune::local::Local;
use trimtab_tune::session::Subject;
use trimtab_tune::spec::{Declared, Draft, Spec};

use crate::support::*;

const APPEND: &str = "echo $$ >> $1";
const REWRITE: &str = "echo $$ > $1";
const REPLACE: &str = "echo $$ > new; mv new $1";
const COUNT: &str = "n=$(cat $1); echo $((n + 1)) > $1";
const KEEP: &str = "n=$(cat $1); echo $n > $1";
const READ: &str = "cat $1";
const CACHE: &str = "[ -e $1 ] || echo $$ > $1";

struct Project(TempDir);

impl Project {
    /// After `script`, a run waits for as long as there is a file `hold`.
    fn new(script: &str, exists: bool) -> Project {
        let project = Project(tempdir().unwrap());
        project.write("app.sh", &format!("sleep 0.02; {script}; : > ran; while [ -e hold ]; do sleep 0.01; done"));
        if exists {
            project.write("d", "1\n");
        }
        project
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.path(name), text).unwrap();
    }

    fn open(&self) -> Sitting<'_> {
        let spec = Draft {
            command: ["sh", "app.sh", "d", "{n}"].map(String::from).into(),
            parameters: vec![Declared::parse("n", "1..4").unwrap()],
            home: Some(Home::at(self.path("state"))),
            ..Draft::new(self.0.path().into())
        };
        let spec = spec.finish().unwrap();
        eventually(|| spec.try_take().unwrap());
        Sitting { project: self, key: spec.key(), local: Local::new(2, SUPERVISOR), spec }
    }

    /// A sitting in which the baseline has run three times.
    fn begun(&self) -> Sitting<'_> {
        let mut sitting = self.open();
        (0..3).for_each(|_| sitting.run(true));
        sitting
    }
}

struct Sitting<'a> {
    project: &'a Project,
    key: Key,
    local: Local,
    spec: Spec,
}

impl Sitting<'_> {
    fn submit(&mut self, is_baseline: bool) {
        let job = Subject::job(&self.spec, (!is_baseline).then_some(&self.spec.baseline), 0, 0);
        self.local.submit(0, job.unwrap()).unwrap();
    }

    fn run(&mut self, is_baseline: bool) {
        self.submit(is_baseline);
        self.end();
    }

    /// Starts a run, and holds it once it has done its work.
    fn hold(&mut self) {
        let _ = fs::remove_file(self.project.path("ran"));
        self.project.write("hold", "");
        self.submit(false);
        eventually(|| self.project.path("ran").exists());
    }

    fn end(&mut self) {
        let _ = fs::remove_file(self.project.path("hold"));
        next(&mut self.local);
        self.spec.inspect().unwrap();
    }

    fn close(self) -> Key {
        self.key
    }

    /// As `kill -9` leaves things: the supervisor ends its run, and the tuner does nothing more.
    fn kill(self) -> Key {
        drop(self.local);
        std::mem::forget(self.spec);
        let locks = fs::read_dir(self.project.path("state/locks")).unwrap().map(|entry| entry.unwrap().path());
        locks.filter(|path| path.extension().is_none()).for_each(|turn| fs::remove_file(turn).unwrap());
        let _ = fs::remove_file(self.project.path("hold"));
        self.key
    }
}

/// Whether an edit during a run is lost before any run could read it.
fn never_reads(script: &str) -> bool {
    [REWRITE, REPLACE].contains(&script)
}

/// Scripts, each with whether the file is there before the search.
const WRITERS: [(&str, bool); 8] = [
    (APPEND, true),
    (APPEND, false),
    (REWRITE, true),
    (REWRITE, false),
    (REPLACE, true),
    (COUNT, true),
    (KEEP, true),
    (CACHE, false),
];

#[test]
fn what_trials_write_does_not_stop_a_resume() {
    for (script, exists) in WRITERS {
        let project = Project::new(script, exists);
        let mut sitting = project.begun();
        sitting.hold();
        let key = sitting.kill();

        let mut sitting = project.begun();
        sitting.run(false);
        assert_eq!((&sitting.key, sitting.spec.doubted_file()), (&key, None), "{script}");
        sitting.hold();
        sitting.close();
        assert_eq!(project.open().key, key, "{script}");
        assert_eq!(fs::read_dir(project.path("state/locks")).unwrap().count(), 0);
    }
}

#[test]
fn an_edit_during_a_run_or_between_two_is_a_doubt() {
    for (script, exists) in WRITERS.into_iter().chain([(READ, true), (READ, false)]) {
        for is_during_run in [false].into_iter().chain((!never_reads(script)).then_some(true)) {
            let project = Project::new(&format!("{script} || :"), exists);
            let mut sitting = project.begun();
            if !is_during_run {
                project.write("d", "1000\n");
            }
            sitting.hold();
            if is_during_run {
                project.write("d", "1000\n");
            }
            sitting.end();
            assert_eq!(sitting.spec.doubted_file(), Some(project.path("d")), "{script} {is_during_run}");
            let key = sitting.close();
            assert_ne!(project.open().key, key, "{script} {is_during_run}");
        }
    }
}

#[test]
fn an_edit_just_before_a_kill_or_after_it_starts_a_new_search() {
    for (script, exists) in WRITERS {
        for is_before in [false].into_iter().chain((!never_reads(script)).then_some(true)) {
            let project = Project::new(script, exists);
            let mut sitting = project.begun();
            sitting.hold();
            if is_before {
                project.write("d", "1000\n");
            }
            let key = sitting.kill();
            if !is_before {
                project.write("d", "1000\n");
            }
            assert_ne!(project.open().key, key, "{script} {is_before}");
        }
    }
}

#[test]
fn a_run_whose_supervisor_died_too_may_have_changed_only_what_is_not_read() {
    for (script, resumes) in [(APPEND, true), (REWRITE, true), (REPLACE, true), (COUNT, false)] {
        let project = Project::new(&format!("echo $PPID > supervisor; {script}"), true);
        let mut sitting = project.begun();
        sitting.hold();
        let supervisor = read(project.path("supervisor")).trim().parse().unwrap();
        kill_process(Pid::from_raw(supervisor).unwrap(), Signal::KILL).unwrap();
        let key = sitting.kill();
        assert_eq!(project.open().key == key, resumes, "{script}");
    }
}

#[test]
fn a_checkpoint_may_be_saved_more_often_by_some_runs() {
    let project = Project::new(&format!("{REWRITE}; if [ -e hold ]; then {REWRITE}; fi"), false);
    let mut sitting = project.begun();
    sitting.hold();
    sitting.end();
    assert_eq!(sitting.spec.doubted_file(), None);
}

#[test]
fn runs_at_once_may_share_a_log_but_not_a_file_that_they_update() {
    for (script, is_doubted) in [(APPEND, false), (COUNT, true)] {
        let project = Project::new(script, true);
        let mut sitting = project.begun();
        (0..2).for_each(|_| sitting.hold());
        (0..2).for_each(|_| sitting.end());
        assert_eq!(sitting.spec.doubted_file().is_some(), is_doubted);
        let key = sitting.close();
        assert_eq!(project.open().key != key, is_doubted);
    }
}
