//! Binding members to places, and showing where they are.

use std::cell::Cell;
use std::sync::Mutex;

use trimtab_omp_env::{AffinityFields, Bind, Partition, format_affinity, place_member};
use trimtab_pool::{go_home, undisturbed};
use trimtab_sense::machine;

use crate::member::Member;
use crate::message::{fatal, print};
use crate::process::settings;

/// How a region's members get their places. A region has none unless they are bound or displayed.
#[derive(Clone, Copy, PartialEq)]
pub struct Seating {
    bind: Bind,
    place: u32,
    partition: Partition,
}

#[derive(Default)]
pub struct Place {
    /// The member's place and partition, if it is bound.
    assigned: Cell<Option<(u32, Partition)>>,
    /// The place that the member's own thread is bound to.
    applied: Cell<Option<u32>>,
    /// The team size and place that were last displayed.
    shown: Cell<Option<(u32, Option<u32>)>>,
}

/// What the program has set, if it has.
static FORMAT: Mutex<Option<Vec<u8>>> = Mutex::new(None);

/// The binding policy for regions opened at `level`.
pub fn policy(level: u32) -> Bind {
    let policies = &settings().bind;
    policies.get(level as usize).or(policies.last()).copied().unwrap_or(Bind::False)
}

impl Member {
    /// The member's place and partition. Outside any region that is the first place, and all of them.
    pub fn assigned_place(&self) -> Option<(u32, Partition)> {
        let len = settings().places.len() as u32;
        self.place.assigned.get().or((len > 0).then_some((0, Partition { first: 0, len })))
    }

    #[inline]
    pub fn seating_for(&self, flags: u32, level: u32) -> Option<Seating> {
        (!settings().places.is_empty() || settings().display_affinity).then(|| self.seating(flags, level))
    }

    #[cold]
    fn seating(&self, flags: u32, level: u32) -> Seating {
        let Some((place, partition)) = self.assigned_place() else {
            return Seating { bind: Bind::False, place: 0, partition: Partition { first: 0, len: 0 } };
        };
        let bind = match flags & 7 {
            2 => Bind::Primary,
            3 => Bind::Close,
            4 => Bind::Spread,
            _ => policy(level),
        };
        Seating { bind, place, partition }
    }

    #[cold]
    pub fn take_place(&self, seating: Seating) {
        let (members, Seating { bind, place, partition }) = (self.members.get(), seating);
        let assigned = (bind != Bind::False).then(|| place_member(bind, partition, place, members, self.index));
        self.place.assigned.set(assigned);
        let place = assigned.map(|(place, _)| place);
        // A nested team's first member is on a thread that is already bound.
        let has_own_thread = self.index != 0 || self.opener().is_some_and(|opener| opener.opener().is_none());
        if let Some(wanted) = place.filter(|_| has_own_thread && place != self.place.applied.get()) {
            go_home();
            // A place may have gone offline, and then the member runs where it is.
            let _ = undisturbed(|| machine::set_affinity(0, &settings().places[wanted as usize]));
            self.place.applied.set(place);
        }
        let shown = Some((members, place));
        if settings().display_affinity && members > 1 && self.place.shown.replace(shown) != shown {
            display(&[]);
        }
    }
}

pub fn format() -> Vec<u8> {
    go_home();
    let set = FORMAT.lock().ok().and_then(|format| format.clone());
    set.unwrap_or_else(|| settings().affinity_format.clone().into_bytes())
}

pub fn set_format(format: &[u8]) {
    go_home();
    if let Ok(mut set) = FORMAT.lock() {
        *set = Some(format.to_vec());
    }
}

/// Describes the calling member. An empty format stands for the one that is set.
pub fn capture(given: &[u8]) -> Vec<u8> {
    go_home();
    let member = Member::current();
    let (icvs, level) = (member.task().icvs.get(), member.team().setting().level as i32);
    let fields = AffinityFields {
        team_num: icvs.team_num as i32,
        num_teams: icvs.num_teams as i32,
        level,
        thread_num: member.index as i32,
        num_threads: member.members.get() as i32,
        ancestor_thread_num: member.ancestor(level - 1).map_or(-1, |ancestor| ancestor.index as i32),
        pid: std::process::id(),
        // SAFETY: no arguments.
        native_thread: unsafe { libc::pthread_self() },
        host: machine::host_name(),
        cpus: machine::affinity(0).unwrap_or_default(),
    };
    let text = if given.is_empty() { format_affinity(&format(), &fields) } else { format_affinity(given, &fields) };
    text.unwrap_or_else(|error| fatal(error))
}

pub fn display(format: &[u8]) {
    let mut line = capture(format);
    line.push(b'\n');
    print(&line);
}
