//! The routines whose settings each bundled copy of libgomp keeps for itself.
//!
//! Each exists once for every domain, and the loader points a module's imports at its own domain's. A return address
//! could not tell who is calling: compilers turn these calls into jumps.

use std::ffi::CStr;

use trimtab_omp_env::{SUPPORTED_ACTIVE_LEVELS, Schedule, ScheduleKind};

use super::narrow;
use crate::icv::{self, change_tunables, tunables};
use crate::loader::domain::{self, Domain};
use crate::member::Member;

const SUPPORTED_LEVELS: u8 = SUPPORTED_ACTIVE_LEVELS as u8;
const MONOTONIC: u32 = 1 << 31;

fn set_threads(domain: Domain, threads: i32) {
    icv::set_threads(domain, threads.max(1) as u32);
}

fn set_dynamic(domain: Domain, dynamic: bool) {
    change_tunables(domain, |tunables| tunables.dynamic = dynamic);
}

fn set_nested(domain: Domain, nested: bool) {
    change_tunables(domain, |all| {
        all.max_active_levels = if nested { SUPPORTED_LEVELS } else { all.max_active_levels.min(1) }
    });
}

fn nested(domain: Domain) -> i32 {
    let levels = u32::from(tunables(domain).max_active_levels);
    (levels > 1 && levels > Member::current().team().setting().active_level).into()
}

fn set_levels(domain: Domain, levels: i32) {
    if levels >= 0 {
        change_tunables(domain, |tunables| tunables.max_active_levels = levels.min(SUPPORTED_LEVELS.into()) as u8);
    }
}

/// The kind and the chunk size. While the choice is ours, programs are told libgomp's default.
fn schedule(domain: Domain) -> (u32, i32) {
    let Schedule { kind, monotonic, chunk } = tunables(domain).schedule.unwrap_or_default();
    (kind as u32 | if monotonic { MONOTONIC } else { 0 }, chunk)
}

fn set_schedule(domain: Domain, code: u32, chunk: i32) {
    let (kind, chunk) = match code & !MONOTONIC {
        1 => (ScheduleKind::Static, chunk.max(0)),
        2 => (ScheduleKind::Dynamic, chunk.max(1)),
        3 => (ScheduleKind::Guided, chunk.max(1)),
        4 => (ScheduleKind::Auto, schedule(domain).1),
        _ => return,
    };
    change_tunables(domain, |tunables| {
        tunables.schedule = Some(Schedule { kind, monotonic: code & MONOTONIC != 0, chunk })
    });
}

macro_rules! per_domain {
    ($domain:ident: $(fn $name:ident($($argument:ident: $type:ty),*) $(-> $result:ty)? $body:block)*) => {
        mod bound {
            use super::*;
            $(pub extern "C" fn $name<const INDEX: usize>($($argument: $type),*) $(-> $result)? {
                let $domain = Domain::at(INDEX);
                $body
            })*
        }

        $(#[unsafe(no_mangle)]
        pub extern "C" fn $name($($argument: $type),*) $(-> $result)? {
            bound::$name::<{ Domain::ANY.index() }>($($argument),*)
        })*

        fn version<const INDEX: usize>(name: &CStr) -> Option<usize> {
            $(if name.to_bytes() == stringify!($name).as_bytes() {
                return Some(bound::$name::<INDEX> as *const () as usize);
            })*
            None
        }
    };
}

per_domain! { domain:
    fn omp_set_num_threads(threads: i32) { set_threads(domain, threads) }
    fn omp_set_num_threads_(threads: &i32) { set_threads(domain, *threads) }
    fn omp_set_num_threads_8_(threads: &i64) { set_threads(domain, narrow(threads)) }
    fn omp_get_max_threads() -> i32 { tunables(domain).threads as i32 }
    fn omp_get_max_threads_() -> i32 { tunables(domain).threads as i32 }
    fn omp_set_dynamic(dynamic: i32) { set_dynamic(domain, dynamic != 0) }
    fn omp_set_dynamic_(dynamic: &i32) { set_dynamic(domain, *dynamic != 0) }
    fn omp_set_dynamic_8_(dynamic: &i64) { set_dynamic(domain, *dynamic != 0) }
    fn omp_get_dynamic() -> i32 { tunables(domain).dynamic.into() }
    fn omp_get_dynamic_() -> i32 { tunables(domain).dynamic.into() }
    fn omp_set_nested(on: i32) { set_nested(domain, on != 0) }
    fn omp_set_nested_(on: &i32) { set_nested(domain, *on != 0) }
    fn omp_set_nested_8_(on: &i64) { set_nested(domain, *on != 0) }
    fn omp_get_nested() -> i32 { nested(domain) }
    fn omp_get_nested_() -> i32 { nested(domain) }
    fn omp_set_max_active_levels(levels: i32) { set_levels(domain, levels) }
    fn omp_set_max_active_levels_(levels: &i32) { set_levels(domain, *levels) }
    fn omp_set_max_active_levels_8_(levels: &i64) { set_levels(domain, narrow(levels)) }
    fn omp_get_max_active_levels() -> i32 { tunables(domain).max_active_levels.into() }
    fn omp_get_max_active_levels_() -> i32 { tunables(domain).max_active_levels.into() }
    fn omp_set_schedule(kind: u32, chunk: i32) { set_schedule(domain, kind, chunk) }
    fn omp_set_schedule_(kind: &u32, chunk: &i32) { set_schedule(domain, *kind, *chunk) }
    fn omp_set_schedule_8_(kind: &u32, chunk: &i64) { set_schedule(domain, *kind, narrow(chunk)) }
    fn omp_get_schedule(kind: &mut u32, chunk: &mut i32) { (*kind, *chunk) = schedule(domain) }
    // The Fortran module has no name for the monotonic bit.
    fn omp_get_schedule_(kind: &mut u32, chunk: &mut i32) { (*kind, *chunk) = (schedule(domain).0 & !MONOTONIC, schedule(domain).1) }
    fn omp_get_schedule_8_(kind: &mut u32, chunk: &mut i64) { (*kind, *chunk) = (schedule(domain).0 & !MONOTONIC, schedule(domain).1.into()) }
}

/// The address of `domain`'s own version of a routine, if the routine has such versions.
pub fn version_for(domain: Domain, name: &CStr) -> Option<usize> {
    macro_rules! versions {
        ($($index:literal)*) => { [$(version::<$index>),*] };
    }
    const VERSIONS: [fn(&CStr) -> Option<usize>; domain::COUNT] = versions!(0 1 2 3 4 5 6 7 8 9 10 11);
    VERSIONS[domain.index()](name)
}
