//! Where one thread receives orders. An order is a word, and whoever placed it can take it back until it is accepted.

use std::sync::OnceLock;

use crate::sync::{self, AtomicUsize, Ordering::*, Thread};

/// The owner has nothing to do.
const IDLE: usize = 1;
/// With `IDLE`: the owner is parked, or about to be. Whoever clears it must unpark the owner.
const ASLEEP: usize = 2;
/// No more orders will come.
const CLOSED: usize = 4;
/// Every order is at least this.
pub const LEAST_ORDER: usize = 8;

/// Only the owner accepts orders. Any thread may place one.
#[derive(Default)]
pub struct Desk {
    /// Zero while the owner is busy; otherwise flags, or an order that found the owner idle.
    front: AtomicUsize,
    /// Zero, or one order that waits for the owner to be free.
    tray: AtomicUsize,
    /// Set before the owner first sleeps.
    owner: OnceLock<Thread>,
}

/// Where an order was placed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spot {
    Front,
    Tray,
}

impl Desk {
    /// A hint that an order would be accepted at once.
    #[inline]
    pub fn is_idle(&self) -> bool {
        self.front.load(Relaxed) & IDLE != 0
    }

    /// A hint that the owner is not using a core.
    #[inline]
    pub fn is_asleep(&self) -> bool {
        self.front.load(Relaxed) == IDLE | ASLEEP
    }

    /// A hint that an order could wait here.
    #[inline]
    pub fn has_room(&self) -> bool {
        self.tray.load(Relaxed) == 0
    }

    /// Hands `order` to the owner, or leaves it for when the owner is free, unless another is waiting already.
    #[inline]
    pub fn place(&self, order: usize) -> Option<Spot> {
        // A guess takes the cache line once, where a look would take it twice.
        let mut seen = IDLE;
        while seen & IDLE != 0 {
            match self.front.compare_exchange(seen, order, AcqRel, Relaxed) {
                Ok(_) => {
                    self.rouse(seen);
                    return Some(Spot::Front);
                }
                Err(now) => seen = now,
            }
        }
        self.tray.compare_exchange(0, order, SeqCst, Relaxed).ok()?;
        sync::store_load_order();
        if self.front.load(SeqCst) == IDLE | ASLEEP
            && let Ok(seen) = self.front.compare_exchange(IDLE | ASLEEP, IDLE, AcqRel, Relaxed)
        {
            self.rouse(seen);
        }
        Some(Spot::Tray)
    }

    #[inline]
    fn rouse(&self, seen: usize) {
        if seen & ASLEEP != 0
            && let Some(owner) = self.owner.get()
        {
            owner.unpark();
        }
    }

    /// Takes `order` back, unless the owner has accepted it.
    #[inline]
    pub fn retract(&self, order: usize, spot: Spot) -> bool {
        let (word, empty) = match spot {
            Spot::Front => (&self.front, IDLE),
            Spot::Tray => (&self.tray, 0),
        };
        // The look leaves the owner its cache line in the usual case.
        word.load(Relaxed) == order && word.compare_exchange(order, empty, Relaxed, Relaxed).is_ok()
    }

    /// Says that the owner is free, ahead of its next look.
    #[inline]
    pub fn open(&self) {
        let _ = self.front.compare_exchange(0, IDLE, Relaxed, Relaxed);
    }

    /// Whether the desk is closed. If so, all that the closer did before is visible.
    #[inline]
    pub fn is_closed(&self) -> bool {
        self.front.load(Acquire) == CLOSED
    }

    /// Ends the owner's wait.
    ///
    /// # Safety
    /// `desk` is valid and holds no order. Its owner may free it as soon as it is closed.
    #[inline]
    pub unsafe fn close(desk: *const Desk) {
        let mut seen = 0;
        loop {
            // SAFETY: it is still open.
            let (front, owner) = unsafe { (&(*desk).front, &(*desk).owner) };
            let sleeper = if seen & ASLEEP != 0 { owner.get().cloned() } else { None };
            match front.compare_exchange(seen, CLOSED, AcqRel, Acquire) {
                Ok(_) => return sleeper.iter().for_each(Thread::unpark),
                Err(now) => seen = now,
            }
        }
    }

    /// The owner, while busy, accepts the order in the tray.
    #[inline]
    pub fn take_waiting(&self) -> Option<usize> {
        (!self.has_room()).then(|| self.tray.swap(0, Acquire)).filter(|&order| order != 0)
    }

    /// The owner waits for an order, or for the desk to be closed. `stay_awake` polls its argument for as long as it
    /// likes, and says whether that came true.
    #[inline]
    pub fn accept(&self, stay_awake: impl Fn(&dyn Fn() -> bool) -> bool) -> Option<usize> {
        loop {
            match self.front.load(Acquire) {
                CLOSED => return None,
                0 => match self.take_waiting() {
                    None => self.open(),
                    order => return order,
                },
                IDLE if !self.has_room() => _ = self.front.compare_exchange(IDLE, 0, Relaxed, Relaxed),
                IDLE => {
                    if !stay_awake(&|| self.front.load(Relaxed) != IDLE || !self.has_room()) {
                        self.sleep();
                    }
                }
                order => {
                    debug_assert!(order >= LEAST_ORDER);
                    if self.front.compare_exchange(order, 0, Acquire, Relaxed).is_ok() {
                        return Some(order);
                    }
                }
            }
        }
    }

    #[cold]
    fn sleep(&self) {
        if self.owner.get().is_none() {
            // A thread that is ending may have no handle left, and then stays awake.
            let Ok(owner) = std::panic::catch_unwind(sync::current) else { return };
            let _ = self.owner.set(owner);
        }
        if self.front.compare_exchange(IDLE, IDLE | ASLEEP, SeqCst, Relaxed).is_err() {
            return;
        }
        sync::store_load_order();
        if self.tray.load(SeqCst) != 0 {
            let _ = self.front.compare_exchange(IDLE | ASLEEP, IDLE, Relaxed, Relaxed);
        }
        while self.is_asleep() {
            sync::park();
        }
    }
}
