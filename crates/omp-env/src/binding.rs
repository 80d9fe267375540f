//! Binding policies, and the place that each gives to a member.

use crate::values::{boolean, keyword, list};

/// A binding policy, numbered as `omp_proc_bind_t`.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[repr(u32)]
pub enum Bind {
    /// Members are not bound.
    False,
    /// Members are bound as the runtime likes, which is as [`Bind::Close`].
    True,
    /// Members share their parent's place.
    Primary,
    /// Members take the places that follow their parent's.
    Close,
    /// Members divide their parent's partition between them.
    Spread,
}

/// A run of consecutive places.
#[derive(Clone, Copy, Default, PartialEq, Eq, Debug)]
pub struct Partition {
    /// The number of the first place.
    pub first: u32,
    /// How many places there are.
    pub len: u32,
}

/// Reads `OMP_PROC_BIND`: a boolean, or a policy for each level of nesting.
pub(crate) fn parse_policies(text: &str) -> Option<Vec<Bind>> {
    const POLICIES: [(&str, Bind); 4] =
        [("primary", Bind::Primary), ("master", Bind::Primary), ("close", Bind::Close), ("spread", Bind::Spread)];
    match boolean(text) {
        Some(bound) => Some(vec![if bound { Bind::True } else { Bind::False }]),
        None => list(text, |policy| keyword(policy, &POLICIES)),
    }
}

/// The place and partition of `member`, in a team of `members` opened from `parent_place` within `parent`.
///
/// Member 0 always stays on `parent_place`.
pub fn place_member(bind: Bind, parent: Partition, parent_place: u32, members: u32, member: u32) -> (u32, Partition) {
    if matches!(bind, Bind::False | Bind::Primary) || parent.len == 0 || members <= 1 {
        return (parent_place, parent);
    }
    let (places, members, member) = (u64::from(parent.len), u64::from(members), u64::from(member));
    let home = u64::from(parent_place.saturating_sub(parent.first)) % places;
    let numbered = |offset: u64| parent.first.saturating_add(offset as u32);

    if bind == Bind::Spread && members <= places {
        // The first `longer` shares have one place more than the rest.
        let (size, longer) = (places / members, places % members);
        let home_share = if home < longer * (size + 1) { home / (size + 1) } else { (home - longer) / size };
        let share = (home_share + member) % members;
        let first = numbered(share * size + share.min(longer));
        let len = (size + u64::from(share < longer)) as u32;
        return (if member == 0 { parent_place } else { first }, Partition { first, len });
    }

    // Each place takes an equal run of members, and those left over go round again, one to a place.
    let run = (members / places).max(1);
    let steps = if member < run * places { member / run } else { member - run * places };
    let place = numbered((home + steps) % places);
    (place, if bind == Bind::Spread { Partition { first: place, len: 1 } } else { parent })
}
