//! Opening and closing regions. Each member keeps a nest: the crew for the teams it opens, and its sites.

mod forming;
mod preview;
mod sites;
mod sizes;

use std::ffi::c_void;
use std::ptr;
use std::sync::Arc;
use std::sync::atomic::Ordering::*;

use trimtab_engine::{Opener, Tuner};
use trimtab_pool::{Crew, go_home, undisturbed};

use self::forming::Asked;
use self::sites::{Site, Sites};
use crate::icv::Icvs;
use crate::member::Member;
use crate::process::{self, EPOCH, FORKS, settings};
use crate::task::Group;
use crate::team::{Body, Job, Team};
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

pub struct Nest {
    crew: Arc<Crew<Team>>,
    opener: Opener,
    sites: Sites,
    /// What the posted setting was formed from, if it may be used again, and its team size.
    formed: Option<(Asked, u32)>,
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
            sites: Sites::default(),
            formed: None,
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
                nest.sites.drop_stale();
                nest.formed = None;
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

    /// Opens a region and becomes its member 0, which it returns.
    ///
    /// # Safety
    /// The request is the program's, and the caller goes on to run the body and call [`Nest::close`].
    #[inline(always)]
    pub unsafe fn open(request: Request) -> &'static Member {
        let parent = Member::current();
        // SAFETY: the calling member is not inside a region of its own: there it would be that region's member 0.
        let nest = unsafe { Nest::of(parent) };
        let body = request.body as usize;
        // SAFETY: the sites are not touched again before the region closes.
        let Site { code, tuners, uses, preview } = unsafe { &mut *nest.sites.at(body) };
        code.guard_gates(uses);
        let asked = Asked::of(parent, code, &request);
        let members = match nest.formed {
            Some((before, members)) if Some(before) == asked => members,
            // SAFETY: passed on from the caller.
            _ => unsafe { nest.form(parent, code, asked, (request.threads, request.flags), request.reductions) },
        };
        let unstaffed = members > nest.crew.staffed();
        let iterations = || match &request.first {
            Some(first) => Some(first.bounds.count),
            // SAFETY: the program is about to run the body on this data.
            None => unsafe { preview.iterations(body, request.data, members) },
        };
        let tuner =
            tuners.pick(members, iterations, |size, foreseen| nest.opener.tuner(&code.info, members, size, foreseen));
        let crew = &*nest.crew;
        let mut launch =
            if unstaffed { tuner.begin_without_threads(crew) } else { tuner.begin(&mut nest.opener, crew) };
        let team = &*crew.work;
        if tuner.wants_idle_members() && !unstaffed {
            // SAFETY: the program is about to run the body on this data.
            launch.idle = unsafe { preview.idle_members(body, request.data, members, team.setting()) };
            launch.threads -= launch.idle;
        }
        let grain = tuner.grain();
        if let Some(first) = &request.first {
            // SAFETY: no member runs.
            unsafe { team.chain.prepare(crew, first, members, &team.setting().icvs, grain) };
        }
        let (workshare, prepared, singles) = (team.chain.newest(), request.first.is_some(), team.singles.load(Relaxed));
        nest.open = tuner;
        // SAFETY: we are the opener; the team has its seats; the engine makes it movable only if the code is proved.
        unsafe {
            team.post_job(Job { body, data: request.data, workshare, prepared, singles, grain });
            crew.open(launch);
        }
        crew.member(0).begin();
        Member::current()
    }

    /// Ends the region whose member 0 is calling.
    #[inline(always)]
    pub unsafe fn close(member: &Member) {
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
}
