//! A member has one holder at a time, runs once in a phase, and brings its stack along.

use std::sync::Arc;

use loom::thread::yield_now;

use crate::explore::{Plain, explore, spawn};
use crate::protocol::claim::{Claim, Taken};

#[derive(Default)]
struct Member {
    claim: Claim,
    /// How many holders have used it.
    stack: Plain,
}

impl Member {
    /// Uses the member if it was `taken`, and returns the number of uses.
    fn run_if(&self, taken: bool, phase: u64) -> u32 {
        if taken {
            self.stack.bump();
            self.claim.rest(phase);
        }
        taken.into()
    }

    fn as_guest(&self, phase: u64) -> u32 {
        self.run_if(self.claim.take_as_guest(phase) == Taken::Yes, phase)
    }

    fn at_home(&self, phase: u64) -> u32 {
        self.run_if(self.claim.take_at_home(phase), phase)
    }
}

#[test]
fn one_of_two_guests_and_the_owner_runs_a_phase() {
    explore(4, || {
        let member = Arc::new(Member::default());
        let guests = [(); 2].map(|()| spawn(&member, |member| member.as_guest(1)));
        let runs = member.at_home(1) + guests.map(|guest| guest.join().unwrap()).iter().sum::<u32>();
        assert_eq!((runs, member.stack.get()), (1, 1));
        assert!(member.claim.rests_in(1) && !member.claim.is_unclaimed(1) && member.claim.is_unclaimed(2));
    });
}

#[test]
fn the_next_holder_sees_what_the_last_wrote() {
    let takers: [fn(&Member) -> u32; 3] =
        [|member| member.as_guest(2), |member| member.at_home(2), |member| member.run_if(member.claim.borrow(1), 1)];
    for take in takers {
        explore(4, move || {
            let member = Arc::new(Member::default());
            assert_eq!(member.claim.take_as_guest(1), Taken::Yes);
            let next = spawn(&member, move |member| {
                while take(member) == 0 {
                    yield_now();
                }
            });
            member.run_if(true, 1);
            next.join().unwrap();
            assert_eq!(member.stack.get(), 2);
        });
    }
}

#[test]
fn a_guest_gets_the_member_or_is_told_to_ask_its_borrower() {
    explore(4, || {
        let member = Arc::new(Member::default());
        member.at_home(1);
        let stale = spawn(&member, |member| member.at_home(1) + member.as_guest(1));
        let borrower = spawn(&member, |member| member.run_if(member.claim.borrow(1), 1));
        let taken = member.claim.take_as_guest(2);
        let as_guest = member.run_if(taken == Taken::Yes, 2);
        let borrowed = borrower.join().unwrap();

        assert_ne!(taken, Taken::No, "nobody would run the member");
        assert!(taken == Taken::Yes || borrowed == 1);
        assert_eq!(as_guest + member.at_home(2), 1);
        assert_eq!(stale.join().unwrap(), 0);
        assert_eq!(member.stack.get(), 2 + borrowed);
    });
}

#[test]
fn a_member_sent_home_goes_to_its_owner_alone() {
    explore(4, || {
        let member = Arc::new(Member::default());
        assert_eq!(member.claim.take_as_guest(2), Taken::Yes);
        let rival = spawn(&member, |member| member.as_guest(2) + member.at_home(1));
        let owner = spawn(&member, |member| {
            while member.at_home(2) == 0 {
                yield_now();
            }
        });
        member.stack.bump();
        member.claim.send_home(2);
        owner.join().unwrap();
        assert_eq!((rival.join().unwrap(), member.stack.get()), (0, 2));
    });
}
