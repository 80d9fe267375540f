//! One phase of a region: calling threads, running members, arriving, and waiting for the last arrival.

use std::ops::Range;
use std::sync::atomic::Ordering::*;

use crate::crew::{Crew, Launch, SENT_HOME, STALLED, Seat, Work};
use crate::fiber::{Errand, Host, Pause};
use crate::protocol::claim::Taken;
use crate::protocol::event::Key;
use crate::wait::{LOOKS, spin};

/// How many threads each called thread calls in turn.
const FAN_OUT: u32 = 4;

/// What a worker is called for. Within a phase each may follow the ones before it.
#[derive(Clone, Copy)]
pub(crate) enum Order {
    /// Run your block of members, and pass the call on.
    Carry,
    /// Run your own member if nobody has.
    RunOwn,
    /// Your member is waiting for you.
    TakeBack,
}

/// Splits a team into one block of members for each thread. A block's first member lends its own thread.
#[derive(Clone, Copy)]
struct Blocks {
    members: u32,
    threads: u32,
}

impl Blocks {
    #[inline]
    fn start(self, block: u32) -> u32 {
        match self.threads {
            1 => block * self.members,
            all if all == self.members => block,
            some => (u64::from(block) * u64::from(self.members)).div_ceil(u64::from(some)) as u32,
        }
    }

    #[inline]
    fn of(self, member: u32) -> u32 {
        (u64::from(member) * u64::from(self.threads) / u64::from(self.members)) as u32
    }

    #[inline]
    fn called_by(self, block: u32) -> Range<u32> {
        block * FAN_OUT + 1..self.threads.min(block * FAN_OUT + FAN_OUT + 1)
    }
}

impl<W: Work> Crew<W> {
    #[inline]
    fn blocks(&self) -> Blocks {
        Blocks { members: self.members() - self.orders.idle.load(Relaxed), threads: self.threads() }
    }

    /// Starts a region. The caller then runs member 0 and calls [`Crew::close`].
    ///
    /// # Safety
    /// One thread uses the crew at a time, [`Crew::hire`] has made room for the team, and `launch.movable` is true only
    /// for code that cannot tell which thread runs it until it passes a gate.
    #[inline]
    pub unsafe fn open(&self, launch: Launch) {
        self.post(launch);
        if launch.members > 1 {
            let phase = self.phase();
            if launch.movable {
                self.open_to_guests.store(phase, Release);
            }
            if launch.threads > 1 {
                self.call_carriers(self.blocks(), 0, phase);
            }
            if launch.idle > 0 {
                self.skip(launch.members - launch.idle..launch.members, phase);
            }
        }
        self.begin_member(self.seat(0));
    }

    #[inline(never)]
    fn skip(&self, members: Range<u32>, phase: u64) {
        let mut host = Host::enter(false);
        self.run_guests(&mut host, members, phase, Errand::Skip);
        host.leave();
    }

    /// Ends member 0, and returns when every member has ended.
    ///
    /// # Safety
    /// The caller opened the region.
    #[inline]
    pub unsafe fn close(&self) {
        if self.orders.timed.load(Relaxed) {
            self.seat(0).stop_clock();
        }
        self.arrive_and_wait(0);
    }

    /// Returns when every member has called this. The caller may then be on another thread.
    ///
    /// # Safety
    /// The caller is member `index` of the open region.
    #[inline]
    pub unsafe fn barrier(&self, index: u32) {
        let seat = self.seat(index);
        let timed = self.orders.timed.load(Relaxed);
        if timed {
            seat.stop_clock();
        }
        let movable = index != 0 && self.orders.movable.load(Relaxed) && !seat.fiber.pinned.get();
        if seat.fiber.errand.get() == Errand::AsGuest || movable && self.threads() < self.members() {
            // SAFETY: every member but the first runs on its fiber.
            unsafe { self.park(seat, Pause::AtBarrier) };
        } else {
            self.arrive_and_wait(index);
        }
        if timed {
            seat.start_clock();
        }
    }

    #[inline]
    fn begin_member(&self, seat: &Seat<W>) {
        if self.orders.timed.load(Relaxed) {
            seat.busy_ns.store(0, Relaxed);
            seat.start_clock();
        }
    }

    /// The life of a member's fiber: one pass for each region.
    pub(crate) extern "C" fn member_main(seat: *const ()) -> ! {
        // SAFETY: the fiber was started with its seat, and runs only while the crew lives.
        let (seat, crew) = unsafe { (&*seat.cast::<Seat<W>>(), &*(*seat.cast::<Seat<W>>()).crew) };
        loop {
            crew.begin_member(seat);
            if seat.fiber.errand.get() == Errand::Skip {
                W::skip(crew, &seat.member)
            } else {
                W::run(crew, &seat.member)
            }
            if crew.orders.timed.load(Relaxed) {
                seat.stop_clock();
            }
            seat.fiber.pinned.set(false);
            // SAFETY: this is the seat's fiber.
            unsafe { crew.park(seat, Pause::Finished) };
        }
    }

    /// Gives up the thread until the member's next phase, doing spare work when asked.
    #[inline(always)]
    unsafe fn park(&self, seat: &Seat<W>, why: Pause) {
        loop {
            // SAFETY: passed on from the caller, who runs on this fiber.
            unsafe { seat.fiber.pause(why) };
            let Errand::Spare(phase) = seat.fiber.errand.get() else { return };
            W::run_spare(self, &seat.member, phase);
        }
    }

    #[inline]
    fn arrive_and_wait(&self, index: u32) {
        let phase = self.phase();
        let members = self.members();
        if members == 1 {
            return self.tally.open_next(phase);
        }
        if self.arrive(index, members, phase, false) {
            return;
        }
        if index == 0 && self.open_to_guests.load(Acquire) == phase {
            if self.is_threadless() { self.take_turns_until_over(phase) } else { self.carry_as_opener(phase) }
        }
        if self.phase() == phase {
            self.wait_out(index, phase);
        }
    }

    #[inline(never)]
    fn wait_out(&self, index: u32, phase: u64) {
        let member = self.member(index);
        let ready = || self.phase() != phase || self.has_offer(phase) && W::has_spare(self, member);
        loop {
            while !self.notices.patience.poll(ready) && !self.event.sleep_unless(Key::BARRIER, ready) {}
            if self.phase() != phase {
                return;
            }
            W::run_spare(self, member, phase);
        }
    }

    /// Counts a member in, and says whether that ended the phase.
    #[inline(always)]
    pub(crate) fn arrive(&self, index: u32, members: u32, phase: u64, suspended: bool) -> bool {
        let Some(complete) = self.tally.arrive(index, members, suspended) else { return false };
        if complete.any_suspended {
            // Read first: once the phase is over, the opener may go on to a team of another size.
            let blocks = self.blocks();
            self.open_to_guests.store(phase + 1, Release);
            self.tally.open_next(phase);
            self.call_carriers(blocks, 0, phase + 1);
        } else {
            self.tally.open_next(phase);
        }
        self.event.wake_all(Key::BARRIER);
        true
    }

    #[inline]
    fn call_carriers(&self, blocks: Blocks, caller: u32, phase: u64) {
        for block in blocks.called_by(caller) {
            self.call(blocks.start(block), phase, Order::Carry);
        }
    }

    fn call(&self, index: u32, phase: u64, order: Order) {
        let door = &self.seat(index).door;
        door.order.fetch_max(phase << 2 | order as u64, SeqCst);
        door.bell.wake_all(Key::ANY);
    }

    /// Member 0 has arrived. Its thread runs the rest of its block, and then whoever is still without a thread.
    #[inline(always)]
    fn carry_as_opener(&self, phase: u64) {
        let blocks = self.blocks();
        let others = blocks.start(1);
        let mut host = Host::enter(self.orders.x87.load(Relaxed));
        self.run_guests(&mut host, 1..others, phase, Errand::AsGuest);
        // Looking at a seat takes its cache line from a thread that is about to need it.
        let patient = self.notices.patience.get().awake_ns > 0;
        if others < blocks.members && !spin(if patient { LOOKS } else { 1 }, || self.phase() != phase) {
            self.run_guests(&mut host, (others..blocks.members).rev(), phase, Errand::AsGuest);
        }
        host.leave();
    }

    #[inline(always)]
    fn run_guests(&self, host: &mut Host, guests: impl Iterator<Item = u32>, phase: u64, errand: Errand) {
        for index in guests {
            let seat = self.seat(index);
            match seat.claim.take_as_guest(phase) {
                Taken::Yes => self.run_claimed(host, seat, errand),
                Taken::AskOwner => self.call(index, phase, Order::RunOwn),
                Taken::No => {}
            }
        }
    }

    #[inline(always)]
    fn run_claimed(&self, host: &mut Host, seat: &Seat<W>, errand: Errand) {
        // A signal handler can pin a member as it pauses, so a guest's gates never depend on that.
        let movable = errand == Errand::AsGuest || self.orders.movable.load(Relaxed) && !seat.fiber.pinned.get();
        // SAFETY: the caller has just taken the claim.
        let pause = unsafe { host.run(&seat.fiber, errand, movable) };
        // The member may have passed barriers in place, but the phase it has not yet arrived in cannot end.
        let phase = self.phase();
        if pause == Pause::Homesick {
            self.notices.incidents.fetch_or(SENT_HOME, Relaxed);
            seat.claim.send_home(phase);
            return self.call(seat.index, phase, Order::TakeBack);
        }
        seat.claim.rest(phase);
        let ended = self.arrive(seat.index, self.members(), phase, pause == Pause::AtBarrier);
        if !ended && errand == Errand::AsGuest && self.has_offer(phase) {
            seat.door.bell.wake_all(Key::ANY);
        }
    }

    /// A worker acts on an order, which may be stale.
    pub(crate) fn obey(&self, host: &mut Host, seat: &Seat<W>, order: u64) {
        let phase = order >> 2;
        // Holding a member that has not arrived keeps the phase open, and so the orders valid. It also means that
        // our own member will not ask for this thread while a guest has it.
        if !seat.claim.take_at_home(phase) {
            return;
        }
        let mut guests = 0..0;
        if order & 3 == Order::Carry as u64 {
            let blocks = self.blocks();
            let block = if blocks.threads == blocks.members { seat.index } else { blocks.of(seat.index) };
            self.call_carriers(blocks, block, phase);
            guests = seat.index + 1..blocks.start(block + 1);
        }
        self.run_claimed(host, seat, Errand::AtHome);
        self.run_guests(host, guests, phase, Errand::AsGuest);
    }

    /// The phase in progress, if some of its members may be without a thread.
    #[inline]
    pub fn carried_phase(&self) -> Option<u64> {
        let phase = self.open_to_guests.load(Acquire);
        (phase == self.phase()).then_some(phase)
    }

    #[inline]
    pub(crate) fn lacks_threads(&self) -> bool {
        self.threads() < self.members() && self.carried_phase().is_some()
    }

    /// Gives every member of a stalled team its own thread. Any thread may call this at any time.
    pub fn rescue(&self) {
        self.summon(STALLED);
    }

    pub(crate) fn summon(&self, incident: u32) {
        let Some(phase) = self.carried_phase().filter(|_| !self.is_threadless()) else { return };
        let members = self.members();
        // The size belongs to this phase only if the phase is still open.
        if self.phase() != phase {
            return;
        }
        for seat in (1..members).map(|index| self.seat(index)) {
            if seat.claim.is_unclaimed(phase) {
                self.notices.incidents.fetch_or(incident, Relaxed);
                self.call(seat.index, phase, Order::RunOwn);
            }
        }
    }
}
