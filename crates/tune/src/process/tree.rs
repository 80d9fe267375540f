//! This process's children, adopted ones included: reaping them, counting what they used, and killing them.

use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::time::{Duration, Instant};
use std::{fs, io, mem, thread};

use anyhow::ensure;
use rustix::process::{Pid, Signal, getpid, kill_process, set_child_subreaper};
use trimtab_space::home::ProcessStat;

/// A killed process may take this long to give back its memory, or to leave a driver.
const LONGEST_DEATH: Duration = Duration::from_secs(60);

/// Makes this process the parent of each descendant that loses its own, so that none can slip away.
pub fn adopt_orphans() -> io::Result<()> {
    Ok(set_child_subreaper(Some(getpid()))?)
}

/// What some processes used.
#[derive(Clone, Copy, Default)]
pub struct Usage {
    /// User and system time of them all.
    pub cpu_seconds: f64,
    /// The peak resident memory of the largest.
    pub peak_bytes: u64,
}

/// By default, all children.
#[derive(Default)]
pub struct Children {
    spared: Vec<u32>,
    usage: Usage,
}

impl Children {
    /// All but those that there are now.
    pub fn from_now_on() -> Children {
        Children { spared: children(), usage: Usage::default() }
    }

    /// What those used that have been reaped.
    pub fn usage(&self) -> Usage {
        self.usage
    }

    /// Whether `pid` has ended. It is left to be reaped.
    pub fn has_ended(&mut self, pid: u32, reaps_others: bool) -> bool {
        loop {
            match peek((!reaps_others).then_some(pid)) {
                Ok(None) => return false,
                Ok(Some(other)) if other != pid => drop(self.reap(other)),
                _ => return true,
            }
        }
    }

    /// Waits for `pid` to end.
    pub fn reap(&mut self, pid: u32) -> io::Result<ExitStatus> {
        // SAFETY: `rusage` is all integers.
        let (mut status, mut used) = (0, unsafe { mem::zeroed::<libc::rusage>() });
        // SAFETY: both pointers are to live values of the right types.
        while unsafe { libc::wait4(pid as i32, &mut status, libc::__WALL, &mut used) } < 0 {
            let error = io::Error::last_os_error();
            if error.kind() != io::ErrorKind::Interrupted {
                return Err(error);
            }
        }
        if self.spared.contains(&pid) {
            self.spared.retain(|&spared| spared != pid);
        } else {
            let seconds = |time: libc::timeval| time.tv_sec as f64 + time.tv_usec as f64 * 1e-6;
            self.usage.cpu_seconds += seconds(used.ru_utime) + seconds(used.ru_stime);
            self.usage.peak_bytes = self.usage.peak_bytes.max(used.ru_maxrss as u64 * 1024);
        }
        Ok(ExitStatus::from_raw(status))
    }

    /// Kills them, then the orphans that this leaves us, and so on. An unreaped child's id cannot pass to a stranger.
    pub fn kill_all(&mut self) -> anyhow::Result<()> {
        let began = Instant::now();
        loop {
            let left: Vec<_> = children().into_iter().filter(|pid| !self.spared.contains(pid)).collect();
            let Some(first) = left.first() else { return Ok(()) };
            ensure!(began.elapsed() < LONGEST_DEATH, "process {first}, which a trial started, cannot be killed");
            for pid in left.iter().filter_map(|&pid| Pid::from_raw(pid as i32)) {
                let _ = kill_process(pid, Signal::KILL);
            }
            thread::sleep((began.elapsed() / 8).max(Duration::from_micros(200)));
            while let Ok(Some(pid)) = peek(None) {
                self.reap(pid)?;
            }
        }
    }
}

/// A child that has ended: `only` that one, or any. Fails if there is no such child.
fn peek(only: Option<u32>) -> io::Result<Option<u32>> {
    let kind = if only.is_some() { libc::P_PID } else { libc::P_ALL };
    let options = libc::WEXITED | libc::WNOHANG | libc::WNOWAIT | libc::__WALL;
    // SAFETY: `siginfo_t` is plain data. `waitid` sets its process id, or leaves that 0.
    let pid = unsafe {
        let mut info: libc::siginfo_t = mem::zeroed();
        if libc::waitid(kind, only.unwrap_or(0), &mut info, options) < 0 {
            return Err(io::Error::last_os_error());
        }
        info.si_pid()
    };
    Ok((pid != 0).then_some(pid as u32))
}

/// Reads all of `/proc`, since not every kernel has `/proc/PID/task/TID/children`, but only if there is a child.
pub(super) fn children() -> Vec<u32> {
    if peek(None).is_err() {
        return Vec::new();
    }
    parents().filter(|&(_, parent)| parent == std::process::id()).map(|(pid, _)| pid).collect()
}

/// Every process, with its parent.
pub(super) fn parents() -> impl Iterator<Item = (u32, u32)> {
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    let pids = entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    pids.filter_map(|pid| Some((pid, ProcessStat::of(pid)?.parent)))
}
