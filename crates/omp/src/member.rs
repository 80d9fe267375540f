//! One member of a team: what OpenMP calls a thread.

use std::cell::{Cell, UnsafeCell};
use std::ffi::c_void;
use std::ptr;
use std::sync::atomic::{AtomicU64, Ordering::*};
use std::sync::{Arc, OnceLock};

use crossbeam_utils::CachePadded;
use trimtab_pool::Crew;

use crate::icv::Icvs;
use crate::nest::Nest;
use crate::places::Place;
use crate::process::settings;
use crate::task::{Queue, Store, Task};
use crate::team::Team;
use crate::workshare::Cursor;

/// The cells belong to whichever thread runs the member.
pub struct Member {
    pub index: u32,
    /// The team's size in the member's latest region.
    pub members: Cell<u32>,
    crew: *const Crew<Team>,
    pub running: Cell<*const Task>,
    singles: Cell<u64>,
    pub cursor: Cursor,
    pub implicit: Task,
    pub place: Place,
    /// In a thread's outermost member, how often the settings outside any region may have changed.
    pub setting_changes: AtomicU64,
    /// The team that this member opens.
    pub nest: UnsafeCell<Option<Box<Nest>>>,
    /// The outermost team that other domains' code sees when this member calls it, and in that team, this member.
    pub visitors: UnsafeCell<Option<Arc<Crew<Team>>>>,
    pub host: Cell<*const Member>,
    pub store: Store,
    pub queue: CachePadded<Queue>,
}

// SAFETY: other members touch only `queue`, `setting_changes`, and the atomics in `store`, `cursor` and `implicit`.
unsafe impl Sync for Member {}
// SAFETY: the crew owns the member, and outlives it.
unsafe impl Send for Member {}

impl Member {
    pub fn new(crew: &Crew<Team>, index: u32) -> Member {
        Member {
            index,
            members: Cell::new(1),
            crew,
            running: Cell::new(ptr::null()),
            singles: Cell::new(0),
            cursor: Cursor::default(),
            implicit: Task::implicit(crew, index),
            place: Place::default(),
            setting_changes: AtomicU64::new(0),
            nest: UnsafeCell::new(None),
            visitors: UnsafeCell::new(None),
            host: Cell::new(ptr::null()),
            store: Store::default(),
            queue: Default::default(),
        }
    }

    /// The calling member, if this thread has used OpenMP.
    #[inline(always)]
    pub fn existing() -> Option<&'static Member> {
        // SAFETY: the word is null or a member that lives while its code runs.
        unsafe { trimtab_pool::word().cast::<Member>().as_ref() }
    }

    /// The calling member. Outside any region a thread is the one member of a team of its own.
    #[inline(always)]
    pub fn current() -> &'static Member {
        Member::existing().unwrap_or_else(Member::outermost)
    }

    #[cold]
    fn outermost() -> &'static Member {
        static KEY: OnceLock<Option<libc::pthread_key_t>> = OnceLock::new();
        unsafe extern "C" fn thread_ends(crew: *mut c_void) {
            // SAFETY: the reference that was stored below.
            let crew = unsafe { Arc::from_raw(crew.cast_const().cast::<Crew<Team>>()) };
            if !Member::existing().is_some_and(|member| ptr::eq(member, crew.member(0))) {
                // The thread ends inside a region, whose members still use all this.
                return std::mem::forget(crew);
            }
            trimtab_pool::set_word(ptr::null_mut());
        }
        trimtab_pool::undisturbed(|| {
            let crew = Arc::into_raw(Crew::new(Team::new(Icvs::initial())));
            // SAFETY: the key's destructor gives the reference back. Without a key it leaks.
            unsafe {
                let mut key = 0;
                if let Some(key) =
                    KEY.get_or_init(|| (libc::pthread_key_create(&mut key, Some(thread_ends)) == 0).then_some(key))
                {
                    libc::pthread_setspecific(*key, crew.cast());
                }
                (*crew).member(0).begin();
                (*crew).member(0)
            }
        })
    }

    #[inline(always)]
    pub fn crew(&self) -> &Crew<Team> {
        // SAFETY: the crew owns this member.
        unsafe { &*self.crew }
    }

    #[inline(always)]
    pub fn team(&self) -> &Team {
        &self.crew().work
    }

    #[inline(always)]
    pub fn task(&self) -> &Task {
        // SAFETY: a task lives while it runs.
        unsafe { &*self.running.get() }
    }

    /// The member that opened this one's region.
    pub fn opener(&self) -> Option<&Member> {
        // SAFETY: it waits for this region to end.
        unsafe { self.team().setting().opener.as_ref() }
    }

    #[inline]
    pub fn host(&self) -> Option<&Member> {
        // SAFETY: the host owns this member's crew.
        unsafe { self.host.get().as_ref() }
    }

    /// Tells the outermost member that its next team must be formed anew.
    pub fn note_setting_change(&self) {
        let outermost = std::iter::successors(Some(self), |member| member.opener().or(member.host())).last();
        outermost.inspect(|member| _ = member.setting_changes.fetch_add(1, Relaxed));
    }

    /// This member's ancestor at a nesting level.
    pub fn ancestor(&self, level: i32) -> Option<&Member> {
        let up = self.team().setting().level.checked_sub(u32::try_from(level).ok()?)?;
        std::iter::successors(Some(self), |member| member.opener()).nth(up as usize)
    }

    /// Makes this the calling member, at the start of the posted region.
    #[inline]
    pub fn begin(&self) {
        let (job, setting) = (self.team().job(), self.team().setting());
        trimtab_pool::set_word(ptr::from_ref(self).cast_mut().cast());
        self.members.set(self.crew().members());
        self.running.set(&self.implicit);
        self.implicit.icvs.set(setting.icvs);
        self.implicit.group.set(setting.group);
        self.singles.set(job.singles);
        self.cursor.move_to(job.workshare, job.prepared);
        if let Some(seating) = setting.seating {
            self.take_place(seating);
        }
    }

    /// What a member does between the region's body and its arrival.
    #[inline]
    pub fn end(&self) {
        self.finish_tasks();
        if settings().cancellation {
            self.outlast_barriers();
        }
    }

    /// After a cancellation some members are at the end while others wait at a barrier. Those at the end keep
    /// passing barriers until all are.
    #[cold]
    fn outlast_barriers(&self) {
        let cancel = &self.team().cancel;
        cancel.ended_in.fetch_max(self.crew().phase(), SeqCst);
        cancel.ended.fetch_add(1, SeqCst);
        loop {
            let phase = self.crew().phase();
            self.barrier();
            // A member that ended in a later phase does not count yet, so that all come to the same verdict.
            if cancel.ended.load(SeqCst) == self.members.get() && cancel.ended_in.load(SeqCst) <= phase {
                return;
            }
        }
    }

    #[inline]
    pub fn barrier(&self) {
        self.finish_tasks();
        if self.members.get() > 1 && self.index == 0 {
            Nest::at_barrier(self);
        }
        // SAFETY: this is the calling member.
        unsafe { self.crew().barrier(self.index) };
    }

    /// Whether this member is the first at its next `single`.
    #[inline]
    pub fn wins_single(&self) -> bool {
        let passed = self.singles.replace(self.singles.get() + 1);
        let taken = &self.team().singles;
        taken.load(Relaxed) == passed && taken.compare_exchange(passed, passed + 1, Relaxed, Relaxed).is_ok()
    }
}
