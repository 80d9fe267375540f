//! Floating-point reductions and scans give the same bits however they are run, in every release, on every platform.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use trimtab::*;

use crate::policies::{pinned, with_launches};

/// Around the edges of groups, lanes and blocks, and of the sizes from which threads take whole blocks.
pub const EDGES: [usize; 15] = [0, 1, 7, 8, 9, 15, 16, 17, 33, 1023, 1024, 1025, 7168, 7169, 12_289];

/// Of both signs and 24 orders of magnitude, so that any other order of addition rounds differently.
fn rough(at: usize) -> f64 {
    let hash = (at as u64 + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    let hash = (hash ^ hash >> 29).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    f64::from_bits(hash & 1 << 63 | (983 + (hash >> 52) % 80) << 52 | hash & ((1 << 52) - 1))
}

fn digest(values: &[f64]) -> u64 {
    values.iter().fold(0, |digest, value| (digest.rotate_left(7) ^ value.to_bits()).wrapping_mul(0x100_0000_01B3))
}

fn reductions(values: &[f64]) -> u64 {
    let cheap = (Sum, Sum, Product, Combine::new(0.0, |a, b| a + b));
    let (sum, single, product, combined) =
        reduce(values, cheap, |&x| (x, x as f32, 1.0 + x / (1.0 + x.abs()) / 64.0, x));
    let folded = reduce(values, Fold::new(|| 0.0, |a, x: f64| *a += x, |a, b| *a += b), |&x| x);
    digest(&[sum, single.into(), product, combined, folded])
}

fn scans(values: &[f64]) -> u64 {
    let mut sums = vec![0.0; values.len() + 1];
    sums[0] = scan(values, &mut sums[1..], Sum, |&x| x);
    digest(&sums)
}

#[track_caller]
fn same_everywhere(len: usize, result: impl Fn(&[f64]) -> u64) -> u64 {
    let values: Vec<f64> = (0..len).map(rough).collect();
    let serial = Policy::serial().scope(|| result(&values));
    let launches = if len < 20_000 { 20 } else { 4 };
    with_launches(launches, |policy| assert_eq!(result(&values), serial, "{len} items, {policy:?}"));
    serial
}

#[test]
fn reductions_have_their_recorded_bits_under_every_policy() {
    let found: Vec<u64> = EDGES.into_iter().chain([28_673]).map(|len| same_everywhere(len, reductions)).collect();
    assert_eq!([found[8], found[11], found[15]], [0x2E58_B28B_2B9A_3ACC, 0x2EB9_93B2_98A9_37FD, 0x985F_7881_DF24_36C3]);
}

#[test]
fn scans_have_their_recorded_bits_under_every_policy() {
    // Two threads' stripe has 65,536 of these.
    let found: Vec<u64> = EDGES.into_iter().chain([65_536, 65_537]).map(|len| same_everywhere(len, scans)).collect();
    assert_eq!([found[8], found[11], found[16]], [0x7939_3B2F_54F1_9EEF, 0x24E9_EAA8_4742_7812, 0x932E_C655_FD6D_AB5F]);
}

#[test]
fn sums_over_rows_and_segments_have_their_recorded_bits_under_every_policy() {
    let set = IndexSet::new().with(0..1500).with(strided(0..9000, 2)).with([5, 3, 8]).with(7..3000);
    let found = same_everywhere(9000, |values| {
        let (view, mut sums) = (View::new(values, [200, 45]), vec![0.0; set.len()]);
        scan(&set, &mut sums, Sum, |at| values[at]);
        sums.extend([reduce(&set, Sum, |at| values[at]), reduce(view, Sum, |&x| x)]);
        digest(&sums)
    });
    assert_eq!(found, 0x6CF3_3A3F_3EF1_4C2C);
}

#[test]
fn a_sum_long_enough_for_larger_blocks_has_its_recorded_bits() {
    for policy in [Policy::serial(), Policy::threads(3), Policy::tuned()] {
        assert_eq!(reduce(policy.on(0..(1 << 22) + 1), Sum, rough).to_bits(), 0xC31A_063E_36E8_D243, "{policy:?}");
    }
}

#[test]
fn scans_never_fall_and_the_exclusive_one_is_the_inclusive_one_shifted() {
    for len in [0, 1, 9, 1025, 12_289] {
        let values: Vec<f64> = (0..len).map(|at| rough(at).abs()).collect();
        with_launches(3, |policy| {
            let (mut inclusive, mut exclusive) = (vec![0.0; len + 1], vec![f64::NAN; len + 1]);
            let total = scan(&values, &mut inclusive[1..], Sum, |&x| x);
            exclusive[len] = exclusive_scan(&values, &mut exclusive[..len], Sum, |&x| x);
            assert!(inclusive.is_sorted() && inclusive == exclusive && total == inclusive[len], "{len}, {policy:?}");
            let (mut first, mut second) = (values.clone(), values.clone());
            assert_eq!([scan_in_place(&mut first, Sum), exclusive_scan_in_place(&mut second, Sum)], [total; 2]);
            assert!(first == inclusive[1..] && second == exclusive[..len], "{len} in place, {policy:?}");
        });
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn any_length_and_policy_give_the_serial_bits(
        first in 0..1usize << 30, len in 0..30_000usize, policy in prop::sample::select(pinned()), chunk in 1..5000usize,
    ) {
        let values: Vec<f64> = (first..first + len).map(rough).collect();
        let both = || (reductions(&values), scans(&values));
        prop_assert_eq!(policy.chunk(chunk).scope(both), Policy::serial().scope(both));
    }
}

#[test]
fn a_scan_has_the_same_bits_though_its_identity_rounds() {
    let mean = Combine::new((0.0, 0.0), |a: (f64, f64), b: (f64, f64)| match a.1 + b.1 {
        0.0 => a,
        weight => (a.0 + (b.0 - a.0) * b.1 / weight, weight),
    });
    let means = |policy: Policy| {
        let mut means = vec![(0.0, 0.0); 20_000];
        scan(policy.on(0..20_000), &mut means, mean, |at| (rough(at), 3.0));
        means
    };
    assert!(means(Policy::serial()) == means(Policy::threads(2)));
}
