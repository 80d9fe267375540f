//! One timed run of a command, which leaves no process behind.

mod memory;
mod signals;
mod tree;

use std::io::{self, Read};
use std::os::fd::AsFd;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};
use std::{fmt, thread};

use rustix::process::{Pid, Signal, kill_process_group, set_parent_process_death_signal};

pub(crate) use memory::MemoryGauge;
pub use signals::Signals;
pub use tree::Usage;
pub(crate) use tree::{Children, adopt_orphans};

/// Time for a launcher such as `mpirun` to take down ranks that are outside its process group.
const GRACE: Duration = Duration::from_secs(3);
/// A command that prints much waits less for us behind a large pipe.
const PIPE_BYTES: usize = 1 << 20;

/// What becomes of the processes that a command leaves.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Leftovers {
    /// Those of its process group are killed.
    KillGroup,
    /// All are killed. The caller must adopt orphans, and start no other child meanwhile.
    KillAll,
    /// They live on, as a server for a later command may have to.
    Spare,
}

/// How to run a command.
pub struct Rules<'a> {
    /// How long it may take.
    pub limit: Duration,
    /// What becomes of the processes that it leaves.
    pub leftovers: Leftovers,
    /// Whether it runs even once we have been asked to stop.
    pub ignores_stop: bool,
    /// Takes its standard output, piece by piece.
    pub stdout: &'a mut dyn FnMut(&[u8]),
    /// Takes its standard error.
    pub stderr: &'a mut dyn FnMut(&[u8]),
}

/// What a command did.
pub struct Measured {
    /// Its wall time, or the limit if it reached that.
    pub time: Duration,
    /// How it ended.
    pub exit: Exit,
    /// What its processes used.
    pub usage: Usage,
}

/// How a command ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    /// With status 0.
    Done,
    /// It was killed at its limit.
    TimedOut,
    /// With another status, or by a signal.
    Failed(ExitStatus),
}

/// The error of a command that could not be started.
#[derive(Debug)]
pub struct NotStarted(pub io::Error);

impl fmt::Display for NotStarted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl std::error::Error for NotStarted {}

/// Runs `command`. Fails with [`NotStarted`], if we are asked to stop, or if a process cannot be killed.
pub fn run(mut command: Command, rules: Rules, signals: &Signals) -> anyhow::Result<Measured> {
    let Rules { limit, leftovers, ignores_stop, .. } = rules;
    let check = || if ignores_stop { Ok(()) } else { signals.check() };
    check()?;
    command.stdout(Stdio::piped()).stderr(Stdio::piped()).process_group(0);
    // This also makes it a true fork. After `vfork` the child's peak memory would start from ours.
    // SAFETY: the closure makes one system call, which is allowed between fork and exec.
    unsafe { command.pre_exec(|| Ok(set_parent_process_death_signal(Some(Signal::KILL))?)) };
    let children = if leftovers == Leftovers::KillAll { Children::from_now_on() } else { Children::default() };
    let buffer = vec![0; 64 << 10];

    let began = Instant::now();
    let child = command.spawn().map_err(NotStarted)?;
    let _ = child.stdout.as_ref().map(|pipe| rustix::pipe::fcntl_setpipe_size(pipe, PIPE_BYTES));
    let mut running = Running { child, children, rules, signals, buffer };
    let ended = running.follow(limit.saturating_sub(began.elapsed()), || check().is_err());
    let time = began.elapsed();

    if !ended {
        running.signal(Signal::TERM);
        running.follow(GRACE, || false);
    }
    let (status, usage) = running.finish(ended)?;
    check()?;
    let (time, exit) = match status {
        _ if !ended => (limit, Exit::TimedOut),
        status if status.success() => (time, Exit::Done),
        status => (time, Exit::Failed(status)),
    };
    Ok(Measured { time, exit, usage })
}

struct Running<'a, 'b> {
    child: Child,
    children: Children,
    rules: Rules<'a>,
    signals: &'b Signals,
    buffer: Vec<u8>,
}

impl Running<'_, '_> {
    /// Takes the child's output, and says whether it ended within `time`.
    fn follow(&mut self, time: Duration, give_up: impl Fn() -> bool) -> bool {
        let began = Instant::now();
        let reaps_others = self.rules.leftovers != Leftovers::KillGroup;
        while !self.children.has_ended(self.child.id(), reaps_others) {
            let Some(left) = time.checked_sub(began.elapsed()).filter(|_| !give_up()) else { return false };
            self.read(left);
        }
        true
    }

    /// Reaps the child, deals with what it left, and takes the rest of the output.
    fn finish(mut self, ended: bool) -> anyhow::Result<(ExitStatus, Usage)> {
        let leftovers = self.rules.leftovers;
        if leftovers != Leftovers::Spare || !ended {
            // Until the leader is reaped, the group's id cannot pass to a stranger.
            self.signal(Signal::KILL);
            let _ = self.child.kill();
        }
        let status = self.children.reap(self.child.id())?;
        if leftovers == Leftovers::KillAll {
            self.children.kill_all()?;
        }
        // Bounded, since a process that lives on may hold the pipes and write for ever.
        for _ in 0..64 {
            if !self.read(Duration::ZERO) {
                break;
            }
        }
        if leftovers == Leftovers::Spare {
            discard(self.child.stdout.take());
            discard(self.child.stderr.take());
        }
        Ok((status, self.children.usage()))
    }

    /// Waits for either pipe, and says whether there was anything to read.
    fn read(&mut self, time: Duration) -> bool {
        let Child { stdout, stderr, .. } = &mut self.child;
        let open: Vec<_> = stdout.iter().map(AsFd::as_fd).chain(stderr.iter().map(AsFd::as_fd)).collect();
        let ready = self.signals.wait(&open, time);
        if stdout.is_some() && ready.first() == Some(&true) {
            (self.rules.stdout)(take(stdout, &mut self.buffer));
        }
        if stderr.is_some() && ready.last() == Some(&true) {
            (self.rules.stderr)(take(stderr, &mut self.buffer));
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

/// Lets a process that lives on write to its pipe, without blocking or getting SIGPIPE.
fn discard(pipe: Option<impl Read + Send + 'static>) {
    if let Some(mut pipe) = pipe {
        let _ = thread::Builder::new().spawn(move || io::copy(&mut pipe, &mut io::sink()));
    }
}
