//! Sources with more items than 32 bits can count.
#![cfg(target_pointer_width = "64")]

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use trimtab::*;

use crate::policies::with_launches;

#[test]
fn an_error_ends_a_range_that_could_never_be_finished() {
    with_launches(3, |policy| {
        let unsigned = |i: u64| if i < 1000 { Ok(()) } else { Err(i) };
        assert_eq!(try_forall(0..u64::MAX / 2, unsigned), Err(1000), "{policy:?}");
        assert_eq!(try_forall(0..u64::MAX, unsigned), Err(1000), "{policy:?}");
        let signed = |i: i64| if i < i64::MIN + 9 { Ok(()) } else { Err(i) };
        assert_eq!(try_forall(i64::MIN..i64::MAX, signed), Err(i64::MIN + 9), "{policy:?}");
        let in_a_box = |index: [usize; 2]| if index < [0, 99] { Ok(()) } else { Err(index) };
        assert_eq!(try_forall([0..1 << 30, 0..1 << 33], in_a_box), Err([0, 99]), "{policy:?}");
    });
}

#[test]
fn zero_sized_elements_keep_their_positions() {
    let mut units = [(); 1 << 40];
    with_launches(3, |policy| {
        assert_eq!(try_forall(indexed(&mut units), |(i, _)| if i < 50 { Ok(()) } else { Err(i) }), Err(50));
        let lens = collect(chunks_mut(&mut units[1..], 1 << 38), |chunk| chunk.len());
        assert_eq!(lens, [1 << 38, 1 << 38, 1 << 38, (1 << 38) - 1], "{policy:?}");
        let far = [(1 << 20) - 2..1 << 20, (1 << 20) - 1..1 << 20];
        let corner = collect(View::new(&units, [1 << 20; 2]).cells(far), |(index, _)| index);
        assert_eq!(corner, [[(1 << 20) - 2, (1 << 20) - 1], [(1 << 20) - 1; 2]], "{policy:?}");
        let count = AtomicUsize::new(0);
        forall(&mut units[..777], |_| _ = count.fetch_add(1, Relaxed));
        assert_eq!(count.into_inner(), 777, "{policy:?}");
    });
}

#[test]
fn a_helper_starts_at_a_position_beyond_32_bits() {
    crate::alone::alone(|| {
        let (meeting, furthest) = (crate::meeting::Meeting::default(), AtomicUsize::new(0));
        let set = IndexSet::new().with(0..1 << 33).with(1 << 50..(1 << 50) + (1 << 40));
        let first = try_forall(Policy::threads(2).blocks().on((&set, 0..set.len())), |(index, position)| {
            meeting.attend(std::time::Duration::from_secs(30));
            assert!(position == 0 || index - (1 << 50) == position - (1 << 33));
            furthest.fetch_max(position, Relaxed);
            Err(index)
        });
        assert_eq!(first, Err(0));
        assert!(furthest.into_inner() > 1 << 33);
    });
}

#[test]
fn one_error_stops_helpers_whose_own_items_never_fail() {
    let has_begun = AtomicUsize::new(0);
    let result = try_forall(Policy::threads(2).blocks().on(0..u64::MAX / 2), |i| {
        if i > 0 {
            has_begun.store(1, Relaxed);
            return Ok(());
        }
        // A pool of one rayon thread has no helper to wait for.
        let began = std::time::Instant::now();
        while has_begun.load(Relaxed) == 0 && began.elapsed().as_secs() < 2 {
            std::thread::yield_now();
        }
        Err(i)
    });
    assert_eq!(result, Err(0));
}
