//! The `taskloop` construct.

use trimtab_pool::go_home;

use super::life::{Spawn, copy_data};
use super::reduction;
use crate::member::Member;
use crate::workshare::Bounds;

/// How the iterations are divided.
#[derive(Clone, Copy)]
pub enum Division {
    /// Into this many tasks, or with zero one for each member.
    Tasks(u64),
    /// Into tasks of at least this many iterations, and fewer than twice as many.
    Grain(u64),
    /// Into tasks of exactly this many, but for the last.
    StrictGrain(u64),
}

impl Member {
    /// # Safety
    /// The data starts with two words for a task's bounds and, if `reduces`, a pointer to the reductions.
    pub unsafe fn taskloop(&self, spawn: &Spawn, bounds: Bounds, division: Division, grouped: bool, reduces: bool) {
        go_home();
        // SAFETY: the caller vouches for the third word.
        let reductions = reduces.then(|| unsafe { *spawn.data.cast::<*mut usize>().add(2) });
        let count = bounds.count;
        if count == 0 || self.discards(self.task()) {
            // SAFETY: the program's own description.
            return reductions.into_iter().for_each(|list| unsafe { reduction::mark_unused(list) });
        }
        if grouped {
            self.begin_group(false);
            // SAFETY: as above.
            reductions.into_iter().for_each(|list| unsafe { self.register_reductions(list) });
        }
        let tasks = match division {
            Division::Tasks(0) => count.min(self.members.get().into()),
            Division::Tasks(tasks) => count.min(tasks),
            Division::Grain(grain) => (count / grain.max(1)).max(1),
            Division::StrictGrain(grain) => count.div_ceil(grain.max(1)),
        };
        let start = |task: u64| match division {
            Division::StrictGrain(grain) => task.saturating_mul(grain.max(1)).min(count),
            _ => count / tasks * task + task.min(count % tasks),
        };
        let deferrable = self.may_defer(spawn);
        // SAFETY: each task is ours until it is started.
        let make = |index: u64| unsafe {
            let task = self.new_task(spawn, !deferrable || self.queue_is_full(), false);
            copy_data(spawn, task);
            (*task).data.cast::<[u64; 2]>().write(bounds.values(start(index)..start(index + 1)).into());
            task
        };
        // SAFETY: as above.
        let start_task = |task| unsafe { self.start(task) };
        if spawn.copy.is_some() {
            // The copies read the original variables, which a running task may change.
            (0..tasks).map(make).collect::<Vec<_>>().into_iter().for_each(start_task);
        } else {
            (0..tasks).map(make).for_each(start_task);
        }
        if grouped {
            self.end_group();
        }
    }
}
