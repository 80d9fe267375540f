//! Each member's ready tasks, and stealing them.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicUsize, Ordering::*};

use trimtab_pool::{Guarded, Key};

use super::Task;
use crate::member::Member;

#[derive(Clone, Copy)]
struct Ready(*mut Task);

// SAFETY: a queued task belongs to whoever takes it out.
unsafe impl Send for Ready {}

/// Oldest first, and higher priorities last.
#[derive(Default)]
pub struct Queue {
    tasks: Guarded<VecDeque<Ready>>,
    /// The number of tasks, for looking without the lock.
    len: AtomicUsize,
}

/// Which tasks a waiting member may run.
#[derive(Clone, Copy)]
pub enum Eligible<'a> {
    /// Any of this phase. A member that lags may look at queues when the team has gone on.
    OfPhase(u64),
    /// Only descendants, since the waiting task may hold a lock that another task wants.
    Below(&'a Task),
}

impl Ready {
    fn task<'a>(self) -> &'a Task {
        // SAFETY: called under the lock of the queue that holds it.
        unsafe { &*self.0 }
    }
}

impl Queue {
    #[inline]
    pub fn len(&self) -> usize {
        self.len.load(Relaxed)
    }

    fn take(&self, choose: impl FnOnce(&VecDeque<Ready>) -> Option<usize>) -> Option<*mut Task> {
        if self.len() == 0 {
            return None;
        }
        self.tasks.with(|tasks| {
            let taken = tasks.remove(choose(tasks)?)?;
            self.len.store(tasks.len(), Relaxed);
            Some(taken.0)
        })
    }
}

impl Member {
    /// Puts a ready task in this member's queue. Any thread may call this.
    #[inline]
    pub(super) fn enqueue(&self, task: *mut Task) {
        let was_empty = self.queue.tasks.with(|tasks| {
            let (new, len) = (Ready(task), tasks.len());
            if tasks.back().is_some_and(|last| last.task().priority > new.task().priority) {
                tasks.insert(tasks.partition_point(|other| other.task().priority <= new.task().priority), new);
            } else {
                tasks.push_back(new);
            }
            self.queue.len.store(len + 1, if len == 0 { SeqCst } else { Relaxed });
            len == 0
        });
        // Each thief that leaves tasks behind wakes the next.
        if was_empty {
            self.crew().offer_spare();
        }
    }

    /// The key under which this member waits for tasks.
    #[inline]
    pub(super) fn key(&self) -> Key {
        Key::of(self.index.into())
    }

    fn others(&self) -> impl Iterator<Item = &Member> {
        let members = self.crew().members();
        (self.index + 1..members).chain(0..self.index.min(members)).map(|index| self.crew().member(index))
    }

    pub fn sees_tasks(&self) -> bool {
        self.queue.len() != 0 || self.others().any(|other| other.queue.len() != 0)
    }

    pub(super) fn take_own(&self, eligible: Eligible) -> Option<*mut Task> {
        self.queue.take(|tasks| match eligible {
            Eligible::Below(ancestor) => tasks.iter().rposition(|ready| ready.task().descends_from(ancestor)),
            Eligible::OfPhase(_) => self.first_eligible(tasks, eligible),
        })
    }

    pub(super) fn find_task(&self, eligible: Eligible) -> Option<*mut Task> {
        self.find_task_and_backlog(eligible).map(|(task, _)| task)
    }

    /// A task, and if it is stolen how many its victim has left.
    pub(super) fn find_task_and_backlog(&self, eligible: Eligible) -> Option<(*mut Task, usize)> {
        self.take_own(eligible).map(|task| (task, 0)).or_else(|| {
            self.others().find_map(|victim| {
                let task = victim.queue.take(|tasks| self.first_eligible(tasks, eligible))?;
                let backlog = victim.queue.len();
                if backlog != 0 && self.crew().members() > 2 {
                    self.crew().offer_spare();
                }
                Some((task, backlog))
            })
        })
    }

    /// The oldest task of the highest priority, if it may be run.
    fn first_eligible(&self, tasks: &VecDeque<Ready>, eligible: Eligible) -> Option<usize> {
        let index = match tasks.back()?.task().priority {
            0 => 0,
            highest => tasks.partition_point(|ready| ready.task().priority < highest),
        };
        match eligible {
            Eligible::OfPhase(phase) => self.crew().phase() == phase,
            Eligible::Below(ancestor) => tasks[index].task().descends_from(ancestor),
        }
        .then_some(index)
    }
}
