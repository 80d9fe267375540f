//! Minima, maxima and their places, with ties and the values that compare oddly.

use std::fmt::Debug;

use trimtab::*;

use crate::policies::with_launches;

fn first_best<T: Number>(values: &[T], beats: fn(&T, &T) -> bool) -> Option<(T, usize)> {
    let ordered = values.iter().copied().zip(0..).filter(|(value, _)| value.partial_cmp(value).is_some());
    ordered.reduce(|best, next| if beats(&next.0, &best.0) { next } else { best })
}

/// Puts each of `specials` in a field of each, twice, so that the later of the tie is in an earlier lane.
fn check<T: Number + Debug>(specials: &[T], highest: T, lowest: T) {
    let places =
        [(0, 0, 0), (3, 1, 2), (16, 0, 15), (50, 13, 18), (50, 47, 49), (2100, 1023, 2048), (7200, 5130, 6145)];
    for (number, (&field, &special)) in specials.iter().flat_map(|a| specials.iter().map(move |b| (a, b))).enumerate() {
        for (len, first, second) in places {
            let values: Vec<T> = (0..len).map(|at| if at == first || at == second { special } else { field }).collect();
            let (least, most) = (first_best(&values, T::lt), first_best(&values, T::gt));
            let test = |policy| {
                let found = reduce(&values, (MinLoc, MaxLoc, Min, Max), |&x| (x, x, x, x));
                let case = format!("{special:?} in {len} of {field:?}, {policy:?}");
                // As text, which tells the zeros apart.
                assert_eq!(format!("{:?}", (found.0, found.1)), format!("{:?}", (least, most)), "{case}");
                assert_eq!(
                    (found.2, found.3),
                    (least.map_or(highest, |x| x.0), most.map_or(lowest, |x| x.0)),
                    "{case}"
                );
                format!("{found:?}")
            };
            let serial = Policy::serial().scope(|| test(Policy::serial()));
            let policies = crate::policies::pinned();
            for policy in [Policy::threads(2), Policy::tuned(), policies[number % policies.len()]] {
                assert_eq!(policy.scope(|| test(policy)), serial);
            }
        }
    }
}

#[test]
fn floats_pass_over_nan_and_give_the_first_of_a_tie() {
    check(&[f64::NAN, f64::INFINITY, f64::NEG_INFINITY, 0.0, -0.0, 1.0], f64::INFINITY, f64::NEG_INFINITY);
}

#[test]
fn integer_extremes_are_found_like_any_value() {
    check(&[i8::MIN, i8::MAX, 0], i8::MAX, i8::MIN);
    check(&[0, u128::MAX, 1], u128::MAX, 0);
}

#[test]
fn a_place_is_given_as_the_sources_own_index() {
    let set = IndexSet::new().with(100..200).with([9, 4, 7]);
    with_launches(3, |_| {
        assert_eq!(reduce(-50..50i32, MinLoc, |i| (i + 7).abs()), Some((0, -7)));
        assert_eq!(reduce(&set, MinLoc, |i| i), Some((4, 4)));
        assert_eq!(reduce([2..40, 3..50], MaxLoc, |[i, j]| i % 9 + j % 20), Some((27, [8, 19])));
    });
}

#[test]
fn sums_wrap_integers_and_carry_infinities() {
    with_launches(3, |_| {
        assert_eq!(reduce(0..9000, Sum, |i| if i < 4500 { i64::MAX } else { -i64::MAX }), 0);
        let sum = |last: f64| reduce(0..9000, Sum, |i| [1.0, f64::INFINITY, last][(i == 5) as usize + 2 * (i / 8999)]);
        assert!(sum(1.0) == f64::INFINITY && sum(f64::NEG_INFINITY).is_nan() && sum(f64::NAN).is_nan());
    });
}

#[test]
fn a_running_extreme_passes_over_nan() {
    let (mut lows, mut highs) = ([f64::NAN, 3.0, 1.0], [f64::NAN, 3.0, 1.0]);
    assert_eq!((scan_in_place(&mut lows, Min), scan_in_place(&mut highs, Max)), (1.0, 3.0));
    assert_eq!((lows, highs), ([f64::INFINITY, 3.0, 1.0], [f64::NEG_INFINITY, 3.0, 3.0]));
}
