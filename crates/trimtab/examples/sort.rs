//! Merge-sorts keys with `join` and `Scratch`, and indexes them by their top byte with a `Fold` and a scan.
//!
//! `cargo run --release -p trimtab --example sort`

use trimtab::{Fold, Scratch, Sum, collect, exclusive_scan, join, reduce};

const BUCKETS: usize = 256;

fn bucket_of(key: u32) -> usize {
    (key >> 24) as usize
}

/// Each block of keys is counted apart and the counts are added, so threads share nothing.
fn histogram(keys: &[u32]) -> Vec<usize> {
    let count = |counts: &mut Vec<usize>, bucket: usize| counts[bucket] += 1;
    let add = |counts: &mut Vec<usize>, later| counts.iter_mut().zip(later).for_each(|(count, more)| *count += more);
    reduce(keys, Fold::new(|| vec![0; BUCKETS], count, add), |&key| bucket_of(key))
}

/// It has no cut-off for parallelism, since `join` learns at which depths a second thread pays.
fn merge_sort(keys: &mut [u32], spare: &Scratch<Vec<u32>>) {
    if keys.len() < 2 {
        return;
    }
    let middle = keys.len() / 2;
    let (left, right) = keys.split_at_mut(middle);
    join(|| merge_sort(left, spare), || merge_sort(right, spare));

    // Each thread keeps its buffer, so merges seldom allocate.
    spare.with(|left| {
        keys[..middle].clone_into(left);
        let mut right = middle;
        for (taken, &key) in left.iter().enumerate() {
            while right < keys.len() && keys[right] < key {
                keys[taken + right - middle] = keys[right];
                right += 1;
            }
            keys[taken + right - middle] = key;
        }
    });
}

fn main() {
    let mut keys = collect(0..500_000_u32, |i| i.wrapping_mul(i).wrapping_mul(0x9E37_79B9));

    // The scan says where each bucket will begin once the keys are in order.
    let counts = histogram(&keys);
    let mut starts = [0; BUCKETS];
    let total = exclusive_scan(&counts, &mut starts, Sum, |&count| count);
    assert_eq!(total, keys.len());

    let mut expected = keys.clone();
    expected.sort_unstable();
    merge_sort(&mut keys, &Scratch::new(Vec::new));
    assert!(keys == expected);
    for (bucket, &start) in starts.iter().enumerate() {
        assert_eq!(start, keys.partition_point(|&key| bucket_of(key) < bucket));
    }
    println!("sorted {total} keys; bucket 128 begins at {} and has {}", starts[128], counts[128]);
}
