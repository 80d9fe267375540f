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

/// One thread's settings for one domain, outside that domain's regions.
#[derive(Clone, Copy)]
struct Outermost {
    tunables: Tunables,
    /// A team size that was set for all domains. It hides the displaced copy's, for as long as that is still `hidden`.
    imposed: Option<Imposed>,
}

#[derive(Clone, Copy)]
struct Imposed {
    threads: u32,
    hidden: u32,
}

thread_local! {
    static OUTERMOST: [Cell<Option<Outermost>>; domain::COUNT] = const { [const { Cell::new(None) }; domain::COUNT] };
}

/// Never inlined: the caller may have been on another thread a moment ago.
#[inline(never)]
fn with_outermost<R>(domain: Domain, action: impl FnOnce(&mut Outermost) -> R) -> R {
    OUTERMOST.with(|all| {
        let cell = &all[domain.index()];
        let mut own = cell.get().unwrap_or_else(|| Outermost { tunables: Tunables::initial(), imposed: None });
        // The displaced copy keeps the team size, because tools such as threadpoolctl call it directly.
        own.tunables.threads = domain.max_threads().unwrap_or(own.tunables.threads);
        own.imposed = own.imposed.filter(|imposed| imposed.hidden == own.tunables.threads);
        let result = action(&mut own);
        cell.set(Some(own));
        result
    })
}

fn outermost(domain: Domain) -> Tunables {
    with_outermost(domain, |own| {
        let threads = own.imposed.map_or(own.tunables.threads, |imposed| imposed.threads);
        Tunables { threads: threads.min(domain::thread_cap()), ..own.tunables }
    })
}

/// Sets the default team size.
///
/// A caller of no known domain, such as threadpoolctl, sets it for them all. That tool later writes back what it read
/// from each library, in any order, so setting the first value again only lifts what was imposed.
pub fn set_threads(domain: Domain, threads: u32) {
    if applies(&icvs(), domain) {
        return change_icvs(|icvs| icvs.tunables.threads = threads);
    }
    trimtab_pool::go_home();
    let before = outermost(domain).threads;
    with_outermost(domain, |own| (own.tunables.threads, own.imposed) = (threads, None));
    domain.set_max_threads(threads);
    if threads == before {
        return;
    }
    for other in Domain::all().filter(|&other| domain == Domain::ANY && other != domain) {
        let is_limit = threads != Tunables::initial().threads;
        with_outermost(other, |own| {
            own.imposed = is_limit.then_some(Imposed { threads, hidden: own.tunables.threads })
        });
    }
    Member::current().note_setting_change();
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

/// Changes any setting but the team size. A caller of no known domain, such as `ctypes`, speaks for them all.
pub fn change_tunables(domain: Domain, change: impl Fn(&mut Tunables)) {
    if applies(&icvs(), domain) {
        return change_icvs(|icvs| change(&mut icvs.tunables));
    }
    trimtab_pool::go_home();
    for each in Domain::all().filter(|&each| each == domain || domain == Domain::ANY) {
        with_outermost(each, |own| change(&mut own.tunables));
        each.mark_used();
    }
    Member::current().note_setting_change();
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
