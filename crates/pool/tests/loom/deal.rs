//! Members that race for a loop get each iteration once, and whoever gets the final one gets nothing after it.

use std::iter;
use std::sync::Arc;

use crate::explore::{explore, spawn};
use crate::protocol::deal::{Deal, Hand, Schedule};

/// A member, with the iterations it has been given.
#[derive(Default)]
struct Player {
    member: u32,
    hand: Hand,
    got: Vec<u64>,
}

impl Player {
    fn draw(mut self, deal: &Deal, chunks: usize) -> Player {
        self.got.extend(iter::from_fn(|| deal.next(self.member, &mut self.hand)).take(chunks).flatten());
        self
    }
}

/// Each member draws its `head_start` alone, which keeps the race short and where the batches run out.
fn check(preemptions: usize, count: u64, schedule: Schedule, head_start: &'static [usize]) {
    explore(preemptions, move || {
        let mut deal = Deal::default();
        deal.reset(count, schedule, head_start.len() as u32);
        assert_eq!(deal.schedule(), schedule);
        let deal = Arc::new(deal);
        let start = |(member, &chunks)| Player { member, ..Player::default() }.draw(&deal, chunks);
        let mut players: Vec<_> = (0..).zip(head_start).map(start).collect();

        let first = players.remove(0);
        let race = |player: Player| spawn(&deal, |deal| player.draw(deal, usize::MAX));
        let others: Vec<_> = players.into_iter().map(race).collect();
        let first = first.draw(&deal, usize::MAX);
        let mut all = Vec::new();
        for Player { got, .. } in others.into_iter().map(|thread| thread.join().unwrap()).chain([first]) {
            assert!(!got.iter().rev().skip(1).any(|&iteration| iteration == count - 1), "{got:?}");
            all.extend(got);
        }
        all.sort_unstable();
        assert_eq!(all, Vec::from_iter(0..count));
    });
}

#[test]
fn two_members_share_a_whole_stealing_loop() {
    check(2, 16, Schedule::Stealing(1), &[0, 0]);
}

#[test]
fn a_thief_races_the_owner_of_a_batch() {
    check(4, 31, Schedule::Stealing(2), &[2, 10]);
}

#[test]
fn two_thieves_race_the_owner_and_each_other() {
    check(2, 24, Schedule::Stealing(1), &[4, 9, 9]);
}

#[test]
fn chunks_in_order_are_given_once() {
    check(3, 7, Schedule::InOrder(2), &[0, 0, 0]);
    check(3, 7, Schedule::Guided(1), &[0, 0]);
}
