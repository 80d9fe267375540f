//! Worker threads: starting them, what they do while idle, where they sit, and ending them.

use std::ffi::c_void;
use std::io;
use std::mem::MaybeUninit;
use std::ptr;
use std::sync::Arc;
use std::sync::atomic::Ordering::*;

use trimtab_space::Placement;

use crate::crew::{Crew, Seat, Work};
use crate::fiber::{Errand, Host};
use crate::placement::Mover;
use crate::protocol::event::Key;

/// A member's stack is its own thread's stack, less this much at the top for the idle worker and its signal handlers.
/// So a member is where `pthread_getattr_np` says, and its stack is executable whenever the program needs that.
const IDLE_STACK: usize = 512 << 10;

const QUIT: u64 = u64::MAX;

/// Starts a joinable thread with `extra` bytes more than `stack_size`, or than the process's default.
/// `std::thread` is of no use here: its threads take the loader's lock as they start, and the opener may hold it.
pub fn spawn_thread<F: FnOnce() + Send + 'static>(
    stack_size: Option<usize>,
    extra: usize,
    body: F,
) -> io::Result<libc::pthread_t> {
    extern "C" fn main<F: FnOnce()>(body: *mut c_void) -> *mut c_void {
        // SAFETY: the box made below, handed over once.
        (unsafe { Box::from_raw(body.cast::<F>()) })();
        ptr::null_mut()
    }
    let body = Box::into_raw(Box::new(body));
    let (mut attributes, mut thread, mut default_size) = (MaybeUninit::uninit(), 0, 0);
    // SAFETY: the attributes are initialised before use, and the box is freed by exactly one side.
    unsafe {
        let attributes = attributes.as_mut_ptr();
        libc::pthread_attr_init(attributes);
        libc::pthread_attr_getstacksize(attributes, &mut default_size);
        libc::pthread_attr_setstacksize(attributes, stack_size.unwrap_or(default_size).saturating_add(extra));
        let error = libc::pthread_create(&mut thread, attributes, main::<F>, body.cast());
        libc::pthread_attr_destroy(attributes);
        if error != 0 {
            drop(Box::from_raw(body));
            return Err(io::Error::from_raw_os_error(error));
        }
    }
    Ok(thread)
}

impl<W: Work> Crew<W> {
    /// How many members can have a thread of their own.
    #[inline]
    pub fn staffed(&self) -> u32 {
        self.staffed.load(Relaxed)
    }

    /// Starts threads until `members` have one each, or one cannot be started.
    ///
    /// # Safety
    /// The caller is the opener, between regions.
    pub unsafe fn hire(self: &Arc<Self>, members: u32, stack_size: Option<usize>) -> io::Result<()> {
        let before = self.staffed();
        let started = (before..members).try_for_each(|index| {
            if self.seats.count() <= index as usize {
                self.add_seat();
            }
            let crew = Arc::clone(self);
            let thread = spawn_thread(stack_size, IDLE_STACK, move || crew.worker_main(index))?;
            self.workers.with(|workers| workers.push(thread));
            self.staffed.store(index + 1, Relaxed);
            Ok(())
        });
        self.tally.reserve(self.staffed());
        for index in before..self.staffed() {
            while !self.event.sleep_unless(Key::of(index.into()), || self.seat(index).thread_id.load(SeqCst) != 0) {}
        }
        started
    }

    /// Tells the workers to end, and if asked waits until they have. The crew cannot be used again.
    pub fn dismiss(&self, wait: bool) {
        for index in 1..self.staffed() {
            let door = &self.seat(index).door;
            door.order.store(QUIT, SeqCst);
            door.bell.wake_all(Key::ANY);
        }
        for thread in self.workers.with(std::mem::take) {
            // SAFETY: each thread is joinable, and is given up once.
            unsafe { if wait { libc::pthread_join(thread, ptr::null_mut()) } else { libc::pthread_detach(thread) } };
        }
    }

    fn worker_main(&self, index: u32) {
        let seat = self.seat(index);
        let here = 0u8;
        let top = ptr::from_ref(std::hint::black_box(&here)) as usize - IDLE_STACK;
        // SAFETY: the rest of this thread's stack is unused, and nobody claims the seat before `thread_id` is set.
        unsafe { seat.fiber.start(top, Self::member_main, ptr::from_ref(seat).cast()) };
        seat.thread_id.store(rustix::thread::gettid().as_raw_nonzero().get(), SeqCst);
        self.event.wake_all(Key::of(index.into()));

        let mut host = Host::enter(true);
        let (mut obeyed, mut mover) = (0, Mover::default());
        loop {
            let ready = || seat.door.order.load(Acquire) != obeyed || self.spare_phase(seat).is_some();
            while !self.notices.patience.poll(ready) && !seat.door.bell.sleep_unless(Key::ANY, ready) {}
            let order = seat.door.order.load(Acquire);
            if order == QUIT {
                return host.leave();
            } else if order != obeyed {
                obeyed = order;
                mover.take_place(Placement::Spread, self.notices.keep_off.load(Relaxed));
                self.obey(&mut host, seat, order);
                mover.take_place(Placement::Gathered, self.notices.gather_on.load(Relaxed));
            } else if let Some(phase) = self.spare_phase(seat).filter(|&phase| seat.claim.borrow(phase)) {
                // SAFETY: the claim is ours.
                unsafe { host.run(&seat.fiber, Errand::Spare(phase), false) };
                seat.claim.rest(phase);
            }
        }
    }

    /// The open phase, if the seat's member has arrived in it and there is spare work.
    #[inline]
    fn spare_phase(&self, seat: &Seat<W>) -> Option<u64> {
        let phase = self.notices.offer.load(Acquire);
        // `passed_offer` keeps an idle worker off the lines that a carrying opener writes.
        if phase == seat.door.passed_offer.load(Relaxed) {
            return None;
        }
        if phase != self.phase() {
            seat.door.passed_offer.store(phase, Relaxed);
            return None;
        }
        (seat.claim.rests_in(phase) && !self.is_threadless() && W::has_spare(self, &seat.member)).then_some(phase)
    }
}
