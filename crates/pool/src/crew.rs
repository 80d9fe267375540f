//! A crew: the seats, workers and shared state that one opener uses for team after team.

use std::cell::Cell;
use std::sync::atomic::{AtomicBool, AtomicI32, AtomicPtr, AtomicU32, AtomicU64, Ordering::*};

use crossbeam_utils::CachePadded;
use trimtab_space::Placement;

use crate::clock::now_ns;
use crate::fiber::Fiber;
use crate::protocol::claim::Claim;
use crate::protocol::event::{Event, Key};
use crate::protocol::lock::{Guarded, Lock};
use crate::protocol::tally::Tally;
use crate::wait::{Patience, SharedPatience};

/// What a crew's members do.
pub trait Work: Sized + Send + Sync + 'static {
    /// The adapter's state for one member.
    type Member: Send + Sync;

    /// Makes that state.
    fn new_member(crew: &Crew<Self>, index: u32) -> Self::Member;
    /// Runs a member through the region.
    fn run(crew: &Crew<Self>, member: &Self::Member);
    /// Stands in for [`Work::run`], on any thread, for a member that is known to have nothing to do.
    fn skip(crew: &Crew<Self>, member: &Self::Member);
    /// Whether a member that has nothing to do might find spare work. Any thread may ask at any time.
    fn has_spare(crew: &Crew<Self>, member: &Self::Member) -> bool;
    /// Does spare work that belongs to `phase`, always on the member's own thread.
    fn run_spare(crew: &Crew<Self>, member: &Self::Member, phase: u64);
}

/// The orders for one region.
#[derive(Clone, Copy, Debug)]
pub struct Launch {
    /// The team's size.
    pub members: u32,
    /// How many members, counted from the last, are known to have nothing to do. Zero if the region is `movable`.
    pub idle: u32,
    /// How many threads are called. It must be `members - idle` unless the region is `movable`.
    pub threads: u32,
    /// Members may run on any thread until they pass a gate.
    pub movable: bool,
    /// Members may touch the x87 unit before they pass a gate.
    pub x87: bool,
    /// Measure each member's running time.
    pub timed: bool,
}

/// What went wrong with carrying since this was last asked.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Incidents {
    /// A guest called a gate.
    pub sent_home: bool,
    /// A member waited for one that had no thread.
    pub summoned: bool,
    /// [`Crew::rescue`] found a member without a thread.
    pub stalled: bool,
}

pub(crate) const SENT_HOME: u32 = 1;
const SUMMONED: u32 = 2;
pub(crate) const STALLED: u32 = 4;

/// One member, and the doorbell of its own thread.
pub(crate) struct Seat<W: Work> {
    /// The idle worker watches this line, so a launch that does not call it must not write here.
    pub door: CachePadded<Door>,
    pub claim: Claim,
    pub fiber: Fiber,
    pub index: u32,
    /// Running time in a timed launch, and when the present stretch began. The claim's holder writes them.
    pub busy_ns: AtomicU64,
    pub busy_since: Cell<u64>,
    pub crew: *const Crew<W>,
    pub thread_id: AtomicI32,
    pub member: CachePadded<W::Member>,
}

// SAFETY: the cells belong to the holder of `claim` (for seat 0, the opener), and `crew` owns the seat.
unsafe impl<W: Work> Sync for Seat<W> {}
// SAFETY: as above.
unsafe impl<W: Work> Send for Seat<W> {}

#[derive(Default)]
pub(crate) struct Door {
    /// The highest `Order` given so far.
    pub order: AtomicU64,
    pub bell: Event,
    /// The latest offer of spare work that the worker knows to be over. Only the worker uses this.
    pub passed_offer: AtomicU64,
}

/// The opener writes these between regions, and `threads` at any time.
#[derive(Default)]
pub(crate) struct Orders {
    pub members: AtomicU32,
    pub idle: AtomicU32,
    pub threads: AtomicU32,
    pub movable: AtomicBool,
    pub x87: AtomicBool,
    pub timed: AtomicBool,
}

/// Seldom written, and read by waiting threads.
#[derive(Default)]
pub(crate) struct Notices {
    pub patience: SharedPatience,
    /// The latest phase in which spare work was offered.
    pub offer: AtomicU64,
    /// One more than the opener's CPU while workers should join it there, or leave it; otherwise zero.
    pub gather_on: AtomicU32,
    pub keep_off: AtomicU32,
    pub incidents: AtomicU32,
}

/// See the crate's README.
pub struct Crew<W: Work> {
    /// The adapter's shared state.
    pub work: CachePadded<W>,
    pub(crate) orders: CachePadded<Orders>,
    pub(crate) notices: CachePadded<Notices>,
    /// The latest phase whose members threads may take as guests. It is written before anyone is called.
    pub(crate) open_to_guests: CachePadded<AtomicU64>,
    pub(crate) tally: Tally,
    /// Members that wait on their own stacks sleep here.
    pub(crate) event: CachePadded<Event>,
    pub(crate) seats: boxcar::Vec<Box<Seat<W>>>,
    /// The first of `seats`, which are quicker to reach from here.
    front_seats: [AtomicPtr<Seat<W>>; 16],
    /// How many seats have a thread, the opener included.
    pub(crate) staffed: AtomicU32,
    pub(crate) workers: Guarded<Vec<libc::pthread_t>>,
    /// How many seats have a stack, where that is more than have a thread.
    pub(crate) furnished: AtomicU32,
    /// In a team that has too few threads, the member that the opener's thread is running.
    pub(crate) turn: AtomicU32,
    pub(crate) spare_stacks: Guarded<Vec<crate::threadless::Stack>>,
}

/// Writing a value that is already there would still take the cache line from its readers.
macro_rules! update {
    ($atomic:expr, $value:expr) => {{
        let value = $value;
        if $atomic.load(Relaxed) != value {
            $atomic.store(value, Release);
        }
    }};
}

impl<W: Work> Crew<W> {
    /// A crew with one seat, for the opener.
    pub fn new(work: W) -> std::sync::Arc<Self> {
        let crew = std::sync::Arc::new(Crew {
            work: CachePadded::new(work),
            orders: Default::default(),
            notices: Default::default(),
            open_to_guests: Default::default(),
            tally: Tally::default(),
            event: Default::default(),
            seats: boxcar::Vec::new(),
            front_seats: Default::default(),
            staffed: AtomicU32::new(1),
            workers: Guarded::default(),
            furnished: AtomicU32::new(0),
            turn: AtomicU32::new(0),
            spare_stacks: Guarded::default(),
        });
        crew.add_seat();
        crew.orders.members.store(1, Relaxed);
        crew
    }

    pub(crate) fn add_seat(&self) {
        let index = self.seats.count() as u32;
        self.seats.push(Box::new(Seat {
            door: Default::default(),
            claim: Claim::default(),
            fiber: Fiber::default(),
            index,
            busy_ns: AtomicU64::new(0),
            busy_since: Cell::new(0),
            crew: self,
            thread_id: AtomicI32::new(0),
            member: CachePadded::new(W::new_member(self, index)),
        }));
        if let Some(front) = self.front_seats.get(index as usize) {
            front.store(std::ptr::from_ref(self.back_seat(index)).cast_mut(), Release);
        }
    }

    #[inline(always)]
    pub(crate) fn seat(&self, index: u32) -> &Seat<W> {
        // SAFETY: null, or a seat that the crew owns.
        let front = self.front_seats.get(index as usize).and_then(|seat| unsafe { seat.load(Acquire).as_ref() });
        front.unwrap_or_else(|| self.back_seat(index))
    }

    #[inline(never)]
    fn back_seat(&self, index: u32) -> &Seat<W> {
        &self.seats[index as usize]
    }

    /// The adapter's state for a member.
    #[inline]
    pub fn member(&self, index: u32) -> &W::Member {
        &self.seat(index).member
    }

    /// The size of the present team.
    #[inline]
    pub fn members(&self) -> u32 {
        self.orders.members.load(Acquire)
    }

    /// How many threads carry the present team.
    #[inline]
    pub fn threads(&self) -> u32 {
        self.orders.threads.load(Relaxed)
    }

    /// The phase in progress. Every launch and every barrier ends one.
    #[inline]
    pub fn phase(&self) -> u64 {
        self.tally.open()
    }

    /// The kernel's id for a member's own thread, or zero for the opener and for a member that has none.
    pub fn thread_id(&self, index: u32) -> i32 {
        self.seats.get(index as usize).map_or(0, |seat| seat.thread_id.load(Relaxed))
    }

    #[inline]
    pub(crate) fn post(&self, launch: Launch) {
        update!(self.orders.members, launch.members);
        update!(self.orders.idle, launch.idle);
        update!(self.orders.threads, launch.threads);
        update!(self.orders.movable, launch.movable);
        update!(self.orders.x87, launch.x87);
        update!(self.orders.timed, launch.timed);
    }

    /// Changes how many threads carry the team from the next barrier on, if it is movable. Only member 0 calls this.
    pub fn set_threads(&self, threads: u32) -> bool {
        let movable = self.orders.movable.load(Relaxed);
        if movable {
            update!(self.orders.threads, threads.clamp(1, self.members()));
        }
        movable
    }

    /// About how many workers are not asleep.
    pub fn awake_workers(&self) -> u32 {
        let idle: u32 = (1..self.staffed()).map(|index| self.seat(index).door.bell.sleepers()).sum();
        (self.staffed() - 1).saturating_sub(idle + self.event.sleepers())
    }

    /// Sets how the crew's threads wait, from now on.
    #[inline]
    pub fn set_patience(&self, patience: Patience) {
        self.notices.patience.set(patience);
    }

    /// Asks workers to join the caller's core or to leave it, or with `None` to stay wherever they are.
    #[inline]
    pub fn set_placement(&self, placement: Option<Placement>) {
        let here_if = |wanted| if placement == Some(wanted) { crate::placement::cpu_tag() } else { 0 };
        update!(self.notices.gather_on, here_if(Placement::Gathered));
        update!(self.notices.keep_off, here_if(Placement::Spread));
    }

    /// See [`Incidents`].
    #[inline]
    pub fn take_incidents(&self) -> Option<Incidents> {
        (self.notices.incidents.load(Relaxed) != 0).then(|| {
            let bits = self.notices.incidents.swap(0, Relaxed);
            Incidents { sent_home: bits & SENT_HOME != 0, summoned: bits & SUMMONED != 0, stalled: bits & STALLED != 0 }
        })
    }

    /// The running time of each member if the last launch was timed, waits at barriers left out.
    pub fn busy_times(&self) -> Option<impl Iterator<Item = u64>> {
        self.orders.timed.load(Relaxed).then(|| (0..self.members()).map(|index| self.seat(index).busy_ns.load(Relaxed)))
    }

    /// Waits for another member. That one makes `ready` true by a `SeqCst` write, and then calls [`Crew::wake`].
    #[inline]
    pub fn wait_until(&self, key: Key, mut ready: impl FnMut() -> bool) {
        while !self.poll_peers(&mut ready) && !self.event.sleep_unless(key, &mut ready) {}
    }

    /// Like [`Crew::wait_until`], for something that a running member is about to do.
    pub fn wait_briefly_until(&self, key: Key, mut ready: impl FnMut() -> bool) {
        if !crate::wait::spin(crate::wait::LOOKS, &mut ready) {
            self.wait_for_running(key, |_| ready());
        }
    }

    /// Like [`Crew::wait_until`], for something that needs no member that is without a thread.
    /// `ready` is told when its look is the last before sleep.
    #[inline]
    pub fn wait_for_running(&self, key: Key, mut ready: impl FnMut(bool) -> bool) {
        while !self.notices.patience.poll(|| ready(false)) && !self.event.sleep_unless(key, || ready(true)) {}
    }

    /// Wakes the members that wait under `key`.
    #[inline]
    pub fn wake(&self, key: Key) {
        self.event.wake_all(key);
    }

    /// Takes a lock that was found held.
    pub fn contend(&self, lock: &Lock) {
        // Looking seldom lets the holder take the lock again without losing its cache line.
        let (mut looks, mut interval) = (0u32, 1u32);
        let yields = self.notices.patience.get().yields;
        let acquired = || {
            looks += 1;
            (yields || looks >= interval) && {
                (looks, interval) = (0, (interval * 2).min(64));
                lock.acquire_if_free()
            }
        };
        if !self.poll_peers(acquired) {
            lock.acquire_asleep();
        }
    }

    /// Polls for something that a member must do, and sees to it that this member gets a thread.
    fn poll_peers(&self, mut ready: impl FnMut() -> bool) -> bool {
        if self.is_threadless() {
            while !ready() {
                self.take_turns();
            }
            return true;
        }
        if self.lacks_threads() {
            if crate::wait::spin(4 * crate::wait::LOOKS, &mut ready) {
                return true;
            }
            self.summon(SUMMONED);
        }
        self.notices.patience.poll(ready)
    }

    /// Says that there is spare work, and wakes one idle member for it. The work was published by a `SeqCst` write.
    pub fn offer_spare(&self) {
        let phase = self.phase();
        if self.notices.offer.load(Relaxed) != phase {
            self.notices.offer.fetch_max(phase, SeqCst);
        }
        if !self.event.wake_one(Key::BARRIER) {
            let sleeping =
                (1..self.members()).map(|index| self.seat(index)).filter(|seat| seat.door.bell.sleepers() > 0);
            sleeping.filter(|seat| seat.claim.rests_in(phase)).any(|seat| seat.door.bell.wake_one(Key::ANY));
        }
    }

    /// Whether spare work was offered in `phase`.
    #[inline]
    pub fn has_offer(&self, phase: u64) -> bool {
        self.notices.offer.load(Acquire) == phase
    }
}

impl<W: Work> Seat<W> {
    #[inline]
    pub fn start_clock(&self) {
        self.busy_since.set(now_ns());
    }

    #[inline]
    pub fn stop_clock(&self) {
        self.busy_ns.store(self.busy_ns.load(Relaxed) + now_ns() - self.busy_since.get(), Relaxed);
    }
}
