//! Runs a command as a child that cannot tell it was not started directly, and passes signals on to it.

use std::io;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, ExitStatus};
use std::{mem, ptr};

use libc::{SIGCHLD, SIGHUP, SIGINT, SIGPIPE, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, c_int, sighandler_t, sigset_t};
use rustix::process::{Resource, Rlimit, Signal, set_parent_process_death_signal, setrlimit};

const STOPS: [c_int; 4] = [SIGHUP, SIGINT, SIGQUIT, SIGTERM];

/// The signal mask and dispositions that this process started with, and that each run must start with too.
#[derive(Clone, Copy)]
pub struct Inherited {
    mask: sigset_t,
    dispositions: [(c_int, sighandler_t); 2],
}

impl Inherited {
    /// Call it before anything changes them.
    pub fn take() -> Inherited {
        let mut mask = set_of([]);
        // SAFETY: `mask` is valid for the write.
        unsafe { libc::pthread_sigmask(libc::SIG_BLOCK, ptr::null(), &mut mask) };
        Inherited { mask, dispositions: [SIGPIPE, SIGCHLD].map(|signal| (signal, disposition(signal))) }
    }
}

pub struct Relay {
    inherited: Inherited,
    /// Blocked, so that they wait for us to take them.
    awaited: sigset_t,
    stop: Option<c_int>,
}

impl Relay {
    /// Call it before any thread starts. A signal that was ignored, as by `nohup`, stays so.
    pub fn new(inherited: Inherited) -> Relay {
        let heeded = STOPS.into_iter().filter(|&signal| disposition(signal) != libc::SIG_IGN);
        let awaited = set_of(heeded.chain([SIGUSR1, SIGUSR2, SIGCHLD]));
        // SAFETY: the set is initialised, and no code is installed. An ignored SIGCHLD would lose the child's status.
        unsafe {
            libc::pthread_sigmask(libc::SIG_BLOCK, &awaited, ptr::null_mut());
            libc::signal(SIGCHLD, libc::SIG_DFL);
        }
        Relay { inherited, awaited, stop: None }
    }

    /// Runs `command` to its end. If we are killed, so is it.
    pub fn run(&mut self, mut command: Command) -> io::Result<ExitStatus> {
        let Inherited { mask, dispositions } = self.inherited;
        // SAFETY: the closure makes only system calls, and each disposition is to ignore or the default.
        unsafe {
            command.pre_exec(move || {
                dispositions.into_iter().for_each(|(signal, disposition)| _ = libc::signal(signal, disposition));
                libc::pthread_sigmask(libc::SIG_SETMASK, &mask, ptr::null_mut());
                Ok(set_parent_process_death_signal(Some(Signal::KILL))?)
            })
        };
        let mut child = command.spawn()?;
        loop {
            if let Some(status) = child.try_wait()? {
                return Ok(status);
            }
            // What the terminal sends has reached the child already, as it shares our process group.
            if let Some(signal) = self.next(true).filter(|it| it.si_signo != SIGCHLD && it.si_code != libc::SI_KERNEL) {
                // SAFETY: the child is not reaped yet, so the id is still its own.
                unsafe { libc::kill(child.id() as libc::pid_t, signal.si_signo) };
            }
        }
    }

    /// The signal that asked us to stop, if one has, as the status of a process that died of it.
    pub fn stop(&mut self) -> Option<ExitStatus> {
        while self.next(false).is_some() {}
        self.stop.map(ExitStatus::from_raw)
    }

    fn next(&mut self, waits: bool) -> Option<libc::siginfo_t> {
        // SAFETY: both are plain numbers, for which zero is valid.
        let (mut info, no_time): (libc::siginfo_t, libc::timespec) = unsafe { mem::zeroed() };
        // SAFETY: the pointers are valid, and a null time is no limit.
        let signal =
            unsafe { libc::sigtimedwait(&self.awaited, &mut info, if waits { ptr::null() } else { &no_time }) };
        self.stop = self.stop.or(STOPS.contains(&signal).then_some(signal));
        (signal > 0).then_some(info)
    }
}

/// Returns the code in `status`, or dies of its signal: a shell stops a script on Ctrl-C only then.
pub fn end_as(status: ExitStatus) -> i32 {
    let Some(signal) = status.signal() else { return status.code().unwrap_or(1) };
    // Our core file would replace the command's.
    let _ = setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) });
    // SAFETY: the set is initialised, and no code is installed.
    unsafe {
        libc::signal(signal, libc::SIG_DFL);
        libc::pthread_sigmask(libc::SIG_UNBLOCK, &set_of([signal]), ptr::null_mut());
        libc::raise(signal);
    }
    128 + signal
}

fn set_of(signals: impl IntoIterator<Item = c_int>) -> sigset_t {
    // SAFETY: the set is emptied before it is used.
    unsafe {
        let mut set = mem::zeroed();
        libc::sigemptyset(&mut set);
        signals.into_iter().for_each(|signal| _ = libc::sigaddset(&mut set, signal));
        set
    }
}

fn disposition(signal: c_int) -> sighandler_t {
    // SAFETY: zero is a valid action, and with no new one the call only reads.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        libc::sigaction(signal, ptr::null(), &mut action);
        action.sa_sigaction
    }
}
