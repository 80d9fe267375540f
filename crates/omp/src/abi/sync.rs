//! Barriers, `single`, `critical`, locks and cancellation.

use std::ffi::c_void;
use std::ptr;
use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering::Relaxed};

use crossbeam_utils::CachePadded;
use trimtab_pool::Lock;

use super::entry_points;
use crate::member::Member;
use crate::process::settings;

static CRITICAL: CachePadded<Lock> = CachePadded::new(Lock::new());
static ATOMIC: CachePadded<Lock> = CachePadded::new(Lock::new());

#[inline]
fn acquire(lock: &Lock) {
    if !lock.try_acquire() {
        Member::current().crew().contend(lock);
    }
}

/// `omp_nest_lock_t`. Only the owner writes `depth` and `owner`.
#[derive(Default)]
#[repr(C)]
pub struct NestLock {
    lock: Lock,
    depth: AtomicU32,
    /// The task that holds the lock.
    owner: AtomicUsize,
}

impl NestLock {
    /// Returns the new depth, or zero if `take` did not get the lock.
    fn enter(&self, take: impl FnOnce(&Lock) -> bool) -> u32 {
        let task = Member::current().running.get() as usize;
        if self.owner.load(Relaxed) != task && !take(&self.lock) {
            return 0;
        }
        self.owner.store(task, Relaxed);
        self.depth.store(self.depth.load(Relaxed) + 1, Relaxed);
        self.depth.load(Relaxed)
    }
}

// The kinds of construct that can be cancelled.
const LOOP: i32 = 2;
const SECTIONS: i32 = 4;
const TASKGROUP: i32 = 8;

entry_points! {
    fn GOMP_barrier() {
        if let Some(member) = Member::existing() {
            member.barrier();
        }
    }
    fn GOMP_barrier_cancel() -> bool {
        GOMP_barrier();
        Member::current().team().is_cancelled()
    }
    fn GOMP_cancellation_point(kind: i32) -> bool {
        let member = Member::current();
        settings().cancellation && match kind {
            LOOP | SECTIONS => member.team().cancel.workshare.load(Relaxed) == member.crew().phase(),
            TASKGROUP if member.task().group_is_cancelled() => true,
            _ => member.team().is_cancelled(),
        }
    }
    fn GOMP_cancel(kind: i32, condition: bool) -> bool {
        if !settings().cancellation || !condition {
            return GOMP_cancellation_point(kind);
        }
        let member = Member::current();
        match kind {
            LOOP | SECTIONS => member.team().cancel.workshare.store(member.crew().phase(), Relaxed),
            TASKGROUP => member.task().cancel_group(),
            _ => member.team().cancel.region.store(1, Relaxed),
        }
        true
    }

    fn GOMP_single_start() -> bool {
        Member::existing().is_none_or(Member::wins_single)
    }
    fn GOMP_single_copy_start() -> *mut c_void {
        let member = Member::current();
        if member.wins_single() {
            return ptr::null_mut();
        }
        member.barrier();
        member.team().copied.load(Relaxed)
    }
    fn GOMP_single_copy_end(data: *mut c_void) {
        let member = Member::current();
        member.team().copied.store(data, Relaxed);
        member.barrier();
    }

    fn GOMP_critical_start() {
        acquire(&CRITICAL);
    }
    fn GOMP_critical_end() {
        CRITICAL.release();
    }
    fn GOMP_atomic_start() {
        acquire(&ATOMIC);
    }
    fn GOMP_atomic_end() {
        ATOMIC.release();
    }
    // The compiler gives each name a zeroed word.
    fn GOMP_critical_name_start(lock: &Lock) {
        acquire(lock);
    }
    fn GOMP_critical_name_end(lock: &Lock) {
        lock.release();
    }
}

/// A Fortran simple lock is the C one, passed by reference just the same.
macro_rules! simple_locks {
    ($($init:ident $hinted:ident $destroy:ident $set:ident $unset:ident $test:ident;)*) => {$(
        entry_points! {
            fn $init(lock: *mut Lock) {
                lock.write(Lock::new());
            }
            fn $hinted(lock: *mut Lock) {
                $init(lock);
            }
            fn $destroy(_lock: *mut Lock) {}
            fn $set(lock: &Lock) {
                acquire(lock);
            }
            fn $unset(lock: &Lock) {
                lock.release();
            }
            fn $test(lock: &Lock) -> i32 {
                lock.try_acquire().into()
            }
        }
    )*};
}

simple_locks! {
    omp_init_lock omp_init_lock_with_hint omp_destroy_lock omp_set_lock omp_unset_lock omp_test_lock;
    omp_init_lock_ omp_init_lock_with_hint_ omp_destroy_lock_ omp_set_lock_ omp_unset_lock_ omp_test_lock_;
}

entry_points! {
    fn omp_init_nest_lock(lock: *mut NestLock) {
        lock.write(NestLock::default());
    }
    fn omp_init_nest_lock_with_hint(lock: *mut NestLock) {
        omp_init_nest_lock(lock);
    }
    fn omp_destroy_nest_lock(_lock: *mut NestLock) {}
    fn omp_set_nest_lock(lock: &NestLock) {
        lock.enter(|lock| {
            acquire(lock);
            true
        });
    }
    fn omp_test_nest_lock(lock: &NestLock) -> i32 {
        lock.enter(Lock::try_acquire) as i32
    }
    fn omp_unset_nest_lock(lock: &NestLock) {
        let depth = lock.depth.load(Relaxed).saturating_sub(1);
        lock.depth.store(depth, Relaxed);
        if depth == 0 {
            lock.owner.store(0, Relaxed);
            lock.lock.release();
        }
    }

    // A Fortran nest lock has eight bytes, which hold a pointer to the real one.
    fn omp_init_nest_lock_(lock: *mut *mut NestLock) {
        lock.write(Box::into_raw(Box::default()));
    }
    fn omp_init_nest_lock_with_hint_(lock: *mut *mut NestLock) {
        omp_init_nest_lock_(lock);
    }
    fn omp_destroy_nest_lock_(lock: &mut Option<Box<NestLock>>) {
        *lock = None;
    }
    fn omp_set_nest_lock_(lock: &&NestLock) {
        omp_set_nest_lock(lock);
    }
    fn omp_test_nest_lock_(lock: &&NestLock) -> i32 {
        omp_test_nest_lock(lock)
    }
    fn omp_unset_nest_lock_(lock: &&NestLock) {
        omp_unset_nest_lock(lock);
    }
}
