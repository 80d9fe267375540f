//! `trimtab run`: becomes the command, with the runtime preloaded.

use std::ffi::{CString, OsStr, OsString};
use std::io::{self, ErrorKind};
use std::os::unix::ffi::OsStrExt;
use std::time::UNIX_EPOCH;
use std::{env, ptr};

use trimtab_space::home::{Home, ProgramKind, RUN_VARIABLE, RunId, Start};

use crate::model_options::ModelOptions;
use crate::streams::say;
use crate::{library, preload, program};

/// Returns only if the command cannot be started, with the status that a shell would give.
pub fn run(model: &ModelOptions, command: &[OsString]) -> i32 {
    for (name, value) in open_run(RunId::for_command(), model, &command[0]) {
        // SAFETY: this process has one thread.
        unsafe { env::set_var(name, value) };
    }
    cannot_start(&command[0], &exec(command))
}

/// Says why a command did not start, and returns the status for that.
pub fn cannot_start(name: &OsStr, error: &io::Error) -> i32 {
    let exists = !name.is_empty() && program::candidates(name).iter().any(|path| path.exists());
    let searched = !name.as_bytes().contains(&b'/');
    let (status, why) = match error.kind() {
        ErrorKind::NotFound if exists => (127, "its interpreter or loader was not found".into()),
        // A search fails with "permission denied" if any directory on the path is closed to us.
        kind if !exists && (searched || kind == ErrorKind::NotFound) => (127, "command not found".into()),
        _ => (126, format!("cannot be run: {error}")),
    };
    say(format_args!("{}: {why}", name.display()));
    status
}

/// Notes the start of the run and returns the variables to set. Whatever fails, the command still runs.
pub fn open_run(run: RunId, model: &ModelOptions, name: &OsStr) -> Vec<(&'static str, OsString)> {
    let Some(program) = program::find(name).filter(|_| !trimtab_space::is_off()) else { return Vec::new() };
    let (home, kind) = (Home::locate(), program::inspect(&program));
    let name = program.file_name().unwrap_or_default().to_string_lossy();
    // `trimtab run -- trimtab report` must not hide the run that it is asked about.
    if let Some(home) = home.as_ref().filter(|_| name != "trimtab") {
        let started = UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64();
        let _ = home.save_start(&run, &Start { program: name.into(), kind, started });
        home.prune();
    }
    // A foreign loader would complain about our library, or give up.
    let library = (kind != ProgramKind::Foreign).then(|| library::install(&home)).flatten();
    // A Rust program needs no library to use a model.
    let mut variables = model.variables(home.as_ref());
    if let Some(library) = library {
        variables.extend(preload::variables(&library, home.as_ref()));
        variables.push((RUN_VARIABLE, run.to_string().into()));
    }
    variables
}

/// The standard library's `exec` would reset SIGPIPE.
fn exec(command: &[OsString]) -> io::Error {
    let words: Vec<_> = match command.iter().map(|word| CString::new(word.as_bytes())).collect() {
        Ok(words) => words,
        Err(error) => return error.into(),
    };
    let argv: Vec<_> = words.iter().map(|word| word.as_ptr()).chain([ptr::null()]).collect();
    // SAFETY: `argv` is a null-terminated array of C strings that outlive the call, and holds at least one.
    unsafe { libc::execvp(argv[0], argv.as_ptr()) };
    io::Error::last_os_error()
}
