//! Finds ranks that were put on the same CPUs.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use trimtab_space::record::ProcessRecord;

use super::regions::distinct;

/// Ranks of one host that compete for CPUs.
#[derive(Serialize)]
pub struct SharedCpus {
    pub host: String,
    pub ranks: Vec<u32>,
    pub cpus: Vec<u32>,
    /// Whether they are held to part of the machine.
    pub bound: bool,
    /// The sum of their largest teams.
    pub members: u64,
}

/// All processes of one rank on one set of CPUs.
struct Seat {
    rank: u32,
    cpus: BTreeSet<u32>,
    bound: bool,
    members: u32,
    from: f64,
    until: f64,
}

pub fn shared_cpus(records: &[ProcessRecord]) -> Vec<SharedCpus> {
    let mut hosts = BTreeMap::<_, BTreeMap<_, Seat>>::new();
    for record in records {
        let Some(rank) = record.rank else { continue };
        let seat = hosts.entry(&record.host).or_default().entry((rank, &record.cpus)).or_insert_with(|| Seat {
            rank,
            cpus: record.cpus.iter().copied().collect(),
            bound: record.cpus.len() < record.online_cpus as usize,
            members: 1,
            from: record.started,
            until: record.started,
        });
        seat.members = record.regions.iter().map(|region| region.members).fold(seat.members, u32::max);
        seat.until = seat.until.max(record.started + record.seconds);
    }
    hosts.into_iter().flat_map(|(host, seats)| on_host(host, seats.into_values().collect())).collect()
}

fn on_host(host: &str, mut seats: Vec<Seat>) -> Vec<SharedCpus> {
    // A rank with two seats shows that the run holds several launches, and only ranks of one launch compete.
    let one_launch = seats.windows(2).all(|pair| pair[0].rank != pair[1].rank);
    let compete = |a: &Seat, b: &Seat| {
        a.rank != b.rank && !a.cpus.is_disjoint(&b.cpus) && (one_launch || (a.from <= b.until && b.from <= a.until))
    };
    let mut found = Vec::new();
    while !seats.is_empty() {
        let mut group = vec![seats.remove(0)];
        let mut next = 0;
        while let Some(seat) = group.get(next) {
            let rivals: Vec<_> = seats.extract_if(.., |other| compete(seat, other)).collect();
            group.extend(rivals);
            next += 1;
        }
        let shared = SharedCpus {
            host: host.into(),
            ranks: distinct(group.iter().map(|seat| seat.rank)),
            cpus: distinct(group.iter().flat_map(|seat| seat.cpus.iter().copied())),
            bound: group.iter().all(|seat| seat.bound),
            members: group.iter().map(|seat| u64::from(seat.members)).sum(),
        };
        if group.len() > 1 && (shared.bound || shared.members > shared.cpus.len() as u64) {
            found.push(shared);
        }
    }
    found
}
