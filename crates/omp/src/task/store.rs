//! Memory for tasks. Blocks go back to the member that made them, so a producer does not live in `malloc`.

use std::alloc::{self, Layout};
use std::cell::Cell;
use std::ptr;
use std::sync::atomic::{AtomicPtr, Ordering::*};

use super::Task;
use crate::member::Member;

/// Room for a task and a small argument block.
const BLOCK: Layout = match Layout::from_size_align(320, 64) {
    Ok(layout) => layout,
    Err(_) => unreachable!(),
};

/// Where a task's memory came from.
#[derive(Clone, Copy, Default)]
pub enum Origin {
    /// It is part of a member, or of its creator's stack.
    #[default]
    Elsewhere,
    Member(u32),
    Heap(Layout),
}

struct Free {
    next: *mut Free,
}

#[derive(Default)]
pub struct Store {
    own: Cell<usize>,
    /// Other members push blocks here. The owner takes them all at once, which rules out ABA.
    returned: crossbeam_utils::CachePadded<AtomicPtr<Free>>,
}

fn allocate(layout: Layout) -> *mut u8 {
    // SAFETY: a task is never empty.
    let block = unsafe { alloc::alloc(layout) };
    if block.is_null() { alloc::handle_alloc_error(layout) } else { block }
}

impl Member {
    /// Room for a task and for its data.
    #[inline(always)]
    pub(super) fn allocate_task(&self, size: usize, align: usize) -> (*mut Task, *mut u8, Origin) {
        let align = align.max(1);
        let offset = (size_of::<Task>() + align - 1) & !(align - 1);
        let (block, origin) = if offset + size <= BLOCK.size() && align <= BLOCK.align() {
            (self.store.take(), Origin::Member(self.index))
        } else {
            let layout = Layout::from_size_align(offset + size, align.max(align_of::<Task>()))
                .unwrap_or_else(|_| crate::message::fatal("a task's data is too large"));
            (allocate(layout), Origin::Heap(layout))
        };
        (block.cast(), block.wrapping_add(offset), origin)
    }
}

/// Frees a task that nothing refers to. `by` is the calling member, if it is of the task's team.
#[inline(always)]
pub unsafe fn free(task: *mut Task, by: Option<&Member>) {
    // SAFETY: the task is ours, and its crew lives.
    unsafe {
        let (origin, crew) = ((*task).origin, &*(*task).crew);
        if (*task).node.is_some() || (*task).declared.get_mut().is_some() {
            ptr::drop_in_place(task);
        }
        let block = task.cast::<Free>();
        match (origin, by) {
            (Origin::Member(maker), Some(member)) if member.index == maker => {
                (*block).next = member.store.own.replace(block as usize) as *mut Free;
            }
            (Origin::Member(maker), _) => {
                let _ = crew.member(maker).store.returned.fetch_update(Release, Relaxed, |head| {
                    (*block).next = head;
                    Some(block)
                });
            }
            (Origin::Heap(layout), _) => alloc::dealloc(task.cast(), layout),
            (Origin::Elsewhere, _) => {}
        }
    }
}

impl Store {
    #[inline]
    fn take(&self) -> *mut u8 {
        let mut block = self.own.get() as *mut Free;
        if block.is_null() {
            block = self.returned.swap(ptr::null_mut(), Acquire);
        }
        // SAFETY: a listed block is ours and starts with its link.
        let Some(free) = (unsafe { block.as_ref() }) else { return allocate(BLOCK) };
        self.own.set(free.next as usize);
        block.cast()
    }
}

impl Drop for Store {
    fn drop(&mut self) {
        while self.own.get() != 0 || !self.returned.load(Acquire).is_null() {
            // SAFETY: every listed block was allocated as a `BLOCK`.
            unsafe { alloc::dealloc(self.take(), BLOCK) };
        }
    }
}
