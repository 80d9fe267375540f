//! One timed run of a command, which leaves no process of its group behind.

use std::io::{self, Read};
use std::os::fd::AsFd;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use rustix::process::{
    Pid, Signal, WaitId, WaitIdOptions, kill_process_group, set_parent_process_death_signal, waitid,
};

use super::output::Capture;
use super::signals::Signals;

/// Time for a launcher such as `mpirun` to take down ranks that are outside its process group.
const GRACE: Duration = Duration::from_secs(3);
const ERROR_BYTES: usize = 2000;

pub struct Trial {
    pub time: Duration,
    pub end: End,
    pub output: Capture,
    /// The end of its standard error.
    pub errors: Vec<u8>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum End {
    Done,
    TimedOut,
    Failed(ExitStatus),
}

#[derive(Debug)]
pub struct NotStarted(pub io::Error);

impl std::fmt::Display for NotStarted {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(f)
    }
}

impl std::error::Error for NotStarted {}

/// Runs `command` for at most `limit`, and keeps the first `keep` bytes of its output.
pub fn run(mut command: Command, limit: Duration, keep: usize, signals: &Signals) -> anyhow::Result<Trial> {
    signals.check()?;
    command.stdout(Stdio::piped()).stderr(Stdio::piped()).process_group(0);
    // SAFETY: the closure makes one system call, which is allowed between fork and exec.
    unsafe { command.pre_exec(|| Ok(set_parent_process_death_signal(Some(Signal::KILL))?)) };
    let began = Instant::now();
    let child = command.spawn().map_err(NotStarted)?;
    let mut running =
        Running { child, signals, output: Capture::new(keep), errors: Vec::new(), buffer: vec![0; 64 << 10] };

    let ended = running.follow(limit.saturating_sub(began.elapsed()), || signals.check().is_err());
    let time = began.elapsed();
    if !ended {
        running.signal(Signal::TERM);
        running.follow(GRACE, || false);
    }
    // Until the leader is reaped, the group's id cannot pass to a stranger.
    running.signal(Signal::KILL);
    let _ = running.child.kill();
    let status = running.child.wait()?;
    signals.check()?;
    // Bounded, since a process that left the group may hold the pipes and write for ever.
    for _ in 0..64 {
        if !running.read(Duration::ZERO) {
            break;
        }
    }

    let (time, end) = match status {
        _ if !ended => (limit, End::TimedOut),
        status if status.success() => (time, End::Done),
        status => (time, End::Failed(status)),
    };
    Ok(Trial { time, end, output: running.output, errors: running.errors })
}

struct Running<'a> {
    child: Child,
    signals: &'a Signals,
    output: Capture,
    errors: Vec<u8>,
    buffer: Vec<u8>,
}

impl Running<'_> {
    /// Takes the child's output, and says whether it ended within `time`.
    fn follow(&mut self, time: Duration, give_up: impl Fn() -> bool) -> bool {
        let began = Instant::now();
        let peek = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        while matches!(waitid(WaitId::Pid(Pid::from_child(&self.child)), peek), Ok(None)) {
            let Some(left) = time.checked_sub(began.elapsed()).filter(|_| !give_up()) else { return false };
            self.read(left);
        }
        true
    }

    /// Waits for either pipe, and says whether there was anything to read.
    fn read(&mut self, time: Duration) -> bool {
        let Child { stdout, stderr, .. } = &mut self.child;
        let open: Vec<_> = stdout.iter().map(AsFd::as_fd).chain(stderr.iter().map(AsFd::as_fd)).collect();
        let ready = self.signals.wait(&open, time);
        if stdout.is_some() && ready.first() == Some(&true) {
            self.output.add(take(stdout, &mut self.buffer));
        }
        if stderr.is_some() && ready.last() == Some(&true) {
            self.errors.extend(take(stderr, &mut self.buffer));
            self.errors.drain(..self.errors.len().saturating_sub(ERROR_BYTES));
            self.errors.shrink_to_fit();
        }
        ready.contains(&true)
    }

    fn signal(&self, signal: Signal) {
        let _ = kill_process_group(Pid::from_child(&self.child), signal);
    }
}

/// Reads what a ready pipe holds, and closes it at its end.
fn take<'a>(pipe: &mut Option<impl Read>, buffer: &'a mut [u8]) -> &'a [u8] {
    let length = pipe.as_mut().and_then(|pipe| pipe.read(buffer).ok()).unwrap_or(0);
    pipe.take_if(|_| length == 0);
    &buffer[..length]
}
