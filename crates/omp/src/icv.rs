//! Internal control variables.
//!
//! Wheels bundle several copies of libgomp, and each copy has settings of its own. A *domain* stands for one copy.

use std::cell::Cell;

use trimtab_omp_env::Schedule;

use crate::loader::domain::{self, Domain};
use crate::member::Member;
use crate::process::settings;

/// The settings that decide how a domain's regions run.
#[derive(Clone, Copy, PartialEq)]
pub struct Tunables {
    pub threads: u32,
    /// `None` leaves `schedule(runtime)` to us.
    pub schedule: Option<Schedule>,
    pub dynamic: bool,
    pub max_active_levels: u8,
}

/// One task's data environment.
#[derive(Clone, Copy, PartialEq)]
pub struct Icvs {
    /// Whose `tunables` these are. Other domains, and all outside any region, have theirs in the thread.
    pub domain: Option<Domain>,
    pub tunables: Tunables,
    /// Zero for no limit.
    pub thread_limit: u32,
    pub default_device: i32,
    pub allocator: usize,
    pub team_num: u32,
    pub num_teams: u32,
}

impl Tunables {
    fn initial() -> Tunables {
        let settings = settings();
        Tunables {
            threads: settings.num_threads.first().copied().unwrap_or(settings.available_cpus),
            schedule: settings.schedule,
            dynamic: settings.dynamic,
            max_active_levels: settings.max_active_levels as u8,
        }
    }
}

impl Icvs {
    pub fn initial() -> Icvs {
        let settings = settings();
        Icvs {
            domain: None,
            tunables: Tunables::initial(),
            thread_limit: settings.thread_limit.unwrap_or(0),
            default_device: settings.default_device,
            allocator: settings.allocator,
            team_num: 0,
            num_teams: 1,
        }
    }
}

thread_local! {
    static OUTERMOST: [Cell<Option<Tunables>>; domain::COUNT] = const { [const { Cell::new(None) }; domain::COUNT] };
}

/// Never inlined: the caller may have been on another thread a moment ago.
#[inline(never)]
fn outermost(domain: Domain) -> Tunables {
    let mut tunables = OUTERMOST.with(|all| all[domain.index()].get()).unwrap_or_else(|| {
        let initial = Tunables::initial();
        OUTERMOST.with(|all| all[domain.index()].set(Some(initial)));
        initial
    });
    // The displaced copy keeps the team size, because tools such as threadpoolctl call it directly.
    tunables.threads = domain.max_threads().unwrap_or(tunables.threads).min(domain::thread_cap());
    tunables
}

#[inline(never)]
fn change_outermost(domain: Domain, change: &impl Fn(&mut Tunables)) {
    let before = outermost(domain);
    let mut after = before;
    change(&mut after);
    OUTERMOST.with(|all| all[domain.index()].set(Some(after)));
    domain.set_max_threads(after.threads);
    if (Tunables { threads: before.threads, ..after }) != before {
        domain.mark_used();
    }
    if after != before {
        Member::current().note_setting_change();
    }
}

fn applies(icvs: &Icvs, domain: Domain) -> bool {
    icvs.domain.is_some_and(|own| own == domain || domain == Domain::ANY)
}

/// What `domain` sees from a task with `icvs`.
#[inline]
pub fn tunables_in(icvs: &Icvs, domain: Domain) -> Tunables {
    if applies(icvs, domain) {
        return icvs.tunables;
    }
    trimtab_pool::go_home();
    outermost(domain)
}

pub fn tunables(domain: Domain) -> Tunables {
    tunables_in(&Member::current().task().icvs.get(), domain)
}

/// A caller of no known domain, such as `ctypes`, speaks for them all.
pub fn change_tunables(domain: Domain, change: impl Fn(&mut Tunables)) {
    if applies(&Member::current().task().icvs.get(), domain) {
        return change_icvs(|icvs| change(&mut icvs.tunables));
    }
    trimtab_pool::go_home();
    Domain::all()
        .filter(|&each| each == domain || domain == Domain::ANY)
        .for_each(|each| change_outermost(each, &change));
}

pub fn icvs() -> Icvs {
    Member::current().task().icvs.get()
}

pub fn change_icvs(change: impl FnOnce(&mut Icvs)) {
    let cell = &Member::current().task().icvs;
    let mut icvs = cell.get();
    change(&mut icvs);
    cell.set(icvs);
    if icvs.domain.is_none() {
        Member::current().note_setting_change();
    }
}
