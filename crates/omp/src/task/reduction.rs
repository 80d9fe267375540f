//! Task reductions. The compiler describes them in an array of words, and combines the private copies itself.
//!
//! | Word | From the compiler | From us |
//! | --- | --- | --- |
//! | 0 | the number of variables | |
//! | 1 | bytes for each member | |
//! | 2 | their alignment | the address of member 0's copies |
//! | 5 | | the enclosing array |
//! | 6 | | the `Copies` |
//! | 7 + 3i, 8 + 3i | variable i's address, and its offset in a member's copies | |

use std::alloc::{self, Layout};
use std::ffi::c_void;
use std::ptr;
use std::sync::atomic::{AtomicU32, Ordering::AcqRel};

use super::Group;
use crate::member::Member;
use crate::message::fatal;

/// Every member's private copies, zeroed.
struct Copies {
    base: *mut u8,
    layout: Layout,
    /// How many arrays refer to them.
    users: AtomicU32,
}

/// Allocates the copies that `list` describes, for `users` arrays like it.
pub unsafe fn allocate(list: *const usize, members: u32, users: u32) -> usize {
    // SAFETY: the caller vouches for the array.
    let (size, align) = unsafe { (*list.add(1), *list.add(2)) };
    let layout = Layout::from_size_align(size.saturating_mul(members as usize).max(1), align).ok();
    // SAFETY: the size is not zero.
    let found =
        layout.map(|layout| (unsafe { alloc::alloc_zeroed(layout) }, layout)).filter(|(base, _)| !base.is_null());
    let (base, layout) = found.unwrap_or_else(|| fatal("out of memory for a task reduction"));
    Box::into_raw(Box::new(Copies { base, layout, users: AtomicU32::new(users) })) as usize
}

unsafe fn attach(list: *mut usize, copies: usize, group: &Group) {
    // SAFETY: the caller vouches for both.
    unsafe {
        *list.add(2) = (*(copies as *const Copies)).base as usize;
        *list.add(5) = group.reductions.replace(list) as usize;
        *list.add(6) = copies;
    }
}

/// Tells the compiler's code that there is nothing to combine or unregister.
pub unsafe fn mark_unused(list: *mut usize) {
    // SAFETY: the caller vouches for the array.
    unsafe { *list.add(2) = 0 };
}

/// The group that a region's members start in.
pub unsafe fn for_region(list: *mut usize, members: u32) -> *const Group {
    let group = Group::new(ptr::null(), ptr::null(), true);
    // SAFETY: the caller vouches for the array.
    unsafe { attach(list, allocate(list, members, 1), &*group) };
    group
}

pub unsafe fn unregister(list: *const usize) {
    // SAFETY: the array was registered, and gives up its share once.
    unsafe {
        let copies = *list.add(6) as *mut Copies;
        if (*copies).users.fetch_sub(1, AcqRel) == 1 {
            let copies = Box::from_raw(copies);
            alloc::dealloc(copies.base, copies.layout);
        }
    }
}

impl Member {
    /// Adds reductions to the taskgroup that has just begun.
    pub unsafe fn register_reductions(&self, list: *mut usize) {
        // SAFETY: the caller vouches for the array and the group.
        unsafe { attach(list, allocate(list, self.members.get(), 1), &*self.task().group.get()) };
    }

    /// Begins the taskgroup that a worksharing construct's reductions imply.
    pub unsafe fn join_reductions(&self, list: *mut usize) {
        self.begin_group(true);
        // SAFETY: the first member allocated the copies from an array like this one.
        unsafe { attach(list, self.workshare().reductions, &*self.task().group.get()) };
    }

    pub unsafe fn leave_reductions(&self) {
        // SAFETY: `join_reductions` began the group.
        unsafe {
            let list = (*self.task().group.get()).reductions.get();
            self.end_group();
            unregister(list);
        }
    }

    /// For a variable, or any member's copy of it: this member's copy, and the variable.
    pub unsafe fn private_copy(&self, address: usize) -> (*mut c_void, *mut c_void) {
        let innermost = self.task().groups().next().map(|group| group.reductions.get().cast_const());
        // SAFETY: every array in the chain belongs to a construct that encloses this task.
        let word = |list: *const usize, index: usize| unsafe { *list.add(index) };
        let lists = std::iter::successors(innermost, |&list| Some(word(list, 5) as *const usize));
        let found = lists.take_while(|list| !list.is_null()).find_map(|list| {
            let (size, base) = (word(list, 1), word(list, 2));
            let mut variables = (0..word(list, 0)).map(|index| (word(list, 7 + 3 * index), word(list, 8 + 3 * index)));
            let (original, offset) = if (base..base + size * self.members.get() as usize).contains(&address) {
                let offset = (address - base) % size;
                variables.find(|variable| variable.1 == offset).unwrap_or((0, offset))
            } else {
                variables.find(|variable| variable.0 == address)?
            };
            Some(((base + size * self.index as usize + offset) as *mut c_void, original as *mut c_void))
        });
        found.unwrap_or_else(|| fatal("an in_reduction variable has no enclosing task reduction"))
    }
}
