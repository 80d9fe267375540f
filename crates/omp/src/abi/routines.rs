//! The routines that ask about the team, the machine and the time.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use trimtab_omp_env::{SUPPORTED_ACTIVE_LEVELS, Settings};
use trimtab_pool::{go_home, undisturbed};
use trimtab_sense::machine;

use super::{entry_points, narrow};
use crate::icv::{change_icvs, icvs};
use crate::member::Member;
use crate::nest::Nest;
use crate::process::settings;
use crate::{allocator, message, places};

/// A setting of the whole process, which starts from the environment.
pub struct Global(OnceLock<AtomicU32>, fn(&Settings) -> u32);

impl Global {
    pub fn get(&self) -> &AtomicU32 {
        self.0.get_or_init(|| AtomicU32::new(self.1(settings())))
    }
}

pub static MAX_TEAMS: Global = Global(OnceLock::new(), |settings| settings.num_teams);
pub static TEAMS_THREAD_LIMIT: Global = Global(OnceLock::new(), |settings| settings.teams_thread_limit);

/// With no offload device, the host's number is zero.
const HOST_DEVICE: i32 = 0;

fn processors() -> i32 {
    go_home();
    let now = || undisturbed(|| machine::affinity(0)).ok().map(|cpus| cpus.len() as u32);
    settings().places.is_empty().then(now).flatten().unwrap_or(settings().available_cpus) as i32
}

fn pause() -> i32 {
    let member = Member::current();
    if member.opener().is_some() {
        return -1;
    }
    undisturbed(|| Nest::dismiss(member));
    0
}

fn seconds(read: unsafe extern "C" fn(libc::clockid_t, *mut libc::timespec) -> i32) -> f64 {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: writes one `timespec`.
    unsafe { read(libc::CLOCK_MONOTONIC, &mut time) };
    time.tv_sec as f64 + time.tv_nsec as f64 / 1e9
}

/// Routines with no argument, under their C and Fortran names.
macro_rules! queries {
    ($($name:ident $fortran:ident -> $type:ty = $value:expr;)*) => {$(
        entry_points! {
            fn $name() -> $type { $value }
            fn $fortran() -> $type { $value }
        }
    )*};
}

queries! {
    omp_get_thread_num omp_get_thread_num_ -> i32 = Member::existing().map_or(0, |member| member.index as i32);
    omp_get_num_threads omp_get_num_threads_ -> i32 = Member::existing().map_or(1, |member| member.members.get() as i32);
    omp_get_level omp_get_level_ -> i32 = Member::current().team().setting().level as i32;
    omp_get_active_level omp_get_active_level_ -> i32 = Member::current().team().setting().active_level as i32;
    omp_in_parallel omp_in_parallel_ -> i32 = (Member::current().team().setting().active_level > 0).into();
    omp_in_final omp_in_final_ -> i32 = Member::current().task().is_final.into();
    omp_get_num_procs omp_get_num_procs_ -> i32 = processors();
    omp_get_thread_limit omp_get_thread_limit_ -> i32 = i32::try_from(icvs().thread_limit).ok().filter(|&limit| limit > 0).unwrap_or(i32::MAX);
    omp_get_supported_active_levels omp_get_supported_active_levels_ -> i32 = SUPPORTED_ACTIVE_LEVELS as i32;
    omp_get_cancellation omp_get_cancellation_ -> i32 = settings().cancellation.into();
    omp_get_max_task_priority omp_get_max_task_priority_ -> i32 = settings().max_task_priority;
    omp_get_num_teams omp_get_num_teams_ -> i32 = icvs().num_teams as i32;
    omp_get_team_num omp_get_team_num_ -> i32 = icvs().team_num as i32;
    omp_get_max_teams omp_get_max_teams_ -> i32 = MAX_TEAMS.get().load(Relaxed) as i32;
    omp_get_teams_thread_limit omp_get_teams_thread_limit_ -> i32 = TEAMS_THREAD_LIMIT.get().load(Relaxed) as i32;
    omp_get_num_devices omp_get_num_devices_ -> i32 = 0;
    omp_get_device_num omp_get_device_num_ -> i32 = HOST_DEVICE;
    omp_get_initial_device omp_get_initial_device_ -> i32 = HOST_DEVICE;
    omp_is_initial_device omp_is_initial_device_ -> i32 = 1;
    omp_get_default_device omp_get_default_device_ -> i32 = icvs().default_device;
    omp_get_default_allocator omp_get_default_allocator_ -> usize = icvs().allocator;
    omp_get_proc_bind omp_get_proc_bind_ -> i32 = places::policy(Member::current().team().setting().level) as i32;
    omp_get_num_places omp_get_num_places_ -> i32 = settings().places.len() as i32;
    omp_get_place_num omp_get_place_num_ -> i32 = Member::current().assigned_place().map_or(-1, |(place, _)| place as i32);
    omp_get_partition_num_places omp_get_partition_num_places_ -> i32 = Member::current().assigned_place().map_or(0, |(_, all)| all.len as i32);
    omp_get_wtime omp_get_wtime_ -> f64 = seconds(libc::clock_gettime);
    omp_get_wtick omp_get_wtick_ -> f64 = seconds(libc::clock_getres);
}

/// Routines with one integer, under their C name and their Fortran names for four and eight bytes.
macro_rules! with_integer {
    ($($name:ident $fortran:ident $wide:ident($value:ident) $(-> $type:ty)? $body:block)*) => {$(
        entry_points! {
            fn $name($value: i32) $(-> $type)? $body
            fn $fortran(value: &i32) $(-> $type)? { $name(*value) }
            fn $wide(value: &i64) $(-> $type)? { $name(narrow(value)) }
        }
    )*};
}

with_integer! {
    omp_get_ancestor_thread_num omp_get_ancestor_thread_num_ omp_get_ancestor_thread_num_8_(level) -> i32 {
        Member::current().ancestor(level).map_or(-1, |ancestor| if level == 0 { 0 } else { ancestor.index as i32 })
    }
    omp_get_team_size omp_get_team_size_ omp_get_team_size_8_(level) -> i32 {
        Member::current().ancestor(level).map_or(-1, |ancestor| if level == 0 { 1 } else { ancestor.members.get() as i32 })
    }
    omp_get_place_num_procs omp_get_place_num_procs_ omp_get_place_num_procs_8_(place) -> i32 {
        settings().places.get(place as usize).map_or(0, |cpus| cpus.len() as i32)
    }
    omp_set_default_device omp_set_default_device_ omp_set_default_device_8_(device) {
        change_icvs(|icvs| icvs.default_device = device.max(0));
    }
    omp_set_num_teams omp_set_num_teams_ omp_set_num_teams_8_(teams) {
        if teams >= 0 {
            MAX_TEAMS.get().store(teams as u32, Relaxed);
        }
    }
    omp_set_teams_thread_limit omp_set_teams_thread_limit_ omp_set_teams_thread_limit_8_(limit) {
        if limit >= 0 {
            TEAMS_THREAD_LIMIT.get().store(limit as u32, Relaxed);
        }
    }
    omp_display_env omp_display_env_ omp_display_env_8_(verbose) {
        message::print(settings().display(verbose != 0).as_bytes());
    }
}

entry_points! {
    fn omp_set_default_allocator(handle: usize) {
        change_icvs(|icvs| icvs.allocator = handle.max(allocator::DEFAULT_ALLOCATOR));
    }
    fn omp_set_default_allocator_(handle: &usize) {
        omp_set_default_allocator(*handle);
    }
    fn omp_pause_resource(_kind: i32, device: i32) -> i32 {
        if device == HOST_DEVICE { pause() } else { -1 }
    }
    fn omp_pause_resource_(kind: &i32, device: &i32) -> i32 {
        omp_pause_resource(*kind, *device)
    }
    fn omp_pause_resource_all(_kind: i32) -> i32 {
        pause()
    }
    fn omp_pause_resource_all_(_kind: &i32) -> i32 {
        pause()
    }
}
