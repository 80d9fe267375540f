//! What a dry run tells of a launch beforehand: its size, and which members have nothing to do.

use std::ffi::c_void;

use trimtab_pool::{keeping_errno, undisturbed};
use trimtab_sense::code::{DryRun, Query};

use crate::abi::routines::{omp_get_num_threads, omp_get_num_threads_, omp_get_thread_num, omp_get_thread_num_};
use crate::loader::{self, relay};
use crate::process::settings;
use crate::team::Setting;

/// After each dry run that finds nobody, twice as many launches go without one, up to this many.
const LONGEST_PAUSE: u32 = 256;

#[derive(Default)]
pub struct Preview {
    dry_run: Option<Box<DryRun>>,
    pause: u32,
    countdown: u32,
}

impl Preview {
    fn dry_run(&mut self, body: usize) -> &mut DryRun {
        self.dry_run.get_or_insert_with(|| Box::new(DryRun::new(body, loader::snapshot(), query)))
    }

    /// The iterations of the first loop in `body`.
    ///
    /// # Safety
    /// The program is about to run `body` on `data`.
    pub unsafe fn iterations(&mut self, body: usize, data: *mut c_void, members: u32) -> Option<u64> {
        // SAFETY: passed on from the caller. A dry run may allocate, but does no floating-point arithmetic.
        keeping_errno(|| unsafe { self.dry_run(body).iterations(data as usize, members) })
    }

    /// How many of the last members would return from `body` without any effect, so that their threads can be left
    /// asleep. A static loop with fewer iterations than members has such members.
    ///
    /// # Safety
    /// The program is about to run `body` on `data`.
    #[inline]
    pub unsafe fn idle_members(&mut self, body: usize, data: *mut c_void, members: u32, setting: &Setting) -> u32 {
        if self.countdown > 0 {
            self.countdown -= 1;
            return 0;
        }
        // Members that are bound, or that may be cancelled, do more than run the body.
        let mut idle = 0;
        if setting.seating.is_none() && !settings().cancellation {
            idle = undisturbed(|| {
                let dry_run = self.dry_run(body);
                // SAFETY: passed on from the caller.
                (1..members)
                    .rev()
                    .take_while(|&member| unsafe { dry_run.is_idle(data as usize, member, members) })
                    .count()
            });
        }
        self.countdown = if idle > 0 { 0 } else { self.pause };
        self.pause = if idle > 0 { 0 } else { (2 * self.pause).clamp(1, LONGEST_PAUSE) };
        idle as u32
    }
}

fn query(address: usize) -> Option<Query> {
    let address = relay::target_of(address).unwrap_or(address);
    let is_one_of =
        |functions: [unsafe extern "C" fn() -> i32; 2]| functions.iter().any(|&function| function as usize == address);
    match () {
        _ if is_one_of([omp_get_num_threads, omp_get_num_threads_]) => Some(Query::TeamSize),
        _ if is_one_of([omp_get_thread_num, omp_get_thread_num_]) => Some(Query::MemberNumber),
        _ => None,
    }
}
