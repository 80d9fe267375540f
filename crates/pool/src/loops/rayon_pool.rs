//! Helpers from the caller's rayon pool. Each order gets a desk of its own, which a rayon task visits once. The order
//! can still be taken back, so the caller never waits for rayon to get round to a task.

use std::marker::PhantomData;
use std::sync::Arc;

use super::Census;
use super::order::obey;
use crate::protocol::desk::Desk;

/// A pool that is too busy to run our tasks gets no more than this many from one thread.
const MOST_WAITING: usize = 1024;

thread_local! {
    /// Each task of this thread's that has not begun holds a copy.
    static WAITING: Arc<()> = Arc::new(());
}

fn waiting() -> usize {
    WAITING.try_with(|token| Arc::strong_count(token) - 1).unwrap_or(MOST_WAITING)
}

/// A desk that an order may be placed at.
pub enum DeskRef<'a> {
    Watched(&'a Desk),
    Fresh(Arc<Desk>),
}

impl<'a> DeskRef<'a> {
    pub fn of(desk: &'a Desk) -> DeskRef<'a> {
        DeskRef::Watched(desk)
    }

    pub fn get(&self) -> &Desk {
        match self {
            DeskRef::Watched(desk) => desk,
            DeskRef::Fresh(desk) => desk,
        }
    }

    pub fn lend_core(&self, _is_done: &dyn Fn() -> bool) {}

    /// Sends for a thread, now that the desk holds an order.
    pub fn announce(&self) {
        let DeskRef::Fresh(desk) = self else { return };
        let (desk, token) = (Arc::clone(desk), WAITING.try_with(Arc::clone));
        rayon_core::spawn(move || {
            drop(token);
            if let Some(word) = desk.take_waiting() {
                // SAFETY: desks hold nothing but orders.
                unsafe { obey(word) };
            }
        });
    }
}

/// Rayon says which thread runs what, so every seat is alike.
pub struct Seats<'a>(PhantomData<&'a Desk>);

impl<'a> Seats<'a> {
    /// # Safety
    /// Nothing is required. It matches our own pool's.
    pub unsafe fn find(_threads: u32) -> Seats<'a> {
        // If the global pool cannot start, this panics before any order is out.
        rayon_core::current_num_threads();
        Seats(PhantomData)
    }

    pub fn desk(&self, _seat: u32) -> Option<DeskRef<'a>> {
        (waiting() < MOST_WAITING).then(|| DeskRef::Fresh(Arc::default()))
    }

    pub fn idle_desk(&self, _seat: u32) -> Option<DeskRef<'a>> {
        None
    }

    pub fn tray(&self) -> Option<DeskRef<'a>> {
        (waiting() < 2).then(|| DeskRef::Fresh(Arc::default()))
    }
}

/// Rayon's threads are not ours to move.
pub struct Post;

impl Post {
    pub fn here(_threads: u32) -> Post {
        Post
    }

    pub fn keep_apart(&self) {}
}

/// The pool's size is rayon's to say.
pub fn set_size(_threads: u32) {}

/// A hint that a launch would not have to wake its first helper. Rayon does not tell.
pub fn is_warm() -> bool {
    false
}

/// The size of the caller's pool.
pub fn census() -> Census {
    Census::Lent { threads: rayon_core::current_num_threads() as u32 }
}
