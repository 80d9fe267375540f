//! Explicit tasks.
//!
//! A task only ever runs on a member's own thread, so its code needs no proof. There is no team-wide count of tasks:
//! a member arrives at a barrier only when all tasks that descend from its implicit task are gone.

mod depend;
mod life;
mod queue;
pub mod reduction;
mod store;
pub mod taskloop;
mod wait;

use std::cell::{Cell, UnsafeCell};
use std::ffi::c_void;
use std::ptr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, Ordering::*};

pub use life::{Spawn, fulfil};
pub use queue::Queue;
pub use store::Store;
use trimtab_pool::Crew;

use crate::icv::Icvs;
use crate::team::{Body, Team};

/// In `Task::links`: a child that has not completed.
const CHILD: u64 = 1 << 32;
/// In `Task::links`: the task itself until it completes, or a child that has not been freed.
const REFERENCE: u64 = 1;

/// The cells belong to the member that creates the task, and then to the one that runs it.
pub struct Task {
    /// Counts of `CHILD` and `REFERENCE`. Whoever takes the last reference frees the task.
    links: AtomicU64,
    /// The nearest ancestor that has not been freed.
    parent: *const Task,
    /// `CHILD` while `parent` is the task that made this one, and otherwise zero.
    owed: u64,
    crew: *const Crew<Team>,
    body: Option<Body>,
    data: *mut c_void,
    pub icvs: Cell<Icvs>,
    /// The innermost taskgroup around the code that the task is running.
    pub group: Cell<*const Group>,
    /// The taskgroup that counts this task and, through it, its descendants. Null if an ancestor is counted.
    counted_in: *const Group,
    /// The member that runs the task. Its children are queued there, and wake it there.
    runner: Cell<u32>,
    depth: u32,
    priority: i32,
    /// Dependences that are not yet met, and one more while they are being entered.
    unmet: AtomicU32,
    /// For a detached task, how many of its body and its event are still to come.
    pending: AtomicU32,
    pub is_final: bool,
    /// The creator runs the task itself, and waits for it.
    undeferred: bool,
    detached: bool,
    /// Its data has destructors, so it runs even if it is cancelled.
    constructed: bool,
    /// How later siblings wait for this task.
    node: Option<Arc<depend::Node>>,
    /// What this task's children have declared.
    declared: UnsafeCell<Option<Box<depend::Table>>>,
    origin: store::Origin,
}

/// A taskgroup.
pub struct Group {
    outer: *const Group,
    /// The task that began it; null for the one that holds a region's reductions.
    owner: *const Task,
    /// The owner's children from inside the group that are not yet freed.
    tasks: AtomicU64,
    cancelled: AtomicBool,
    /// Made for a worksharing construct's reductions, and not by the program.
    implied: bool,
    /// The innermost list of task reductions in force, or null.
    reductions: Cell<*mut usize>,
}

impl Task {
    pub fn implicit(crew: &Crew<Team>, member: u32) -> Task {
        Task::blank(crew, crew.work.setting().icvs, member)
    }

    #[inline(always)]
    fn blank(crew: *const Crew<Team>, icvs: Icvs, runner: u32) -> Task {
        Task {
            links: AtomicU64::new(REFERENCE),
            parent: ptr::null(),
            owed: CHILD,
            crew,
            body: None,
            data: ptr::null_mut(),
            icvs: Cell::new(icvs),
            group: Cell::new(ptr::null()),
            counted_in: ptr::null(),
            runner: Cell::new(runner),
            depth: 0,
            priority: 0,
            unmet: AtomicU32::new(0),
            pending: AtomicU32::new(0),
            is_final: false,
            undeferred: false,
            detached: false,
            constructed: false,
            node: None,
            declared: UnsafeCell::new(None),
            origin: store::Origin::default(),
        }
    }

    fn descends_from(&self, ancestor: &Task) -> bool {
        let mut task = self;
        while task.depth > ancestor.depth {
            // SAFETY: a task holds a reference to its parent.
            task = unsafe { &*task.parent };
        }
        ptr::eq(task, ancestor)
    }

    /// The taskgroups around the task, innermost first.
    fn groups(&self) -> impl Iterator<Item = &Group> {
        // SAFETY: a group outlives the tasks and groups inside it.
        std::iter::successors(unsafe { self.group.get().as_ref() }, |group| unsafe { group.outer.as_ref() })
    }

    /// The innermost taskgroup that the program wrote.
    fn written_group(&self) -> Option<&Group> {
        self.groups().find(|group| !group.implied)
    }

    pub fn cancel_group(&self) {
        if let Some(group) = self.written_group() {
            group.cancelled.store(true, Relaxed);
        }
    }

    pub fn group_is_cancelled(&self) -> bool {
        self.written_group().is_some_and(|group| group.cancelled.load(Relaxed))
    }
}

impl Group {
    fn new(outer: *const Group, owner: *const Task, implied: bool) -> *mut Group {
        // SAFETY: the outer group is open.
        let reductions = unsafe { outer.as_ref() }.map_or(ptr::null_mut(), |outer| outer.reductions.get());
        let (tasks, cancelled, reductions) = (AtomicU64::new(0), AtomicBool::new(false), Cell::new(reductions));
        Box::into_raw(Box::new(Group { outer, owner, tasks, cancelled, implied, reductions }))
    }
}
