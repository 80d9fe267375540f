//! What the members of a team share.

use std::cell::UnsafeCell;
use std::ffi::c_void;
use std::ptr;
use std::sync::atomic::{AtomicPtr, AtomicU32, AtomicU64, Ordering::*};

use crossbeam_utils::CachePadded;
use trimtab_pool::{Crew, Work};

use crate::icv::Icvs;
use crate::member::Member;
use crate::places::Seating;
use crate::task::Group;
use crate::workshare::{Chain, Workshare};

/// An outlined function.
pub type Body = unsafe extern "C" fn(*mut c_void);

/// The part of a region that differs from launch to launch.
#[derive(Clone, Copy, PartialEq)]
pub struct Job {
    pub body: usize,
    pub data: *mut c_void,
    /// Members find their first workshare after this one or, if `prepared`, start in it.
    pub workshare: *const Workshare,
    pub prepared: bool,
    /// How many `single` constructs earlier regions had.
    pub singles: u64,
    /// The chunk size where the schedule is ours to choose, or zero if it is not yet known.
    pub grain: u64,
}

/// The part of a region that seldom differs.
#[derive(Clone, Copy, PartialEq)]
pub struct Setting {
    pub icvs: Icvs,
    /// The member that opened the region; null for a thread's outermost team.
    pub opener: *const Member,
    pub level: u32,
    pub active_level: u32,
    pub seating: Option<Seating>,
    /// The outermost team under the same thread limit.
    pub contention_group: *const Team,
    /// Holds the region's task reductions, or is null.
    pub group: *const Group,
}

/// A team's shared state. It is reused from region to region.
pub struct Team {
    /// The opener writes these two between regions; members only read them.
    job: CachePadded<UnsafeCell<Job>>,
    setting: CachePadded<UnsafeCell<Setting>>,
    pub singles: CachePadded<AtomicU64>,
    /// What a `single` hands to the others, between two barriers.
    pub copied: AtomicPtr<c_void>,
    pub chain: CachePadded<Chain>,
    /// Threads at work in the contention group, counted only under a thread limit.
    pub busy: AtomicU32,
    pub cancel: CachePadded<Cancel>,
}

/// Used only when cancellation is switched on.
#[derive(Default)]
pub struct Cancel {
    /// One if the region is cancelled.
    pub region: AtomicU32,
    /// The phase whose loop or sections were cancelled. The construct's barrier ends the phase.
    pub workshare: AtomicU64,
    /// How many members have reached the end of the region, and the latest phase in which one did.
    pub ended: AtomicU32,
    pub ended_in: AtomicU64,
}

// SAFETY: each field says who may touch it and when.
unsafe impl Sync for Team {}
// SAFETY: the pointers lead to state that outlives the region.
unsafe impl Send for Team {}

impl Team {
    pub fn new(icvs: Icvs) -> Team {
        let chain = Chain::new();
        let job =
            Job { body: 0, data: ptr::null_mut(), workshare: chain.newest(), prepared: false, singles: 0, grain: 0 };
        let setting = Setting {
            icvs,
            opener: ptr::null(),
            level: 0,
            active_level: 0,
            seating: None,
            contention_group: ptr::null(),
            group: ptr::null(),
        };
        Team {
            job: CachePadded::new(UnsafeCell::new(job)),
            setting: CachePadded::new(UnsafeCell::new(setting)),
            singles: Default::default(),
            copied: Default::default(),
            chain: CachePadded::new(chain),
            busy: AtomicU32::new(0),
            cancel: Default::default(),
        }
    }

    #[inline]
    pub fn job(&self) -> &Job {
        // SAFETY: not written while a region is open.
        unsafe { &*self.job.get() }
    }

    #[inline]
    pub fn setting(&self) -> &Setting {
        // SAFETY: not written while a region is open.
        unsafe { &*self.setting.get() }
    }

    /// # Safety
    /// The caller is the opener, between regions.
    #[inline(always)]
    pub unsafe fn post_job(&self, job: Job) {
        // What is unchanged is not written, so that it stays in the members' caches.
        if *self.job() != job {
            // SAFETY: no member runs.
            unsafe { *self.job.get() = job };
        }
    }

    /// # Safety
    /// As for [`Team::post_job`].
    pub unsafe fn post_setting(&self, setting: &Setting) {
        if self.setting() != setting {
            // SAFETY: no member runs.
            unsafe { *self.setting.get() = *setting };
        }
    }

    #[inline]
    pub fn is_cancelled(&self) -> bool {
        self.cancel.region.load(Relaxed) != 0
    }
}

impl Work for Team {
    type Member = Member;

    fn new_member(crew: &Crew<Team>, index: u32) -> Member {
        Member::new(crew, index)
    }

    #[inline]
    fn run(crew: &Crew<Team>, member: &Member) {
        member.begin();
        let job = crew.work.job();
        // SAFETY: the program gave us this function and its argument.
        unsafe { std::mem::transmute::<usize, Body>(job.body)(job.data) };
        member.end();
    }

    fn skip(_: &Crew<Team>, member: &Member) {
        member.begin();
    }

    fn has_spare(_: &Crew<Team>, member: &Member) -> bool {
        member.sees_tasks()
    }

    fn run_spare(_: &Crew<Team>, member: &Member, phase: u64) {
        member.run_spare_tasks(phase);
    }
}
