//! A member's stack, and the per-thread state that follows it: `errno`, the floating-point environment, one word.

use std::cell::Cell;
use std::ptr;

use crate::arch::{self, FloatEnv};

/// Why a fiber gave its thread back.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Pause {
    /// The member has reached the end of the region.
    #[default]
    Finished,
    /// The member has reached a barrier.
    AtBarrier,
    /// The member needs its own thread.
    Homesick,
    /// The member waits for another that has no thread.
    Waiting,
}

/// How a fiber is resumed.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Errand {
    /// To go on, on its own thread.
    #[default]
    AtHome,
    /// To go on, on another's thread.
    AsGuest,
    /// To begin and end a region without running its body, on any thread.
    Skip,
    /// To do spare work from the given phase, on its own thread, and pause again.
    Spare(u64),
}

/// Only the holder of the member's `Claim` touches this.
#[derive(Default)]
pub struct Fiber {
    stack: Cell<usize>,
    host_stack: Cell<usize>,
    word: Cell<usize>,
    errno: Cell<i32>,
    float_env: Cell<FloatEnv>,
    pause: Cell<Pause>,
    pub errand: Cell<Errand>,
    /// The member has run code that is not proved, so it keeps its thread until the region ends.
    pub pinned: Cell<bool>,
}

/// A thread's own `errno` and floating-point environment, put aside while it runs fibers.
pub struct Host {
    errno: *mut i32,
    own_errno: i32,
    own_env: FloatEnv,
    present_env: FloatEnv,
    /// The fibers may use the x87 unit.
    x87: bool,
}

impl Host {
    #[inline]
    pub fn enter(x87: bool) -> Host {
        let own_env = FloatEnv::default().refreshed(x87);
        // SAFETY: libc gives this thread's `errno`, and a host never changes threads.
        let (errno, own_errno) = unsafe { (libc::__errno_location(), *libc::__errno_location()) };
        Host { errno, own_errno, own_env, present_env: own_env, x87 }
    }

    /// Runs `fiber` until it pauses.
    ///
    /// # Safety
    /// The caller holds the member's claim, and the fiber was started.
    #[inline(always)]
    pub unsafe fn run(&mut self, fiber: &Fiber, errand: Errand, movable: bool) -> Pause {
        let (own_word, own_movable) = (arch::word(), arch::movable());
        fiber.errand.set(errand);
        fiber.float_env.get().install(self.present_env, self.x87);
        // SAFETY: `errno` is this thread's; the claim gives us the stack, which is paused or new.
        unsafe {
            *self.errno = fiber.errno.get();
            arch::set_word(fiber.word.get() as *mut ());
            arch::set_movable(if movable { ptr::from_ref(fiber).cast_mut().cast() } else { ptr::null_mut() });
            arch::switch(fiber.host_stack.as_ptr(), fiber.stack.get());
            arch::set_movable(own_movable);
            fiber.errno.set(*self.errno);
        }
        fiber.word.set(arch::word() as usize);
        arch::set_word(own_word);
        self.present_env = fiber.float_env.get().refreshed(self.x87);
        fiber.float_env.set(self.present_env);
        fiber.pause.get()
    }

    /// Gives the thread its own state back.
    #[inline]
    pub fn leave(self) {
        self.own_env.install(self.present_env, self.x87);
        // SAFETY: this thread's `errno`.
        unsafe { *self.errno = self.own_errno };
    }
}

impl Fiber {
    /// Makes the fiber call `entry` when first run, with this thread's floating-point environment.
    ///
    /// # Safety
    /// The memory below `top` is a stack that nothing else uses.
    pub unsafe fn start(&self, top: usize, entry: extern "C" fn(*const ()) -> !, argument: *const ()) {
        // SAFETY: passed on from the caller.
        self.stack.set(unsafe { arch::prepare(top, entry, argument) });
        self.float_env.set(FloatEnv::default().refreshed(true));
    }

    /// Gives the thread back to its host, and returns when some host resumes the fiber.
    ///
    /// # Safety
    /// The caller runs on this fiber.
    #[inline(always)]
    pub unsafe fn pause(&self, why: Pause) {
        self.pause.set(why);
        // SAFETY: the host is paused in `Host::run`.
        unsafe { arch::switch(self.stack.as_ptr(), self.host_stack.get()) };
    }
}

#[inline]
fn movable<'a>() -> Option<&'a Fiber> {
    // SAFETY: the word is non-null only while this thread runs that fiber.
    unsafe { arch::movable().cast::<Fiber>().as_ref() }
}

pub fn is_guest() -> bool {
    movable().is_some_and(|fiber| fiber.errand.get() == Errand::AsGuest)
}

/// Moves the calling member to its own thread, if it is not there, and keeps it there until the region ends.
#[inline]
pub fn go_home() {
    if let Some(fiber) = movable() {
        fiber.pinned.set(true);
        if fiber.errand.get() == Errand::AsGuest {
            // SAFETY: a movable fiber is the running one.
            unsafe { fiber.pause(Pause::Homesick) };
        }
        arch::set_movable(ptr::null_mut());
    }
}
