//! Every schedule deals every iteration once, whatever the order in which members ask.

use std::ops::Range;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use trimtab_pool::{Deal, Hand, Schedule};

#[derive(Clone, Debug)]
struct Loop {
    count: u64,
    schedule: Schedule,
    members: u32,
    /// Who asks, over and over, until they have all been refused. The rest then finish the loop.
    askers: Vec<u32>,
}

fn loops() -> impl Strategy<Value = Loop> {
    let small = (prop_oneof![0..=1_u64, (0..400_u64).prop_map(|half| 2 * half + 1), 0..800_u64], 1..=9_u64);
    // Chunks to match, so that the loop can be drawn to its end.
    let huge = (u64::MAX - 3..=u64::MAX, (1..300_u64, 0..3_u64).prop_map(|(parts, less)| u64::MAX / parts - less));
    let one_chunk = (0..9_u64, u64::MAX - 1..=u64::MAX);
    let sizes = prop_oneof![4 => small, 3 => huge, 1 => one_chunk];
    (sizes, 0..5_usize, 1..=17_u32).prop_flat_map(|((count, size), kind, members)| {
        use Schedule::*;
        let schedule = [Blocks, Cyclic(size), InOrder(size), Guided(size), Stealing(size)][kind];
        prop::collection::vec(0..members, 0..40).prop_map(move |askers| Loop { count, schedule, members, askers })
    })
}

/// Who got what, in the order of asking.
fn play(deal: &mut Deal, case: &Loop) -> Vec<(u32, Range<u64>)> {
    deal.reset(case.count, case.schedule, case.members);
    let mut hands = vec![Hand::default(); case.members as usize];
    let mut given = Vec::new();
    let mut ask = |member: u32| deal.next(member, &mut hands[member as usize]).map(|chunk| (member, chunk));
    // Some members stop with a batch in hand, which the others must then steal.
    let early = &case.askers[..];
    let keen = &early[..early.len() / 4];
    given.extend(early.iter().copied().filter_map(&mut ask));
    for askers in [keen, &Vec::from_iter(0..case.members)] {
        loop {
            let before = given.len();
            given.extend(askers.iter().copied().filter_map(&mut ask));
            assert!(given.len() < 10_000, "the loop does not end");
            if given.len() == before {
                break;
            }
        }
    }
    given
}

fn assert_tiles(given: &[(u32, Range<u64>)], count: u64) {
    let mut chunks: Vec<_> = given.iter().map(|(_, chunk)| chunk).collect();
    chunks.sort_by_key(|chunk| chunk.start);
    let mut next = 0;
    for chunk in chunks {
        assert!(chunk.start == next && chunk.end > next, "{chunk:?} after {next}");
        next = chunk.end;
    }
    assert_eq!(next, count);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1500,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn chunks_tile_each_loop_of_a_reused_deal(cases in prop::collection::vec(loops(), 1..4)) {
        let mut deal = Deal::default();
        for case in &cases {
            assert_tiles(&play(&mut deal, case), case.count);
        }
    }

    #[test]
    fn an_abandoned_loop_leaves_nothing_for_the_next(case in loops()) {
        let mut deal = Deal::default();
        deal.reset(1000, Schedule::Stealing(1), case.members);
        let mut hand = Hand::default();
        prop_assert!(deal.next(0, &mut hand).and(deal.next(0, &mut hand)).is_some());
        deal.discard_batches();
        assert_tiles(&play(&mut deal, &case), case.count);
    }

    #[test]
    fn a_member_goes_forward_unless_it_steals_and_stops_at_the_final_chunk(case in loops()) {
        let mut reached = vec![0; case.members as usize];
        for (member, chunk) in play(&mut Deal::default(), &case) {
            let before = std::mem::replace(&mut reached[member as usize], chunk.end);
            prop_assert!(before < case.count);
            prop_assert!(before <= chunk.start || matches!(case.schedule, Schedule::Stealing(_)));
        }
    }

    #[test]
    fn chunks_have_the_size_asked_for(case in loops()) {
        let members = u64::from(case.members);
        for (member, Range { start, end }) in play(&mut Deal::default(), &case) {
            let left = case.count - start;
            let expected = match case.schedule {
                Schedule::Blocks => case.count / members + u64::from(u64::from(member) < case.count % members),
                Schedule::Cyclic(size) | Schedule::InOrder(size) | Schedule::Stealing(size) => size,
                Schedule::Guided(least) => left.div_ceil(members).max(least),
            };
            prop_assert_eq!(end - start, expected.min(left));
        }
    }

    #[test]
    fn holder_agrees_with_next(case in loops()) {
        let mut deal = Deal::default();
        let mut given = play(&mut deal, &case);
        given.sort_by_key(|(_, chunk)| chunk.start);
        for (place, (member, Range { start, end })) in (0..).zip(given) {
            let holders = [start, start + (end - start) / 2, end - 1].map(|iteration| deal.holder(iteration));
            prop_assert!(holders.iter().all(|&holder| holder < deal.holders()));
            match case.schedule {
                Schedule::Blocks | Schedule::Cyclic(_) => prop_assert_eq!(holders, [u64::from(member); 3]),
                Schedule::InOrder(_) | Schedule::Stealing(_) => prop_assert_eq!(holders, [place; 3]),
                // Its chunks are not whole multiples of the least size, so holders only keep their order.
                Schedule::Guided(_) => prop_assert!(holders.is_sorted()),
            }
        }
    }
}
