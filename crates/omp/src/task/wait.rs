//! Waiting for tasks, and running others meanwhile.

use std::sync::atomic::Ordering::*;

use trimtab_pool::{go_home, now_ns};

use super::life::QUEUE_LIMIT;
use super::queue::Eligible;
use super::{CHILD, Group, REFERENCE};
use crate::member::Member;

const TINY_TASK_NS: u64 = 150;
const BACK_OFF_NS: u64 = 10_000;

impl Member {
    pub(super) fn work_until(&self, eligible: Eligible, done: impl Fn() -> bool) {
        while !done() {
            let mut found = self.find_task(eligible);
            if found.is_none() {
                let mut looks = 0u32;
                let key = if matches!(eligible, Eligible::OfPhase(_)) { self.key().or_barrier() } else { self.key() };
                self.crew().wait_for_running(key, |last_look| {
                    // Others' queues may hold nothing for us, and each look takes their lock.
                    looks += 1;
                    done() || {
                        let thorough = last_look || looks.is_multiple_of(8);
                        found = if thorough { self.find_task(eligible) } else { self.take_own(eligible) };
                        found.is_some()
                    }
                });
            }
            if let Some(task) = found {
                // SAFETY: taken from a queue.
                unsafe { self.run(task, false) };
            }
        }
    }

    /// Waits for every descendant of the implicit task.
    #[inline]
    pub fn finish_tasks(&self) {
        if self.implicit.links.load(Acquire) != REFERENCE {
            self.finish_pending_tasks();
        }
    }

    #[inline(never)]
    fn finish_pending_tasks(&self) {
        let done = || self.implicit.links.load(Acquire) == REFERENCE;
        // A barrier inside an explicit task is not OpenMP, and must not wait for that task.
        if std::ptr::eq(self.task(), &self.implicit) {
            self.work_until(Eligible::OfPhase(self.crew().phase()), done);
        }
    }

    /// What a member does after it has arrived at a barrier.
    pub fn run_spare_tasks(&self, phase: u64) {
        while let Some((task, left_behind)) = self.find_task_and_backlog(Eligible::OfPhase(phase)) {
            // SAFETY: taken from a queue.
            let ran_ns = unsafe { self.run(task, left_behind >= QUEUE_LIMIT / 2) };
            // Taking a task from a busy producer costs it several cache misses. It runs tiny ones faster itself.
            if ran_ns.is_some_and(|ns| ns < TINY_TASK_NS) {
                let until = now_ns() + BACK_OFF_NS;
                while now_ns() < until {
                    std::hint::spin_loop();
                }
            }
        }
    }

    pub fn wait_for_children(&self) {
        let task = self.task();
        self.work_until(Eligible::Below(task), || task.links.load(Acquire) < CHILD);
    }

    pub fn begin_group(&self, implied: bool) {
        let task = self.task();
        task.group.set(Group::new(task.group.get(), task, implied));
    }

    pub fn end_group(&self) {
        let task = self.task();
        // SAFETY: the running task began this group, and nothing refers to it once its tasks are gone.
        let Some(group) = (unsafe { task.group.get().as_ref() }) else { return };
        if group.tasks.load(Acquire) != 0 {
            go_home();
            self.work_until(Eligible::Below(task), || group.tasks.load(Acquire) == 0);
        }
        // SAFETY: as above.
        drop(unsafe { Box::from_raw(task.group.replace(group.outer).cast_mut()) });
    }
}
