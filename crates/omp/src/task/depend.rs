//! Dependences between sibling tasks. `mutexinoutset` is ordered like `inout`, which OpenMP allows.

use std::ffi::c_void;
use std::sync::Arc;
use std::sync::atomic::Ordering::*;

use rustc_hash::FxHashMap;
use trimtab_pool::Guarded;

use super::Task;

/// The tasks that wait for one task; `None` once it has completed.
pub struct Node(Guarded<Option<Vec<usize>>>);

/// The latest tasks to declare one address.
#[derive(Default)]
struct Users {
    writer: Option<Arc<Node>>,
    readers: Vec<Arc<Node>>,
}

/// Only the parent task touches its table.
#[derive(Default)]
pub struct Table {
    users: FxHashMap<usize, Users>,
    /// The size at which completed tasks are swept out.
    sweep_at: usize,
}

impl Node {
    pub fn new() -> Arc<Node> {
        Arc::new(Node(Guarded::new(Some(Vec::new()))))
    }

    fn is_complete(&self) -> bool {
        self.0.with(|waiters| waiters.is_none())
    }

    fn precede(self: &Arc<Node>, task: &Task) {
        if task.node.as_ref().is_some_and(|own| Arc::ptr_eq(own, self)) {
            return;
        }
        self.0.with(|waiters| {
            if let Some(waiters) = waiters {
                task.unmet.fetch_add(1, Relaxed);
                waiters.push(std::ptr::from_ref(task) as usize);
            }
        });
    }

    /// Marks the task complete, and returns those that waited for it.
    pub fn complete(&self) -> impl Iterator<Item = *mut Task> + use<> {
        self.0.with(Option::take).into_iter().flatten().map(|task| task as *mut Task)
    }
}

impl Table {
    /// Makes `task` wait for the earlier siblings that it conflicts with and, if it has a node, later ones for it.
    ///
    /// # Safety
    /// `list` is GCC's array of dependences.
    pub unsafe fn enter(&mut self, task: &Task, list: *const *const c_void) {
        if self.users.len() >= self.sweep_at {
            self.users.retain(|_, users| !users.writer.iter().chain(&users.readers).all(|node| node.is_complete()));
            self.sweep_at = 2 * self.users.len() + 64;
        }
        // SAFETY: passed on from the caller.
        for (address, writes) in unsafe { decode(list.cast()) } {
            let users = self.users.entry(address).or_default();
            // The readers have waited for the writer already.
            if writes && !users.readers.is_empty() {
                users.readers.iter().for_each(|reader| reader.precede(task));
            } else if let Some(writer) = &users.writer {
                writer.precede(task);
            }
            match &task.node {
                Some(node) if writes => {
                    users.readers.clear();
                    users.writer = Some(Arc::clone(node));
                }
                Some(node) => {
                    if users.readers.len() == users.readers.capacity() {
                        users.readers.retain(|reader| !reader.is_complete());
                        users.readers.reserve(users.readers.len());
                    }
                    users.readers.push(Arc::clone(node));
                }
                None => {}
            }
        }
    }
}

/// Yields each address, and whether it is written. GCC uses one of two layouts:
/// `[total, out, addresses…]`, or `[0, total, out, mutexinoutset, in, addresses…, depend objects…]`.
unsafe fn decode(list: *const usize) -> impl Iterator<Item = (usize, bool)> {
    const IN: usize = 1;
    // SAFETY: the caller vouches for the layout; a depend object is an address and a kind.
    let word = move |index: usize| unsafe { *list.add(index) };
    let (first, total, written, plain) = match word(0) {
        0 if word(1) == 0 => (0, 0, 0, 0),
        0 => (5, word(1), word(2) + word(3), word(2) + word(3) + word(4)),
        total => (2, total, word(1), total),
    };
    (0..total).map(move |index| {
        if index < plain {
            return (word(first + index), index < written);
        }
        // SAFETY: as above.
        let [address, kind] = unsafe { *(word(first + index) as *const [usize; 2]) };
        (address, kind != IN)
    })
}
