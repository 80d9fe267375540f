//! Waiting that a signal, or a child's end, cuts short.

use std::io::Read;
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use anyhow::ensure;
use libc::{SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use signal_hook::low_level::{emulate_default_handler, pipe};

/// A stop that is no signal is seen this soon.
const LONGEST_WAIT: Duration = Duration::from_millis(100);

/// The signals that ask this process to stop.
pub struct Signals {
    /// The signal that asked us to stop, or 0.
    caught: Arc<AtomicUsize>,
    wake: UnixStream,
}

impl Signals {
    /// From now on they no longer end the process.
    pub fn catch() -> anyhow::Result<Signals> {
        let (wake, waker) = UnixStream::pair()?;
        wake.set_nonblocking(true)?;
        let caught = Arc::new(AtomicUsize::new(0));
        for signal in [SIGINT, SIGTERM, SIGHUP, SIGQUIT] {
            // SAFETY: ignoring a signal installs no code. One that was ignored, as by `nohup`, stays so.
            if unsafe { libc::signal(signal, libc::SIG_IGN) } != libc::SIG_IGN {
                signal_hook::flag::register_usize(signal, caught.clone(), signal as usize)?;
                pipe::register(signal, waker.try_clone()?)?;
            }
        }
        pipe::register(SIGCHLD, waker)?;
        // If our parent left it blocked, a child's end would be seen late, and so timed wrongly.
        // SAFETY: the set is initialised before it is used.
        unsafe {
            let mut set = std::mem::zeroed();
            libc::sigemptyset(&mut set);
            libc::sigaddset(&mut set, SIGCHLD);
            libc::pthread_sigmask(libc::SIG_UNBLOCK, &set, std::ptr::null_mut());
        }
        Ok(Signals { caught, wake })
    }

    /// Has the effect of SIGTERM once `wait`, which is given a thread of its own, returns.
    pub fn stop_after(&self, wait: impl FnOnce() + Send + 'static) -> std::io::Result<()> {
        let caught = self.caught.clone();
        std::thread::Builder::new().spawn(move || {
            wait();
            caught.store(SIGTERM as usize, Ordering::Relaxed);
        })?;
        Ok(())
    }

    /// Fails once we have been asked to stop.
    pub fn check(&self) -> anyhow::Result<()> {
        ensure!(self.caught.load(Ordering::Relaxed) == 0, "interrupted");
        Ok(())
    }

    /// Waits at most `time`, and says which of `files` can be read. It may return early.
    pub fn wait(&self, files: &[BorrowedFd], time: Duration) -> Vec<bool> {
        let all = files.iter().copied().chain([self.wake.as_fd()]);
        let mut polled: Vec<_> = all.map(|file| PollFd::from_borrowed_fd(file, PollFlags::IN)).collect();
        let _ = poll(&mut polled, Timespec::try_from(time.min(LONGEST_WAIT)).ok().as_ref());
        let _ = (&self.wake).read(&mut [0; 64]);
        polled[..files.len()].iter().map(|file| !file.revents().is_empty()).collect()
    }

    /// A shell stops a script on Ctrl-C only if the command died of the signal.
    pub fn die_if_caught(&self) {
        if let signal @ 1.. = self.caught.load(Ordering::Relaxed) {
            let _ = emulate_default_handler(signal as i32);
        }
    }
}
