//! Work in a forked process, which shares the parent's inputs and takes its threads with it when it ends.

use std::io::{self, Read, Write};
use std::panic::{self, AssertUnwindSafe};

use anyhow::{Context, Result};
use bytemuck::Pod;
use nix::libc;
use nix::sys::prctl;
use nix::sys::signal::{Signal, kill};
use nix::sys::wait::waitpid;
use nix::unistd::{ForkResult, Pid, alarm, fork, getpid, getppid};

/// A contestant that takes this long has hung.
const HUNG_AFTER_SECONDS: u32 = 120;

/// A forked process, which dies when this is dropped or the parent ends.
pub struct Child(Pid);

impl Child {
    pub fn spawn(work: impl FnOnce()) -> Result<Child> {
        let parent = getpid();
        // SAFETY: the parent never starts a thread, so the child inherits no held lock and may do anything.
        if let ForkResult::Parent { child } = unsafe { fork() }? {
            return Ok(Child(child));
        }
        // The parent may have died before the request took effect.
        let dies_with_parent = prctl::set_pdeathsig(Signal::SIGKILL).is_ok() && getppid() == parent;
        let succeeded = dies_with_parent && panic::catch_unwind(AssertUnwindSafe(work)).is_ok();
        // SAFETY: `_exit` has no preconditions. It skips the destructors, which are the parent's to run.
        unsafe { libc::_exit(i32::from(!succeeded)) }
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        // The id is still this child's, as only the next line reaps it.
        let _ = kill(self.0, Signal::SIGKILL);
        let _ = waitpid(self.0, None);
    }
}

/// Runs `work` in a new process, and returns its result once that process is gone.
pub fn in_child<T: Pod>(work: impl FnOnce() -> T) -> Result<T> {
    let (mut reader, mut writer) = io::pipe()?;
    let _child = Child::spawn(move || {
        alarm::set(HUNG_AFTER_SECONDS);
        writer.write_all(bytemuck::bytes_of(&work())).expect("the parent is reading");
    })?;
    let mut result = T::zeroed();
    reader.read_exact(bytemuck::bytes_of_mut(&mut result)).context("the timed process crashed or hung")?;
    Ok(result)
}
