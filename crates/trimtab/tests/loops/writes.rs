//! A loop writes to the elements that its source names, once each, and to no others.

use trimtab::*;

use crate::policies::{under_every_policy, with_launches};

#[test]
fn slices_chunks_and_selections_are_written_once() {
    let thirds = Distinct::new(Vec::from_iter((0..3001).rev().step_by(3))).unwrap();
    under_every_policy(|policy| {
        let mut data = vec![0; 3001];
        forall(&mut data[1..3000], |x| *x += 1);
        forall(chunks_mut(&mut data, 7), |chunk| chunk[0] += 10);
        forall(thirds.select(&mut data), |x| *x += 100);
        let expected = |i| i32::from(i % 3000 != 0) + 10 * i32::from(i % 7 == 0) + 100 * i32::from(i % 3 == 0);
        assert!(data.into_iter().eq((0..3001).map(expected)), "{policy:?}");
    });
}

#[test]
fn a_window_large_enough_for_tuned_tiles_is_written_once() {
    let (mut data, mut launches) = (vec![0; 19 * 1031], 0);
    with_launches(60, |policy| {
        launches += 1;
        forall(ViewMut::new(&mut data, [19, 1031]).window([1..18, 2..1030]), |x| *x += 1);
        let is_inside = |at: usize| (1..18).contains(&(at / 1031)) && (2..1030).contains(&(at % 1031));
        assert!((0..data.len()).all(|at| data[at] == if is_inside(at) { launches } else { 0 }), "{policy:?}");
    });
}

#[test]
fn a_scatter_updates_each_element_in_the_lists_order() {
    for len in [0, 1, 2000] {
        let targets: Vec<usize> = (0..len).map(|at| at * at % 211).collect();
        let mut expected = vec![vec![]; 212];
        targets.iter().enumerate().for_each(|(at, &target)| expected[target].push(at));
        let scatter = Scatter::new(targets);
        under_every_policy(|policy| {
            let mut updates = vec![vec![]; 212];
            scatter.update(&mut updates, |seen, at| seen.push(at));
            assert_eq!(updates, expected, "{policy:?}");
        });
    }
}
