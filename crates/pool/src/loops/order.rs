//! A piece of a loop on its way to another thread, and the wait for it.

use std::cell::Cell;
use std::ops::Range;
use std::ptr;

use crossbeam_utils::CachePadded;

use super::job::Job;
use crate::protocol::desk::{Desk, LEAST_ORDER};
use crate::wait::{Patience, SharedPatience};

/// It lives on the stack of the thread that places it, which takes it back or waits for it before going on.
#[repr(C, align(64))]
pub struct Order<'a> {
    pub job: &'a Job<'a>,
    pub range: Range<usize>,
    /// The seats that the helper is to share it with, beginning with its own.
    pub seats: Range<u32>,
    /// The placer waits here, and meanwhile accepts parts of this same work from the helper, who closes it at the end.
    pub desk: Desk,
}

const _: () = assert!(align_of::<Order>() >= LEAST_ORDER);

/// An order that this thread is running, and those below it on its stack.
struct Serving {
    order: *const Order<'static>,
    outer: *const Serving,
}

thread_local! {
    static SERVING: Cell<*const Serving> = const { Cell::new(ptr::null()) };
}

static PATIENCE: CachePadded<SharedPatience> = CachePadded::new(SharedPatience::new());

/// Sets how idle workers, and threads that wait for one, stay awake.
#[inline]
pub fn set_patience(patience: Patience) {
    PATIENCE.set(patience);
}

/// Polls `ready` for as long as patience lasts, and says whether it came true.
#[inline]
pub fn stay_awake(ready: &dyn Fn() -> bool) -> bool {
    PATIENCE.poll(ready)
}

/// The latest few orders that this thread is running, innermost first.
///
/// # Safety
/// They are valid only until the caller returns.
#[inline]
pub unsafe fn patrons<'a>() -> impl Iterator<Item = &'a Order<'a>> {
    // SAFETY: each link is in a frame of `obey` further up this stack, and its order is open until that frame ends.
    unsafe {
        let links = std::iter::successors(SERVING.get().as_ref(), |link| link.outer.as_ref());
        links.take(4).map(|link| &*link.order.cast())
    }
}

impl Order<'_> {
    #[inline]
    pub fn word(&self) -> usize {
        ptr::from_ref(self).expose_provenance()
    }
}

/// Runs the orders that come to `desk`, which is this thread's, until it is closed.
pub fn serve(desk: &Desk, before_sleep: impl Fn(&dyn Fn() -> bool)) {
    let wait = |ready: &dyn Fn() -> bool| {
        stay_awake(ready) || {
            before_sleep(ready);
            ready()
        }
    };
    while let Some(word) = desk.accept(wait) {
        // SAFETY: desks hold nothing but orders.
        unsafe { obey(word) };
    }
}

/// # Safety
/// `word` is an order that this thread has accepted.
pub unsafe fn obey(word: usize) {
    let order = ptr::with_exposed_provenance::<Order>(word);
    let serving = Serving { order: order.cast(), outer: SERVING.get() };
    SERVING.set(&serving);
    // SAFETY: an accepted order lives until it is closed. `work` does not unwind, and leaves no order of its own.
    unsafe {
        (*order).job.work((*order).range.clone(), (*order).seats.clone());
        SERVING.set(serving.outer);
        Desk::close(&raw const (*order).desk);
    }
}
