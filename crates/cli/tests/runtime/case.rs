//! A program that must print `ok` however its regions are run.

use std::sync::atomic::{AtomicBool, Ordering};
use std::{env, thread};

use crate::launch::{Outcome, Variables, under_trimtab};
use crate::program::{Program, Source};

const TEAM_SIZES: [&str; 4] = ["1", "2", "3", "16"];
/// Free choice, all that is proved safe on one thread, the same on two, and every member on its own.
const FORCES: [Option<&str>; 4] = [None, Some("threads=1"), Some("threads=2"), Some("own,sleep,gathered")];

/// How to build a case and what it needs to run.
pub struct Case {
    source: Source,
    bundled_runtimes: &'static [&'static str],
    libraries: Vec<(&'static str, Source)>,
    variables: Vec<(&'static str, &'static str)>,
    notices: usize,
    passes_on_libgomp: bool,
}

/// The case that this file is, with no frills.
pub fn case(file: &'static str) -> Case {
    Case {
        source: Source::new(file),
        bundled_runtimes: &[],
        libraries: Vec::new(),
        variables: Vec::new(),
        notices: 0,
        passes_on_libgomp: true,
    }
}

impl Case {
    pub fn by(self, compiler: &'static str) -> Case {
        Case { source: self.source.by(compiler), ..self }
    }

    pub fn with(self, flags: &'static [&'static str]) -> Case {
        Case { source: self.source.with(flags), ..self }
    }

    /// Puts renamed copies of libgomp beside the program.
    pub fn bundling(self, bundled_runtimes: &'static [&'static str]) -> Case {
        Case { bundled_runtimes, ..self }
    }

    /// Builds a shared library beside the program, and before it.
    pub fn library(mut self, name: &'static str, source: Source) -> Case {
        self.libraries.push((name, source));
        self
    }

    pub fn env(mut self, name: &'static str, value: &'static str) -> Case {
        self.variables.push((name, value));
        self
    }

    /// Allows one line on standard error, such as that the runtime has stepped aside.
    pub fn may_give_notice(self) -> Case {
        Case { notices: 1, ..self }
    }

    /// Marks a promise that libgomp does not keep.
    pub fn beyond_libgomp(self) -> Case {
        Case { passes_on_libgomp: false, ..self }
    }

    pub fn file(&self) -> &'static str {
        self.source.file
    }

    /// Builds the case once and runs it in every way.
    pub fn check(&self) {
        let program = self.build();
        if env::var("TRIMTAB").is_ok_and(|switch| switch == "off") {
            for size in TEAM_SIZES.into_iter().filter(|_| self.passes_on_libgomp) {
                self.run(&program, &[("OMP_NUM_THREADS", size), ("TRIMTAB", "off"), ("OMP_WAIT_POLICY", "passive")]);
            }
            return;
        }
        for force in FORCES {
            for size in TEAM_SIZES {
                let mut variables = vec![("OMP_NUM_THREADS", size)];
                variables.extend(force.map(|force| ("TRIMTAB_FORCE", force)));
                self.run(&program, &variables);
            }
        }
        let variables = [("OMP_NUM_THREADS", "3")];
        let outcome = beside_busy_loops(|| under_trimtab(&program, &[&variables, &*self.variables].concat()));
        self.judge(&outcome, &format!("{variables:?} beside busy loops"));
    }

    fn build(&self) -> Program {
        let program = Program::empty();
        self.bundled_runtimes.iter().for_each(|name| program.bundle_libgomp(name));
        self.libraries.iter().for_each(|&(name, source)| program.build_library(name, source));
        program.build_executable(self.source);
        program
    }

    fn run(&self, program: &Program, variables: &Variables) {
        self.judge(&under_trimtab(program, &[variables, &self.variables].concat()), &format!("{variables:?}"));
    }

    fn judge(&self, outcome: &Outcome, setting: &str) {
        let passed = outcome.status.success() && !outcome.hung && outcome.stdout == "ok\n";
        assert!(
            passed && outcome.stderr.lines().count() <= self.notices,
            "{} with {setting}: {outcome:#?}",
            self.file()
        );
    }
}

/// Runs `work` while a thread spins for each CPU.
fn beside_busy_loops<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let done = AtomicBool::new(false);
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(2, usize::from) {
            scope.spawn(|| {
                while !done.load(Ordering::Relaxed) {
                    std::hint::spin_loop();
                }
            });
        }
        // On a thread of its own, so that a panic too stops the loops.
        let result = scope.spawn(work).join();
        done.store(true, Ordering::Relaxed);
        result.unwrap()
    })
}
