//! Keeps the copies of libgomp apart when one's region calls another's code.
//!
//! Such code would have seen no region at all: it is thread 0 of 1, and its orphaned constructs are its own. Once a
//! process has a second domain, every import goes through a relay, which makes the right member current first.

use std::ptr;
use std::sync::atomic::{AtomicUsize, Ordering::*};

use trimtab_pool::{Crew, go_home, set_word, undisturbed};

use super::domain::Domain;
use crate::arch;
use crate::icv::Icvs;
use crate::member::Member;
use crate::team::Team;

/// Enough for every entry point in every domain.
pub const CAPACITY: usize = 4096;

/// Each relay's entry point and domain. Only the registry's holder writes them, before the relay is in use.
pub static RELAYS: [[AtomicUsize; 2]; CAPACITY] = [const { [const { AtomicUsize::new(0) }; 2] }; CAPACITY];

/// The address of a relay to `target` for callers in `domain`.
pub fn to(target: usize, domain: Domain) -> Option<usize> {
    let fits = |[held, owner]: &[AtomicUsize; 2]| {
        held.load(Relaxed) == 0 || [held.load(Relaxed), owner.load(Relaxed)] == [target, domain.index()]
    };
    let index = RELAYS.iter().position(fits)?;
    RELAYS[index][1].store(domain.index(), Release);
    RELAYS[index][0].store(target, Release);
    Some(arch::relay(index))
}

pub extern "C" fn enter(domain: usize) {
    let Some(member) = Member::existing() else { return };
    let domain = Some(Domain::at(domain));
    let domain_of = |member: &Member| member.team().setting().icvs.domain;
    match domain_of(member) {
        None => {
            if let Some(host) = member.host().filter(|host| domain_of(host) == domain) {
                set_word(ptr::from_ref(host).cast_mut().cast());
            }
        }
        own if own == domain || own == Some(Domain::ANY) => {}
        _ => step_out(member),
    }
}

/// Makes current an outermost member that stands in for `host` on its thread.
#[cold]
fn step_out(host: &Member) {
    go_home();
    // SAFETY: the host is the calling member, and only it uses this cell.
    let visitors = unsafe { &mut *host.visitors.get() };
    let visitor = visitors.get_or_insert_with(|| {
        let crew = undisturbed(|| Crew::new(Team::new(Icvs::initial())));
        crew.member(0).begin();
        crew.member(0).host.set(host);
        crew
    });
    set_word(ptr::from_ref(visitor.member(0)).cast_mut().cast());
}

/// The entry point behind `address`, if that is a relay.
pub fn target_of(address: usize) -> Option<usize> {
    let index = address.checked_sub(arch::relay(0))? / (arch::relay(1) - arch::relay(0));
    RELAYS.get(index).map(|[target, _]| target.load(Acquire))
}
