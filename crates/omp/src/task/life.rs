//! A task from its creation to its release.

use std::ffi::c_void;
use std::ptr;
use std::sync::Arc;
use std::sync::atomic::Ordering::*;

use trimtab_pool::{Key, go_home, now_ns};

use super::depend::Node;
use super::queue::Eligible;
use super::{CHILD, REFERENCE, Task, store};
use crate::icv::{self, Icvs};
use crate::loader;
use crate::member::Member;
use crate::process::settings;
use crate::team::Body;

/// With this many tasks in its queue a member runs new ones at once.
pub const QUEUE_LIMIT: usize = 128;
/// With this many children incomplete a task runs some before it makes more.
const CHILDREN_LIMIT: u64 = 4096;

/// A task as the program describes it.
#[derive(Clone, Copy)]
pub struct Spawn {
    pub body: Body,
    pub data: *mut c_void,
    /// Copies the data from its second argument to its first, where bytes will not do.
    pub copy: Option<unsafe extern "C" fn(*mut c_void, *mut c_void)>,
    pub size: usize,
    pub align: usize,
    pub deferrable: bool,
    pub is_final: bool,
    pub priority: i32,
}

impl Member {
    /// Whether new tasks are to be dropped, and queued ones skipped.
    #[inline]
    pub(super) fn discards(&self, task: &Task) -> bool {
        settings().cancellation && (self.team().is_cancelled() || task.group_is_cancelled())
    }

    /// Outside any region, and inside a final task, no task is deferred.
    #[inline]
    pub(super) fn may_defer(&self, spawn: &Spawn) -> bool {
        spawn.deferrable && !self.task().is_final && self.team().setting().level > 0
    }

    #[inline]
    pub(super) fn queue_is_full(&self) -> bool {
        self.queue.len() >= QUEUE_LIMIT
    }

    /// The `task` construct.
    ///
    /// # Safety
    /// The arguments are the program's. `depend` and `event` may be null.
    #[inline]
    pub unsafe fn spawn(&self, spawn: &Spawn, depend: *const *const c_void, event: *mut usize) {
        go_home();
        let parent = self.task();
        if self.discards(parent) {
            return;
        }
        let plain = depend.is_null() && event.is_null();
        let undeferred = !self.may_defer(spawn) || plain && self.queue_is_full();
        // SAFETY: the task is ours until it is started.
        unsafe {
            let in_place = undeferred && spawn.copy.is_none();
            let task = self.new_task(spawn, undeferred, in_place);
            if !event.is_null() {
                // GCC puts the task's own copy of the handle first in its data.
                *event = task as usize;
                if let Some(first) = spawn.data.cast::<usize>().as_mut() {
                    *first = task as usize;
                }
                (*task).detached = true;
                (*task).pending.store(2, Relaxed);
            }
            if !in_place {
                copy_data(spawn, task);
            }
            if depend.is_null() { self.start(task) } else { self.start_after(task, depend) }
        }
    }

    /// Makes a child of the running task. `in_place` lets it use the program's data where it is.
    #[inline(always)]
    pub(super) unsafe fn new_task(&self, spawn: &Spawn, undeferred: bool, in_place: bool) -> *mut Task {
        let parent = self.task();
        let (task, data, origin) =
            if in_place { self.allocate_task(0, 1) } else { self.allocate_task(spawn.size, spawn.align) };
        let group = parent.group.get();
        // SAFETY: the memory is new, and the group is open.
        unsafe {
            task.write(Task {
                parent,
                body: Some(spawn.body),
                data: if in_place { spawn.data } else { data.cast() },
                group: group.into(),
                counted_in: group
                    .as_ref()
                    .filter(|group| ptr::eq(group.owner, parent))
                    .map_or(ptr::null(), ptr::from_ref),
                depth: parent.depth + 1,
                priority: if spawn.priority > 0 { spawn.priority.min(settings().max_task_priority) } else { 0 },
                is_final: spawn.is_final || parent.is_final,
                undeferred,
                constructed: spawn.copy.is_some(),
                origin,
                ..Task::blank(self.crew(), parent.icvs.get(), self.index)
            });
            if parent.icvs.get().domain.is_none() {
                take_outermost_settings(&*task, spawn.body as usize);
            }
        }
        task
    }

    /// Runs or queues a task that waits for nothing.
    #[inline(always)]
    pub(super) unsafe fn start(&self, task: *mut Task) {
        // SAFETY: the task is ours.
        unsafe {
            if (*task).undeferred {
                self.run_undeferred(task);
            } else {
                link(&*task, CHILD + REFERENCE);
                self.enqueue(task);
            }
        }
    }

    unsafe fn start_after(&self, task: *mut Task, depend: *const *const c_void) {
        let parent = self.task();
        // SAFETY: the task is ours until `unmet` is let go; the table is the running task's.
        unsafe {
            let undeferred = (*task).undeferred;
            if !undeferred {
                (*task).node = Some(Node::new());
                link(&*task, CHILD + REFERENCE);
            }
            let unmet = &(*task).unmet;
            unmet.store(1, Relaxed);
            (*parent.declared.get()).get_or_insert_default().enter(&*task, depend);
            let ready = unmet.fetch_sub(1, AcqRel) == 1;
            if undeferred {
                self.work_until(Eligible::Below(parent), || unmet.load(Acquire) == 0);
                return self.run_undeferred(task);
            } else if ready {
                self.enqueue(task);
            }
            while parent.links.load(Relaxed) / CHILD > CHILDREN_LIMIT
                && let Some(child) = self.take_own(Eligible::Below(parent))
            {
                self.run(child, false);
            }
        }
    }

    #[inline]
    unsafe fn call(&self, task: &Task) {
        task.runner.set(self.index);
        let outer = self.running.replace(task);
        if let Some(body) = task.body {
            // SAFETY: the program's function and its data.
            unsafe { body(task.data) };
        }
        self.running.set(outer);
    }

    /// The parent waits meanwhile, so it need not count the task unless children outlive it.
    #[inline(always)]
    unsafe fn run_undeferred(&self, task: *mut Task) {
        // SAFETY: we hold the task's own reference.
        unsafe {
            self.call(&*task);
            if (*task).detached && (*task).pending.fetch_sub(1, AcqRel) != 1 {
                self.work_until(Eligible::Below(self.task()), || (*task).pending.load(Acquire) == 0);
            }
            if (*task).links.load(Acquire) == REFERENCE {
                return store::free(task, Some(self));
            }
            link(&*task, REFERENCE);
            release(task, 0, Some(self));
        }
    }

    /// Runs a task that was taken from a queue, and if `timed` returns how long its body took.
    pub(super) unsafe fn run(&self, task: *mut Task, timed: bool) -> Option<u64> {
        // SAFETY: we hold the task's own reference.
        unsafe {
            self.shorten_ancestry(&mut *task);
            let skipped = !(*task).constructed && self.discards(&*task);
            let began = timed.then(now_ns);
            if !skipped {
                self.call(&*task);
            }
            let ran_ns = began.map(|began| now_ns() - began);
            // A skipped task cannot fulfil its own event. Another task still may, so its memory has to stay.
            if (*task).detached && skipped {
                if (*task).pending.fetch_add(1, AcqRel) == 2 {
                    (*task).origin = store::Origin::Elsewhere;
                }
            } else if (*task).detached && (*task).pending.fetch_sub(1, AcqRel) != 1 {
                return ran_ns;
            }
            complete(task, Some(self));
            ran_ns
        }
    }

    /// Frees the completed ancestors that only `task` keeps, so that a chain of tasks takes no more room than one.
    /// The task has no children yet and is in no queue, so nobody else can be looking at them.
    #[inline]
    unsafe fn shorten_ancestry(&self, task: &mut Task) {
        // SAFETY: a parent whose only reference is ours is ours to free, and its reference to its own parent is too.
        unsafe {
            while (*task.parent).depth > 0 && (*task.parent).links.load(Acquire) == task.owed + REFERENCE {
                let parent = task.parent.cast_mut();
                (task.parent, task.counted_in, task.depth) = ((*parent).parent, (*parent).counted_in, (*parent).depth);
                task.owed = 0;
                store::free(parent, Some(self));
            }
        }
    }
}

/// A task outside any region takes a copy of its domain's settings, so that its changes end with it.
#[cold]
fn take_outermost_settings(task: &Task, body: usize) {
    let (icvs, domain) = (task.icvs.get(), loader::domain_at(body));
    task.icvs.set(Icvs { domain: Some(domain), tunables: icv::tunables_in(&icvs, domain), ..icvs });
}

#[inline]
pub(super) unsafe fn copy_data(spawn: &Spawn, task: *mut Task) {
    // SAFETY: the task has room for the program's data.
    unsafe {
        match spawn.copy {
            Some(copy) => copy((*task).data, spawn.data),
            None if spawn.size > 0 => {
                ptr::copy_nonoverlapping(spawn.data.cast::<u8>(), (*task).data.cast(), spawn.size)
            }
            None => {}
        }
    }
}

/// Counts a task in its parent and its group.
#[inline]
unsafe fn link(task: &Task, counts: u64) {
    // SAFETY: the parent is running, and the group is open.
    unsafe {
        (*task.parent).links.fetch_add(counts, Relaxed);
        if let Some(group) = task.counted_in.as_ref() {
            group.tasks.fetch_add(1, Relaxed);
        }
    }
}

/// A deferred task is done: its successors may start, and its parent need not wait.
unsafe fn complete(task: *mut Task, by: Option<&Member>) {
    // SAFETY: the task's own reference keeps it and its parent; a successor cannot start before its count is zero.
    unsafe {
        if let Some(node) = &(*task).node {
            let creator = (*(*task).crew).member((*(*task).parent).runner.get());
            for successor in node.complete() {
                let undeferred = (*successor).undeferred;
                if (*successor).unmet.fetch_sub(1, SeqCst) == 1 {
                    if !undeferred {
                        creator.enqueue(successor);
                    }
                    creator.crew().wake(creator.key());
                }
            }
        }
        release(task, (*task).owed, by);
    }
}

/// Drops a task's own reference and takes `child` from its parent's count. Frees whatever that leaves unused.
#[inline]
unsafe fn release(mut task: *mut Task, mut child: u64, by: Option<&Member>) {
    // SAFETY: each task is read while we hold a reference to it or to a child, and freed with the last one.
    unsafe {
        let crew = &*(*task).crew;
        if (*task).links.load(Acquire) != REFERENCE {
            // Its descendants keep it, and so its parent, which must hear of the completion first.
            let parent = &*(*task).parent;
            if child != 0 && parent.links.fetch_sub(std::mem::take(&mut child), SeqCst) / CHILD == 1 {
                crew.wake(Key::of(parent.runner.get().into()));
            }
            if (*task).links.fetch_sub(REFERENCE, AcqRel) != REFERENCE {
                return;
            }
        }
        loop {
            let (parent, group) = ((*task).parent.cast_mut(), (*task).counted_in);
            let key = Key::of((*parent).runner.get().into());
            store::free(task, by);
            let emptied = group.as_ref().is_some_and(|group| group.tasks.fetch_sub(1, SeqCst) == 1);
            let left = (*parent).links.fetch_sub(child + REFERENCE, SeqCst) - child - REFERENCE;
            if left != 0 {
                if emptied || left == REFERENCE || child != 0 && left < CHILD {
                    crew.wake(key);
                }
                return;
            }
            (task, child) = (parent, 0);
        }
    }
}

/// `omp_fulfill_event`. Any thread may call this.
pub unsafe fn fulfil(event: usize) {
    go_home();
    let task = event as *mut Task;
    // SAFETY: a detached task lives until it is fulfilled, and keeps its region open. The region may end as soon as
    // it is, so we hold on to the crew.
    unsafe {
        let (undeferred, crew) = ((*task).undeferred, (*task).crew);
        Arc::increment_strong_count(crew);
        let crew = Arc::from_raw(crew);
        if (*task).pending.fetch_sub(1, SeqCst) == 1 {
            if undeferred { crew.wake(Key::ANY) } else { complete(task, None) }
        }
    }
}
