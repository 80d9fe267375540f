use proptest::prelude::*;
use trimtab_omp_env::{Bind, Partition, place_member};

use crate::seeded;

/// Each member as `place@first+len`.
fn team(bind: Bind, (first, len): (u32, u32), parent_place: u32, members: u32) -> String {
    let shown = (0..members).map(|member| {
        let (place, Partition { first, len }) =
            place_member(bind, Partition { first, len }, parent_place, members, member);
        format!("{place}@{first}+{len}")
    });
    shown.collect::<Vec<_>>().join(" ")
}

#[test]
fn members_sit_where_libgomp_puts_them() {
    assert_eq!(team(Bind::Primary, (0, 7), 5, 2), "5@0+7 5@0+7");
    assert_eq!(team(Bind::True, (0, 7), 2, 3), "2@0+7 3@0+7 4@0+7");
    assert_eq!(team(Bind::Close, (4, 3), 4, 5), "4@4+3 5@4+3 6@4+3 4@4+3 5@4+3");
    assert_eq!(team(Bind::Close, (0, 3), 1, 8), "1@0+3 1@0+3 2@0+3 2@0+3 0@0+3 0@0+3 1@0+3 2@0+3");
    assert_eq!(team(Bind::Spread, (0, 7), 2, 3), "2@0+3 3@3+2 5@5+2");
    assert_eq!(team(Bind::Spread, (0, 7), 5, 2), "5@4+3 0@0+4");
    assert_eq!(team(Bind::Spread, (0, 7), 5, 5), "5@5+1 6@6+1 0@0+2 2@2+2 4@4+1");
    assert_eq!(team(Bind::Spread, (0, 3), 2, 8), "2@2+1 2@2+1 0@0+1 0@0+1 1@1+1 1@1+1 2@2+1 0@0+1");
}

fn any_bind() -> impl Strategy<Value = Bind> {
    prop::sample::select(&[Bind::False, Bind::True, Bind::Primary, Bind::Close, Bind::Spread][..])
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn places_stay_within_partitions(
        bind in any_bind(), first in 0..9u32, len in 1..40u32, home: u32, members in 1..90u32
    ) {
        let home = first + home % len;
        for member in 0..members {
            let (place, part) = place_member(bind, Partition { first, len }, home, members, member);
            prop_assert!((part.first..part.first + part.len).contains(&place));
            prop_assert!(first <= part.first && part.first + part.len <= first + len);
            prop_assert!(member > 0 || place == home);
        }
    }

    #[test]
    fn nonsense_never_widens_a_partition(bind in any_bind(), numbers: [u32; 5], cut in 0..33u32) {
        let [first, len, home, members, member] = numbers;
        let len = len.unbounded_shr(cut);
        let (_, part) = place_member(bind, Partition { first, len }, home, members, member);
        prop_assert!(part.len <= len);
    }
}
