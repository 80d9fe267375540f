//! Forming a team: its size, its setting and its threads.

use std::ptr;
use std::sync::atomic::Ordering::Relaxed;

use trimtab_pool::{go_home, keeping_errno, undisturbed};

use super::{Nest, Request};
use crate::icv::{self, Icvs, Tunables};
use crate::loader::domain::{self, Domain};
use crate::member::Member;
use crate::message::say;
use crate::process::settings;
use crate::proof::Code;
use crate::task::reduction;
use crate::team::Setting;

/// Everything that the team of a plain outermost region depends on. Most launches ask for what the last one did.
#[derive(Clone, Copy, PartialEq)]
pub struct Asked {
    domain: Domain,
    default_threads: Option<u32>,
    clauses: (u32, u32),
    changes: u64,
}

impl Asked {
    #[inline]
    pub fn of(parent: &Member, code: &Code, request: &Request) -> Option<Asked> {
        (parent.task().icvs.get().domain.is_none() && request.reductions.is_null()).then(|| Asked {
            domain: code.domain,
            default_threads: code.domain.max_threads(),
            clauses: (request.threads, request.flags),
            changes: parent.setting_changes.load(Relaxed),
        })
    }
}

impl Nest {
    /// Posts the setting of a region with these `num_threads` and `proc_bind` clauses, and returns its team's size.
    ///
    /// # Safety
    /// The caller is `parent`, about to open the region. `reductions` is null or the program's description.
    #[inline(never)]
    pub(super) unsafe fn form(
        &mut self,
        parent: &Member,
        code: &Code,
        asked: Option<Asked>,
        (threads, flags): (u32, u32),
        reductions: *mut usize,
    ) -> u32 {
        let mut setting = inherit(parent, code);
        let mut members = team_size(&setting, threads);
        if members > 1 || !code.info.is_carriable() {
            go_home();
        }
        if setting.icvs.thread_limit != 0 {
            members = self.count_threads(&mut setting, members);
        }
        if members > self.crew.staffed() {
            members = keeping_errno(|| self.hire(code, members));
        }
        setting.seating = parent.seating_for(flags, setting.level);
        setting.level += 1;
        setting.active_level += u32::from(members > 1);
        if let Some(&threads) = settings().num_threads.get(setting.level as usize) {
            setting.icvs.tunables.threads = threads;
        }
        // SAFETY: passed on from the caller.
        unsafe {
            if !reductions.is_null() {
                setting.group = reduction::for_region(reductions, members);
            }
            self.crew.work.post_setting(&setting);
        }
        self.formed = asked
            .filter(|_| setting.icvs.thread_limit == 0 && !self.short_of_threads && parent.host().is_none())
            .zip(Some(members));
        members
    }

    /// Takes as many of the wanted threads as the limit leaves.
    #[cold]
    fn count_threads(&mut self, setting: &mut Setting, wanted: u32) -> u32 {
        if setting.contention_group.is_null() {
            setting.contention_group = &*self.crew.work;
        }
        // The group's first thread is not counted.
        let limit = setting.icvs.thread_limit - 1;
        let more = |busy: u32| (wanted - 1).min(limit.saturating_sub(busy));
        // SAFETY: that team is this one or encloses it.
        let busy = unsafe { &(*setting.contention_group).busy };
        self.counted = busy.fetch_update(Relaxed, Relaxed, |busy| Some(busy + more(busy))).map_or(0, more);
        self.counted + 1
    }

    /// Starts the team's threads. Without them the opener carries the team, unless members need thread-local data.
    #[cold]
    fn hire(&mut self, code: &Code, members: u32) -> u32 {
        const USUAL_STACK: usize = 8 << 20;
        let stack_size = settings().stack_size;
        if !self.short_of_threads {
            undisturbed(|| self.opener.will_hire());
            // SAFETY: we are the opener, between regions. New members inherit its floating-point environment.
            let Err(error) = (unsafe { self.crew.hire(members, stack_size) }) else {
                self.opener.hired();
                return members;
            };
            self.short_of_threads = true;
            trimtab_engine::note(format!("A thread could not be started ({error}), so members shared threads."));
        }
        // SAFETY: as above, and `hire` is not called again.
        if !code.uses_thread_locals && unsafe { self.crew.furnish(members, stack_size.unwrap_or(USUAL_STACK)) }.is_ok()
        {
            return members;
        }
        let staffed = self.crew.staffed();
        if domain::cap_threads(staffed) {
            say(format_args!("no more threads can be started, so a team of {members} has {staffed} members"));
        }
        staffed
    }
}

/// The setting of the enclosing region as `code` sees it. To another domain's code there is no such region.
#[inline]
fn inherit(parent: &Member, code: &Code) -> Setting {
    let mut icvs = parent.task().icvs.get();
    let mut setting = Setting {
        icvs,
        opener: parent,
        level: 0,
        active_level: 0,
        seating: None,
        contention_group: ptr::null(),
        group: ptr::null(),
    };
    if icvs.domain == Some(code.domain) {
        let outer = parent.team().setting();
        (setting.level, setting.active_level) = (outer.level, outer.active_level);
        setting.contention_group = outer.contention_group;
    } else {
        icvs.tunables = icv::tunables_in(&icvs, code.domain);
        setting.icvs = Icvs { domain: Some(code.domain), ..icvs };
    }
    setting
}

#[inline]
fn team_size(setting: &Setting, clause: u32) -> u32 {
    let Tunables { threads, dynamic, max_active_levels, .. } = setting.icvs.tunables;
    let wanted = if clause == 0 { threads } else { clause };
    match () {
        _ if setting.active_level >= u32::from(max_active_levels) => 1,
        _ if dynamic => wanted.min(threads).min(settings().available_cpus),
        _ => wanted,
    }
}
