//! The last resort when threads cannot be started: the whole team takes turns on the opener's thread.

use std::ffi::c_void;
use std::sync::atomic::Ordering::*;
use std::{io, ptr};

use crate::crew::{Crew, Work};
use crate::fiber::{Errand, Host, Pause};
use crate::protocol::claim::Taken;

impl<W: Work> Crew<W> {
    /// Gives stacks to members that could get no thread, so that a team of `members` can run on the opener's alone.
    ///
    /// # Safety
    /// As for [`Crew::hire`], which is not called again. Such a team must be launched movable, on one thread.
    pub unsafe fn furnish(&self, members: u32, stack_size: usize) -> io::Result<()> {
        for index in self.furnished.load(Relaxed).max(self.staffed())..members {
            if self.seats.count() <= index as usize {
                self.add_seat();
            }
            let stack = Stack::map(stack_size)?;
            let seat = self.seat(index);
            // SAFETY: the mapping is new, and lives as long as the crew.
            unsafe { seat.fiber.start(stack.base + stack.size, Self::member_main, ptr::from_ref(seat).cast()) };
            self.spare_stacks.with(|stacks| stacks.push(stack));
            self.furnished.store(index + 1, Relaxed);
        }
        self.tally.reserve(members);
        Ok(())
    }

    #[inline]
    pub(crate) fn is_threadless(&self) -> bool {
        self.members() > self.staffed()
    }

    /// The running member lets the others run.
    #[cold]
    pub(crate) fn take_turns(&self) {
        match self.turn.load(Relaxed) {
            0 => self.run_round(self.phase()),
            // SAFETY: `turn` names the fiber that this thread runs.
            index => unsafe { self.seat(index).fiber.pause(Pause::Waiting) },
        }
    }

    #[cold]
    pub(crate) fn take_turns_until_over(&self, phase: u64) {
        while self.phase() == phase {
            self.run_round(phase);
        }
    }

    fn run_round(&self, phase: u64) {
        let (mut host, members) = (Host::enter(true), self.members());
        for seat in
            (1..members).map(|index| self.seat(index)).filter(|seat| seat.claim.take_as_guest(phase) == Taken::Yes)
        {
            self.turn.store(seat.index, Relaxed);
            // SAFETY: the claim is ours. There is no home to go to, so gates let the member through.
            let pause = unsafe { host.run(&seat.fiber, Errand::AsGuest, false) };
            self.turn.store(0, Relaxed);
            if pause == Pause::Waiting {
                seat.claim.rest(phase - 1);
            } else {
                seat.claim.rest(phase);
                self.arrive(seat.index, members, phase, pause == Pause::AtBarrier);
            }
        }
        host.leave();
    }
}

/// A stack with no thread.
pub(crate) struct Stack {
    base: usize,
    size: usize,
}

impl Stack {
    fn map(size: usize) -> io::Result<Stack> {
        const GUARD: usize = 64 << 10;
        let size = size.saturating_add(GUARD);
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE | libc::MAP_STACK;
        // SAFETY: a new private mapping, and its own lowest pages.
        unsafe {
            let base = libc::mmap(ptr::null_mut(), size, libc::PROT_READ | libc::PROT_WRITE, flags, -1, 0);
            if base == libc::MAP_FAILED {
                return Err(io::Error::last_os_error());
            }
            libc::mprotect(base, GUARD, libc::PROT_NONE);
            Ok(Stack { base: base as usize, size })
        }
    }
}

impl Drop for Stack {
    fn drop(&mut self) {
        // SAFETY: the crew is going, so no member runs here.
        unsafe { libc::munmap(self.base as *mut c_void, self.size) };
    }
}
