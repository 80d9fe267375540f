//! Each phase has one last arrival, who has seen all the others and knows whether any is suspended.

use std::sync::Arc;

use crate::explore::{Plain, explore, spawn};
use crate::protocol::event::{Event, Key};
use crate::protocol::tally::Tally;

const PHASES: usize = 2;

#[derive(Default)]
struct Team {
    tally: Tally,
    event: Event,
    /// For each phase, what each member did before it arrived.
    work: [[Plain; 4]; PHASES],
    last_arrivals: [Plain; PHASES],
}

/// One phase: the members that each thread brings, and the one that is suspended.
#[derive(Clone, Copy)]
struct Plan {
    threads: &'static [&'static [u32]],
    suspended: Option<u32>,
}

impl Team {
    fn pass(&self, plans: [Plan; PHASES], thread: usize) {
        for (index, plan) in plans.into_iter().enumerate() {
            let (phase, members) = (index as u64 + 1, plan.threads.concat().len());
            if index > 0 {
                while !self.event.sleep_unless(Key::BARRIER, || self.tally.open() == phase) {}
                assert_eq!(self.last_arrivals[index - 1].get(), 1);
            }
            for &member in plan.threads[thread] {
                self.work[index][member as usize].bump();
                let Some(complete) = self.tally.arrive(member, members as u32, plan.suspended == Some(member)) else {
                    continue;
                };
                assert!(self.work[index][..members].iter().all(|work| work.get() == 1));
                assert_eq!(complete.any_suspended, plan.suspended.is_some());
                self.last_arrivals[index].bump();
                self.tally.open_next(phase);
                self.event.wake_all(Key::BARRIER);
            }
        }
    }
}

fn check(preemptions: usize, plans: [Plan; PHASES]) {
    explore(preemptions, move || {
        let team = Arc::new(Team::default());
        team.tally.reserve(4);
        let threads = 1..plans[0].threads.len();
        let others: Vec<_> = threads.map(|thread| spawn(&team, move |team| team.pass(plans, thread))).collect();
        team.pass(plans, 0);
        others.into_iter().for_each(|thread| thread.join().unwrap());
        assert_eq!((team.tally.open(), team.last_arrivals.each_ref().map(Plain::get)), (3, [1, 1]));
    });
}

#[test]
fn two_threads_meet_at_every_counter() {
    let threads: &[&[u32]] = &[&[0, 2], &[3, 1]];
    check(4, [Plan { threads, suspended: Some(1) }, Plan { threads, suspended: None }]);
}

#[test]
fn three_threads_fill_an_uneven_tree() {
    let threads: &[&[u32]] = &[&[0], &[1], &[2]];
    check(2, [Plan { threads, suspended: None }, Plan { threads, suspended: Some(0) }]);
}

#[test]
fn the_team_changes_size_between_phases() {
    let large = Plan { threads: &[&[0, 3], &[1, 2]], suspended: Some(3) };
    let small = Plan { threads: &[&[0], &[1]], suspended: None };
    check(4, [large, small]);
    check(4, [small, large]);
}
