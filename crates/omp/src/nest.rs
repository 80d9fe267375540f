//! Opening and closing regions. Each member keeps a nest: the crew for the teams it opens, and its sites.

use std::ffi::c_void;
use std::ptr;
use std::sync::Arc;
use std::sync::atomic::Ordering::*;

use rustc_hash::FxHashMap;
use trimtab_engine::{Opener, Tuner};
use trimtab_pool::{Crew, go_home, undisturbed};

use crate::icv::{self, Icvs, Tunables};
use crate::loader::domain;
use crate::member::Member;
use crate::message::say;
use crate::process::{self, EPOCH, FORKS, settings};
use crate::proof::{self, Code};
use crate::task::{Group, reduction};
use crate::team::{Body, Job, Setting, Team};
use crate::workshare::Loop;

/// A region as the program asks for it.
pub struct Request {
    pub body: Body,
    pub data: *mut c_void,
    /// Zero for the default.
    pub threads: u32,
    /// The low three bits are the `proc_bind` clause.
    pub flags: u32,
    /// The loop or sections that members start in.
    pub first: Option<Loop>,
    /// GCC's description of the region's task reductions, or null.
    pub reductions: *mut usize,
}

struct Site {
    code: Arc<Code>,
    /// One for each team size, the latest first.
    tuners: Vec<Tuner>,
}

pub struct Nest {
    crew: Arc<Crew<Team>>,
    opener: Opener,
    sites: FxHashMap<usize, Site>,
    /// The tuner of the open region. It lives in `sites`, which does not change meanwhile.
    open: *mut Tuner,
    /// Threads that the open region has counted against a thread limit.
    counted: u32,
    /// Starting a thread has failed, and is not tried again.
    short_of_threads: bool,
    epoch: u32,
    forks: u32,
}

impl Drop for Nest {
    fn drop(&mut self) {
        if self.forks == FORKS.load(Relaxed) {
            self.crew.dismiss(false);
        }
    }
}

impl Nest {
    #[cold]
    fn new() -> Box<Nest> {
        let crew = Crew::new(Team::new(Icvs::initial()));
        Box::new(Nest {
            opener: Opener::new(&crew, process::rules),
            crew,
            sites: FxHashMap::default(),
            open: ptr::null_mut(),
            counted: 0,
            short_of_threads: false,
            epoch: EPOCH.load(Acquire),
            forks: FORKS.load(Relaxed),
        })
    }

    /// The member's nest, brought up to date. The caller is that member, and has no region open.
    #[inline]
    unsafe fn of<'a>(member: &Member) -> &'a mut Nest {
        // SAFETY: only the member uses its nest.
        let slot = unsafe { &mut *member.nest.get() };
        if slot.as_ref().is_none_or(|nest| nest.epoch != EPOCH.load(Acquire)) {
            go_home();
            undisturbed(|| Nest::renew(slot));
        }
        // SAFETY: `renew` leaves a nest.
        unsafe { slot.as_mut().unwrap_unchecked() }
    }

    #[cold]
    fn renew(slot: &mut Option<Box<Nest>>) {
        match slot {
            Some(nest) if nest.forks == FORKS.load(Relaxed) => {
                nest.epoch = EPOCH.load(Acquire);
                nest.sites.retain(|_, site| proof::still_holds(&site.code));
            }
            // A parent's workers are gone, and may have left their crew in any state.
            _ => std::mem::forget(slot.replace(Nest::new())),
        }
    }

    /// Ends the threads that `member` has started.
    pub fn dismiss(member: &Member) {
        // SAFETY: the caller is that member, outside any region.
        if let Some(nest) = unsafe { (*member.nest.get()).take() } {
            if nest.forks == FORKS.load(Relaxed) {
                nest.crew.dismiss(true);
            } else {
                std::mem::forget(nest);
            }
        }
    }

    /// Opens a region and becomes its member 0. Returns the team's size.
    ///
    /// # Safety
    /// The request is the program's, and the caller goes on to run the body and call [`Nest::close`].
    #[inline(always)]
    pub unsafe fn open(request: Request) -> u32 {
        let parent = Member::current();
        // SAFETY: the calling member is not inside a region of its own: there it would be that region's member 0.
        let nest = unsafe { Nest::of(parent) };
        let body = request.body as usize;
        let site = match nest.sites.get_mut(&body) {
            Some(site) => ptr::from_mut(site),
            None => nest.add_site(body),
        };
        // SAFETY: `sites` is not touched again before the region closes.
        let Site { code, tuners } = unsafe { &mut *site };

        let mut setting = inherit(parent, code);
        let mut members = team_size(&setting, request.threads);
        if members > 1 || !code.info.is_carriable() {
            go_home();
        }
        if setting.icvs.thread_limit != 0 {
            members = nest.count_threads(&mut setting, members);
        }
        let mut unstaffed = false;
        if members > nest.crew.staffed() {
            members = undisturbed(|| nest.hire(code, members));
            unstaffed = members > nest.crew.staffed();
        }
        setting.level += 1;
        setting.active_level += u32::from(members > 1);
        if let Some(&threads) = settings().num_threads.get(setting.level as usize) {
            setting.icvs.tunables.threads = threads;
        }
        setting.seating = parent.seating_for(request.flags, setting.level - 1);
        if !request.reductions.is_null() {
            // SAFETY: the program's own description.
            setting.group = unsafe { reduction::for_region(request.reductions, members) };
        }

        if tuners.first().is_none_or(|tuner| tuner.members() != members) {
            undisturbed(|| bring_forward(tuners, members, || nest.opener.tuner(&code.info, members)));
        }
        let (crew, tuner) = (&*nest.crew, &mut tuners[0]);
        let launch = if unstaffed { tuner.begin_without_threads(crew) } else { tuner.begin(&mut nest.opener, crew) };
        let team = &*crew.work;
        let grain = tuner.grain();
        if let Some(first) = &request.first {
            // SAFETY: no member runs.
            unsafe { team.chain.prepare(crew, first, members, &setting.icvs, grain) };
        }
        let (workshare, prepared, singles) = (team.chain.newest(), request.first.is_some(), team.singles.load(Relaxed));
        nest.open = tuner;
        // SAFETY: we are the opener; the team has its seats; the engine makes it movable only if the code is proved.
        unsafe {
            team.post(Job { body, data: request.data, workshare, prepared, singles, grain }, &setting);
            crew.open(launch);
        }
        crew.member(0).begin();
        members
    }

    /// Ends the region whose member 0 is calling.
    #[inline(always)]
    pub unsafe fn close() {
        let member = Member::current();
        member.end();
        let (crew, team) = (member.crew(), member.team());
        let Some(parent) = member.opener() else { return };
        // SAFETY: we opened the region, through the parent's nest.
        unsafe {
            crew.close();
            trimtab_pool::set_word(ptr::from_ref(parent).cast_mut().cast());
            let nest = (*parent.nest.get()).as_mut().unwrap_unchecked();
            (*nest.open).end(&mut nest.opener, crew, team.chain.take_dealt());
            if nest.counted != 0 {
                (*team.setting().contention_group).busy.fetch_sub(std::mem::take(&mut nest.counted), Relaxed);
            }
            if !team.setting().group.is_null() {
                drop(Box::<Group>::from_raw(team.setting().group.cast_mut()));
            }
        }
        if settings().cancellation {
            team.cancel.region.store(0, Relaxed);
            team.cancel.ended.store(0, Relaxed);
        }
    }

    /// Lets the engine follow the load inside a long region.
    #[inline]
    pub fn at_barrier(first: &Member) {
        // SAFETY: member 0 runs on the thread that opened the region, whose nest waits for it.
        if let Some(nest) = first.opener().and_then(|parent| unsafe { (*parent.nest.get()).as_mut() }) {
            // SAFETY: the region is open.
            unsafe { (*nest.open).at_barrier(&mut nest.opener, first.crew()) };
        }
    }

    #[cold]
    fn add_site(&mut self, body: usize) -> *mut Site {
        go_home();
        undisturbed(|| {
            let site = Site { code: proof::code_at(body), tuners: Vec::new() };
            ptr::from_mut(self.sites.entry(body).or_insert(site))
        })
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
            self.opener.will_hire();
            // SAFETY: we are the opener, between regions.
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
            say(format_args!(
                "no more threads can be started, so a team of {members} that needs its own has {staffed}"
            ));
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

#[cold]
fn bring_forward(tuners: &mut Vec<Tuner>, members: u32, new: impl FnOnce() -> Tuner) {
    let found = tuners.iter().position(|tuner| tuner.members() == members).unwrap_or_else(|| {
        tuners.push(new());
        tuners.len() - 1
    });
    tuners.swap(0, found);
}
